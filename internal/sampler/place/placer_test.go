package place

import (
	"strconv"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/record/stacks"
)

// A program is made up of call stacks such as "main:3 parse:10", from the outside in.
type program struct {
	placer
	functions map[string]*function
	nodes     map[string]*stacks.Node
}

func newProgram() *program {
	return &program{newPlacer(), map[string]*function{}, map[string]*stacks.Node{"": nil}}
}

func (p *program) stack(s string) (stack CallStack) {
	for f := range strings.FieldsSeq(s) {
		name, line, _ := strings.Cut(f, ":")
		if p.functions[name] == nil {
			p.functions[name] = &function{name: name}
		}
		n, _ := strconv.Atoi(line)
		stack.frames = append(stack.frames, frame{p.functions[name], n})
	}
	return stack
}

func (p *program) node(timer string) *stacks.Node {
	if _, ok := p.nodes[timer]; !ok {
		p.nodes[timer] = &stacks.Node{Timer: new(stacks.Timer)}
	}
	return p.nodes[timer]
}

func (p *program) ran(timer, start, end string) {
	p.addExtent(p.node(timer), p.stack(start), p.stack(end), false)
}

func (p *program) sampled(timer, stack string, times int) {
	for range times {
		p.learn(p.node(timer), p.stack(stack))
	}
}

// want checks the timer of each call stack. That is "?" if it is not known, and "" for no timer.
func (p *program) want(t *testing.T, timers map[string]string) {
	t.Helper()
	for stack, want := range timers {
		got, placed := "?", p.place(p.stack(stack))
		for name, n := range p.nodes {
			if _, ok := placed[n]; ok {
				got = name
			}
		}
		if got != want {
			t.Errorf("%s goes to %q, want %q", stack, got, want)
		}
	}
}

func TestLinesPlaceAPassThatHadNoSample(t *testing.T) {
	p := newProgram()
	p.ran("brief", "main:10", "main:12")
	p.ran("long", "main:20", "main:30")
	p.ran("inner", "main:22", "main:24")
	p.sampled("long", "main:21 grow:1", 100)
	p.sampled("", "main:40 print:1", 5)
	p.want(t, map[string]string{
		"main:11 grow:1": "brief", "main:21 grow:1": "long", "main:23 grow:1": "inner", "main:25 other:1": "long", "main:40 print:2": "",
		"elsewhere:1": "?",
	})
}

func TestSamplesTellThePassesOfOneLoopApart(t *testing.T) {
	p := newProgram()
	for _, timer := range []string{"a", "b", "unsampled"} {
		p.ran(timer, "main:1 run:10", "main:1 run:12")
	}
	p.sampled("a", "main:1 run:11 passA:1 grow:1", 50)
	p.sampled("b", "main:1 run:11 passB:1 walk:1", 50)
	p.sampled("a", "main:1 run:11 shared:1", 50)
	p.sampled("b", "main:1 run:11 shared:1", 50)
	p.want(t, map[string]string{
		"main:1 run:11 passA:7": "a", "main:1 run:11 passB:2 grow:1": "b", "main:1 run:11 shared:1": "?",
		"main:1 run:11 passC:1 grow:1": "?",
	})
}

func TestStackThatIsCutShort(t *testing.T) {
	p := newProgram()
	p.ran("a", "main:10", "main:12")
	p.ran("b", "main:20", "main:22")
	p.sampled("a", "main:11 walk:1 walk:1", 50)
	p.sampled("b", "main:21 walk:1 walk:1", 5)
	p.sampled("b", "main:21 own:1 own:1", 5)
	p.want(t, map[string]string{"walk:1 walk:1": "?", "own:1 own:2": "b"})
}

func TestOldSamplesAreForgotten(t *testing.T) {
	p := newProgram()
	p.sampled("a", "worker:1 f:1", 4)
	for range 7 {
		p.age()
	}
	if len(p.seen) > 0 {
		t.Errorf("%d sites are left", len(p.seen))
	}
}
