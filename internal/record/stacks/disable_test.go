package stacks

import (
	"sync"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/record/goroutine"
)

// A stack remembers the place that it last inherited, which is not that of every span.
func TestStartThatDisableOvertakesTakesNoStalePlace(t *testing.T) {
	for _, name := range []string{"child", "new"} { // with the shortcut, and without
		t.Run(name, func(t *testing.T) {
			r, overtake := New(), false
			r.Enable(Settings{Labels: true, Clock: func() time.Duration {
				if overtake {
					r.Disable()
				}
				return 0
			}})
			timers := map[string]*Timer{"child": r.timer("child"), "new": r.timer("new")}
			parent := r.timer("parent").Start()
			defer parent.End()
			var wg sync.WaitGroup
			wg.Go(func() {
				timers["child"].Start().End()
				goroutine.SetLabels(nil)
				overtake = true
				sp := timers[name].Start()
				sp.End()
				if sp.Recording() && sp.node.Parent == parent.node {
					t.Error("a span that inherits nothing went beneath another")
				}
			})
			wg.Wait()
		})
	}
}
