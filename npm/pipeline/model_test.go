package pipeline_test

import (
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/passtime/passtime/npm/pipeline"
)

// modelVisits does what BottomUp documents in the slowest way: again and again it
// finds a component that calls nothing unfinished, and visits it unless it has been.
func modelVisits(m *module, maxVisits int, pass func(*function) (removed bool)) (visits map[string]int, refused int64) {
	visits = make(map[string]int)
	done, removed, among := make(map[*function]bool), make(map[*function]bool), make(map[*function]int)
	for len(done) < len(m.functions) {
		var lowest []*function
		for _, f := range m.functions {
			reached := reachable(f)
			list := slices.DeleteFunc(slices.Clone(m.functions), func(g *function) bool { return done[g] || !reached[g] })
			if !done[f] && (lowest == nil || len(list) < len(lowest)) {
				lowest = list
			}
		}
		for _, f := range lowest {
			switch {
			case among[f] == len(lowest):
				done[f] = true
			case removed[f]:
			case visits[f.name] == maxVisits:
				refused++
			default:
				visits[f.name]++
				removed[f] = pass(f)
			}
			among[f] = len(lowest)
		}
	}
	return visits, refused
}

func TestBottomUpMatchesTheModel(t *testing.T) {
	revealOrRemove := func(f *function) (removed bool) {
		if len(f.hidden) == 0 {
			return f.name[len(f.name)-1] == '7'
		}
		f.calls, f.hidden = append(f.calls, f.hidden[0]...), f.hidden[1:]
		return false
	}
	var everRefused int64
	for seed := range uint64(60) {
		graph := pipeline.CallGraph[*module, *function]{Functions: functionsOf, Callees: callsOf, MaxVisits: 1 + int(seed%4)}
		want, refused := modelVisits(randomGraph(seed), graph.MaxVisits, revealOrRemove)
		everRefused += refused
		for _, workers := range []int{1, 8} {
			var mu sync.Mutex
			r, got := newRig(t, workers), make(map[string]int)
			pass := pipeline.NewPass("p", func(_ *pipeline.Context, f *function) (pipeline.Result, error) {
				mu.Lock()
				defer mu.Unlock()
				got[f.name]++
				if revealOrRemove(f) {
					return pipeline.Removed(), nil
				}
				return pipeline.Changed(), nil
			})
			r.mustRun(randomGraph(seed), pipeline.BottomUp(graph, pass))
			if n := r.stat("NumRevisitsRefused"); !maps.Equal(got, want) || n != refused {
				t.Errorf("seed %d, %d workers: %d refused and visits %v, want %d and %v", seed, workers, n, got, refused, want)
			}
		}
	}
	if everRefused == 0 {
		t.Error("no graph reached the limit")
	}
}
