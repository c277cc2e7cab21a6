package npm_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/registry"
)

type handlerRig struct {
	npm.Callbacks
	clock    faketime.Clock
	registry *registry.Registry
	handler  *npm.Handler
	opts     registry.Options
}

func newHandlerRig(opts registry.Options) *handlerRig {
	r := &handlerRig{opts: opts}
	r.opts.Clock = r.clock.Now
	r.registry = registry.New(r.opts)
	r.handler = npm.NewHandler(r.registry)
	r.handler.Register(&r.Callbacks)
	return r
}

// play runs a script: +P and -P around a pass, !P for one that invalidates, ?A and
// .A around an analysis, and on or off. A second passes after every step.
func (r *handlerRig) play(script string) {
	for step := range strings.FieldsSeq(script) {
		switch name := step[1:]; step[0] {
		case '+':
			r.BeforePass(name, "f")
		case '-':
			r.AfterPass(name)
		case '!':
			r.AfterPassInvalidated(name)
		case '?':
			r.BeforeAnalysis(name, "f")
		case '.':
			r.AfterAnalysis(name)
		default:
			r.registry.Disable()
			if step == "on" {
				r.registry.Enable(r.opts)
			}
		}
		r.clock.Advance(time.Second)
	}
}

func (r *handlerRig) summary() string {
	s := r.registry.Snapshot()
	var parts []string
	for _, row := range s.Rows {
		parts = append(parts, fmt.Sprintf("%s/%s ×%d %v", row.Group, row.Label, row.Count, row.Self))
	}
	for _, p := range s.Problems {
		if !strings.HasPrefix(string(p.Kind), "limit") {
			parts = append(parts, fmt.Sprintf("%s %s ×%d", p.Kind, p.Name, p.Count))
		}
	}
	return strings.Join(parts, ", ")
}

func TestHandlerScripts(t *testing.T) {
	for _, c := range []struct {
		script, want string
		limits       registry.Limits
	}{
		{script: "+P +Q !Q ?A ?A .A .A -P", want: "pass/P ×1 3s, pass/Q ×1 1s, analysis/A ×2 3s"},
		{script: "+P +PassManager<F> +Q -Q -PassManager<F> -P", want: "pass/P ×1 4s, pass/Q ×1 1s"},
		{script: "+PassManager -PassManager +PassManager +P +PassManager -PassManager -P .PassManager -PassManager",
			want: "pass/P ×1 3s, unmatched-after PassManager ×1"},
		{script: "+XPassAdaptor[T] +InnerAnalysisManagerProxy<M> +ModuleInlinerWrapperPass +DevirtSCCRepeatedPass"},
		{script: "+Require<PassManager> -Require<PassManager> ?PassManager .PassManager",
			want: "pass/Require<PassManager> ×1 1s, analysis/PassManager ×1 1s"},
		{script: "+P -Q .P -P -P", want: "pass/P ×1 3s, unmatched-after P ×1, unmatched-after P ×1, unmatched-after Q ×1"},
		{script: "+P ?A -P", want: "pass/P ×1 1s, analysis/A ×1 1s, ended-by-outer A ×1"},
		{script: "+PassManager +P -PassManager on", want: "pass/P ×1 1s, ended-by-outer P ×1"},
		{script: "+P off +P -P on -P", want: "pass/P ×1 5s"},
		{script: "off +P on +P -P -P", want: "pass/P ×1 1s"},
		{script: "off +P -P on -P", want: "unmatched-after P ×1"},
		{script: "+Q -Q off +P on +P -P -P -P", want: "pass/P ×1 1s, pass/Q ×1 1s, unmatched-after P ×1"},
		{script: "+P off -P on", want: "pass/P ×1 2s"},
		{script: "+P +P +P +P -P -P -P -P", want: "pass/P ×1 7s", limits: registry.Limits{Depth: 1}},
		{script: "+P +Long -Long -P", want: "pass/Lo ×1 1s, pass/P ×1 2s", limits: registry.Limits{NameLength: 2}},
		{script: "+P +Q -Q -P", want: "pass/(other) ×1 1s, pass/P ×1 2s", limits: registry.Limits{Names: 1}},
	} {
		for _, trace := range []bool{false, true} {
			r := newHandlerRig(registry.Options{Trace: trace, Limits: c.limits})
			r.play(c.script)
			if r.summary() != c.want {
				t.Errorf("%s (trace %v):\n got %s\nwant %s", c.script, trace, r.summary(), c.want)
			}
		}
	}
}

