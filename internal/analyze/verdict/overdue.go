package verdict

import (
	"cmp"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
)

// Overdue is a run in a live process that has lasted longer than any of its pass's that ended. It may hang.
type Overdue struct {
	Pass  snapshot.Row
	Input string
	Age   time.Duration
}

// overdue returns the oldest of those that are their goroutine's innermost, and not in Wait. A pass with
// no run that ended may be meant to last, as a server's main loop is, so one with such runs comes first.
func (e Evidence) overdue() (found *Overdue) {
	const worthSaying = time.Second
	if !e.Live {
		return nil
	}
	timers := map[snapshot.Key]snapshot.Row{}
	for _, r := range e.Timers(e.By).All() {
		timers[snapshot.ByName(r.Key)] = r
	}
	hasEnded := func(o *Overdue) int64 { return min(1, o.Pass.Sums[snapshot.Count]) }
	for i, span := range e.Open {
		innermost := i+1 == len(e.Open) || e.Open[i+1].Goroutine != span.Goroutine
		pass, known := timers[snapshot.Key{Group: span.Group, Name: span.Name}]
		if !innermost || span.Waiting || !known || span.Age < worthSaying || span.Age <= e.LongestRun(pass) {
			continue
		}
		own := &Overdue{pass, span.Input, span.Age}
		if found == nil || cmp.Or(cmp.Compare(hasEnded(own), hasEnded(found)), cmp.Compare(own.Age, found.Age)) > 0 {
			found = own
		}
	}
	return found
}
