package gotrace

import (
	"slices"
	"testing"

	"golang.org/x/exp/trace"
)

func TestChangesAreDecodedOnlyWhenDue(t *testing.T) {
	var (
		p       pending
		decoded int
	)
	for _, times := range [][]trace.Time{{50, 30, 70}, {20, 10, 60}, {}, {90, 80}} {
		p.addLater(slices.Min(append(times, 85)), func() (changes []change) {
			decoded++
			for _, at := range times {
				changes = append(changes, change{at: at, span: new(logged)})
			}
			return changes
		})
	}
	takeUpTo := func(at trace.Time) (times []trace.Time) {
		for c, ok := p.take(at); ok; c, ok = p.take(at) {
			times = append(times, c.at)
		}
		return times
	}
	if got := takeUpTo(60); !slices.Equal(got, []trace.Time{10, 20, 30, 50, 60}) || decoded != 2 {
		t.Errorf("got %v from %d chunks", got, decoded)
	}
	if got := takeUpTo(100); !slices.Equal(got, []trace.Time{70, 80, 90}) || len(p) > 0 {
		t.Errorf("then got %v, and %d series are left", got, len(p))
	}
}
