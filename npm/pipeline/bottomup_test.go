package pipeline_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/npm/pipeline"
)

var reveal = pipeline.NewPass("reveal", func(_ *pipeline.Context, f *function) (pipeline.Result, error) {
	if len(f.hidden) == 0 {
		return pipeline.Unchanged(), nil
	}
	f.calls, f.hidden = append(f.calls, f.hidden[0]...), f.hidden[1:]
	return pipeline.Changed(), nil
})

// callGraph builds a module from edges: "0>1" is a call from f0 to f1, and
// "0?1" is one that a visit to f0 reveals.
func callGraph(n int, edges string) *module {
	m := newModule(n)
	for e := range strings.FieldsSeq(edges) {
		from, to := m.functions[e[0]-'0'], m.functions[e[2]-'0']
		if e[1] == '>' {
			from.calls = append(from.calls, to)
		} else {
			from.hidden = append(from.hidden, []*function{to})
		}
	}
	return m
}

func TestBottomUpOrder(t *testing.T) {
	for _, test := range []struct {
		name              string
		functions         int
		edges             string
		maxVisits         int
		want              string
		revisits, refused int64
	}{
		{"chain", 3, "0>1 1>2", 0, "210", 0, 0},
		{"cycle", 4, "0>1 1>2 2>1 2>3 3>3", 0, "3120", 0, 0},
		{"revealed cycle", 2, "0>1 1?0", 0, "101", 1, 0},
		{"revealed self-call", 1, "0?0", 0, "0", 0, 0},
		{"revealed call within the component", 3, "0>1 1>2 2>0 0?2", 0, "012", 0, 0},
		{"caller waits for a revealed callee", 5, "0>1 1?2 2>3 3>4", 0, "14320", 0, 0},
		{"revealed from both sides", 2, "0?1 1?0", 0, "0101", 2, 0},
		{"grows again", 4, "1>0 2>1 3>2 0?1 0?2 0?3", 0, "0010120123", 6, 0},
		{"limit", 4, "1>0 2>1 3>2 0?1 0?2 0?3", 2, "001123", 2, 1},
		{"no revisits", 2, "0>1 1?0", 1, "10", 0, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			r, got := newRig(t, 1), ""
			log := do("log", func(f *function) { got += f.name[1:] })
			graph := pipeline.CallGraph[*module, *function]{Functions: functionsOf, Callees: callsOf, MaxVisits: test.maxVisits}
			r.mustRun(callGraph(test.functions, test.edges), pipeline.BottomUp(graph, pipeline.Sequence(log, reveal)))
			revisits, refused := r.stat("NumRevisits"), r.stat("NumRevisitsRefused")
			if got != test.want || revisits != test.revisits || refused != test.refused {
				t.Errorf("visited %s with %d revisits and %d refused, want %s with %d and %d",
					got, revisits, refused, test.want, test.revisits, test.refused)
			}
		})
	}
}

func TestBottomUpDefaultLimit(t *testing.T) {
	r := newRig(t, 2)
	m := callGraph(8, "1>0 2>1 3>2 4>3 5>4 6>5 7>6 0?1 0?2 0?3 0?4 0?5 0?6 0?7")
	r.mustRun(m, bottomUp(pipeline.CountVisits[*function](npm.NewVisitCounter(r.Registry)), reveal))
	if got := r.stat("MaxVisited"); got != 5 {
		t.Errorf("MaxVisited = %d, want 5", got)
	}
}

func TestBottomUpLeavesRemovedFunctionsAlone(t *testing.T) {
	r, m, got := newRig(t, 1), callGraph(3, "0>1 1>2 1?0 2>1"), ""
	m.functions[0].calls = append(m.functions[0].calls, &function{name: "not listed"})
	m.functions = append(m.functions, m.functions[0])
	r.mustRun(m, bottomUp(pipeline.NewPass("remove", func(_ *pipeline.Context, f *function) (pipeline.Result, error) {
		got += f.name[1:]
		if f.name == "f2" {
			return pipeline.Removed(), nil
		}
		return pipeline.Unchanged(), nil
	}), reveal))
	if want := "1201"; got != want {
		t.Errorf("visited %s, want %s", got, want)
	}
}

func TestBottomUpLongChain(t *testing.T) {
	m := newModule(20000)
	for i, f := range m.functions[1:] {
		m.functions[i].calls = []*function{f}
	}
	var order []*function
	newRig(t, 4).mustRun(m, bottomUp(do("log", func(f *function) { order = append(order, f) })))
	slices.Reverse(order)
	if !slices.Equal(order, m.functions) {
		t.Error("the chain was not visited from its end")
	}
}

func randomGraph(seed uint64) *module {
	rng, m := rand.New(rand.NewPCG(seed, 0)), newModule(40)
	pick := func() *function { return m.functions[rng.IntN(len(m.functions))] }
	for range 20 + rng.IntN(40) {
		f := pick()
		f.calls = append(f.calls, pick())
	}
	for range rng.IntN(25) {
		f := pick()
		f.hidden = append(f.hidden, []*function{pick()})
	}
	return m
}

func reachable(from *function) map[*function]bool {
	seen := map[*function]bool{from: true}
	for todo := slices.Clone(from.calls); len(todo) > 0; todo = todo[1:] {
		if f := todo[0]; !seen[f] {
			seen[f] = true
			todo = append(todo, f.calls...)
		}
	}
	return seen
}

func TestBottomUpOnRandomGraphs(t *testing.T) {
	revisited := 0
	for seed := range uint64(60) {
		var want map[string]int
		for _, workers := range []int{1, 2, 16} {
			m := randomGraph(seed)
			var mu sync.Mutex
			visits, last, clock := make(map[string]int), make(map[*function]int), 0
			log := do("log", func(f *function) {
				for _, callee := range f.calls {
					_ = slices.Clone(callee.calls) // the race detector checks that callees are at rest
				}
				mu.Lock()
				defer mu.Unlock()
				clock++
				visits[f.name]++
				last[f] = clock
			})
			initial := make(map[*function][]*function)
			for _, f := range m.functions {
				initial[f] = f.calls
			}
			newRig(t, workers).mustRun(m, bottomUp(log, reveal))

			where := fmt.Sprintf("seed %d, %d workers", seed, workers)
			for _, f := range m.functions {
				for _, callee := range initial[f] {
					if !reachable(callee)[f] && last[callee] > last[f] {
						t.Errorf("%s: %s was visited after its caller %s", where, callee.name, f.name)
					}
				}
			}
			if want == nil {
				want = visits
			}
			if len(visits) != len(m.functions) || !maps.Equal(visits, want) {
				t.Errorf("%s: visits = %v, want %v", where, visits, want)
			}
			revisited += clock - len(visits)
		}
	}
	if revisited == 0 {
		t.Error("no graph caused a revisit")
	}
}