func TestHandlerPastTheLimitOnStacks(t *testing.T) {
	r := newHandlerRig(registry.Options{Limits: registry.Limits{Stacks: 1}})
	r.play("+PassManager")
	var wg sync.WaitGroup
	wg.Go(func() { r.play("+PassManager +P ?A .A -P -PassManager -P") })
	wg.Wait()
	if got, want := r.summary(), "pass/(other) ×2 0s, unmatched-after P ×1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestManagersAreScopesOnTheTimeline(t *testing.T) {
	r := newHandlerRig(registry.Options{Trace: true})
	r.play("+PassManager +P -P -PassManager")
	events := r.registry.Snapshot().Processes[0].Events
	if len(events) != 2 || events[0].Kind != "scope" || events[0].Detail != "f" || events[0].Duration != 3*time.Second ||
		events[1].Parent != events[0].ID {
		t.Errorf("events = %+v", events)
	}
}

func TestSkippingAndHookOrder(t *testing.T) {
	r := newHandlerRig(registry.Options{Strict: true})
	r.handler.Register(&r.Callbacks) // a second time, to no effect
	var log []string
	for _, id := range []string{"1", "2"} {
		r.Subscribe(npm.Hooks{
			ShouldRun:   func(pass, _ string) bool { return pass != "Skip"+id },
			SkippedPass: func(string, string) { log = append(log, "skipped"+id) },
			BeforePass:  func(string, string) { log = append(log, "before"+id) },
			AfterPass:   func(string) { log = append(log, "after"+id) },
		})
	}
	if r.BeforePass("Skip1", "f") || !(*npm.Callbacks)(nil).BeforePass("Skip1", "f") {
		t.Error("the wrong pass was skipped")
	}
	r.play("+P -P")
	if want := []string{"skipped1", "skipped2", "before1", "before2", "after2", "after1"}; !slices.Equal(log, want) ||
		r.summary() != "pass/P ×1 1s" {
		t.Errorf("log = %v, rows = %s", log, r.summary())
	}
}

func TestDumpAndPrint(t *testing.T) {
	r := newHandlerRig(registry.Options{PerRun: true})
	r.registry.Group("mine", "Mine").Timer("kept").Start().End()
	r.play("+P -P +P ?A")
	var out strings.Builder
	r.handler.SetOutput(&out)
	if err := r.handler.Dump(nil); err != nil {
		t.Fatal(err)
	}
	want := "Running:\n  goroutine N\n    pass P #2 on f, for 2.00s\n    analysis A #1 on f, for 1.00s\n" +
		"Triggered:\n  pass P #1: count 1, self 1.00s\n"
	if got := regexp.MustCompile(`goroutine \d+`).ReplaceAllString(out.String(), "goroutine N"); got != want {
		t.Errorf("dump:\n%s", got)
	}

	out.Reset()
	r.play(".A -P")
	if err := r.handler.Print(); err != nil {
		t.Fatal(err)
	}
	got := out.String()
	if !strings.Contains(got, "Pass execution") || !strings.Contains(got, "Analysis execution") || r.summary() != "mine/kept #1 ×1 0s" {
		t.Errorf("printed:\n%s\nleft: %s", got, r.summary())
	}
}

func TestHandlerDoesNotAllocate(t *testing.T) {
	r := newHandlerRig(registry.Options{})
	for _, script := range []string{"on", "off"} {
		r.play(script)
		n := testing.AllocsPerRun(200, func() {
			r.BeforePass("PassManager", "f")
			r.BeforePass("P", "f")
			r.AfterPass("P")
			r.AfterPass("PassManager")
		})
		if n != 0 && goroutine.Quick() {
			t.Errorf("%s: %v allocations", script, n)
		}
	}
}

func ExampleHandler() {
	r := registry.New(registry.Options{})
	var callbacks npm.Callbacks
	npm.NewHandler(r).Register(&callbacks)

	if callbacks.BeforePass("LICM", "main.f") {
		callbacks.BeforeAnalysis("Loops", "main.f") // pauses LICM
		callbacks.AfterAnalysis("Loops")
		callbacks.AfterPass("LICM")
	}

	for _, row := range r.Snapshot().Rows {
		fmt.Println(row.Group, row.Label, row.Count, row.Slowest)
	}
	// Output:
	// pass LICM 1 main.f
	// analysis Loops 1 main.f
}

func TestTimingStartsAfterALongTimeOff(t *testing.T) {
	r := newHandlerRig(registry.Options{Strict: true})
	r.play("off +Outer" + strings.Repeat(" +P -P", 2000) + " on +P ?A .A -P -Outer")
	if got, want := r.summary(), "pass/P ×1 2s, analysis/A ×1 1s"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
