package diff

import (
	"slices"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/verdict"
)

// Validity says whether the runs of two sides did the same job.
type Validity struct {
	// Endings has the different ways in which each side's runs ended. A run that does not say is left out.
	Endings [2][]verdict.Ending
	// Cached counts each side's runs in which a result came from the test cache.
	Cached [2]int
}

func commandOf(s *analyze.Summary) verdict.Command {
	if s.Command == nil {
		return verdict.Command{}
	}
	return *s.Command
}

func validityOf(sides [2][]*analyze.Summary) (v Validity) {
	for side, runs := range sides {
		for _, s := range runs {
			v.Add(side, s)
		}
	}
	return v
}

// Add adds a run of the old side, 0, or of the new, 1.
func (v *Validity) Add(side int, s *analyze.Summary) {
	v.Endings[side] = verdict.MergeEndings(v.Endings[side], commandOf(s).Endings)
	if s.Go != nil && s.Go.CachedTests > 0 {
		v.Cached[side]++
	}
}

// Comparable reports whether no result came from a cache, and all the runs ended by themselves and alike.
// That need not be with status 0, since a linter's findings give another.
func (v *Validity) Comparable() bool {
	all := verdict.MergeEndings(v.Endings[0], v.Endings[1])
	killed := slices.ContainsFunc(all, func(e verdict.Ending) bool { return e.Signal != "" })
	return len(all) <= 1 && !killed && v.Cached == [2]int{}
}

// MayHaveBroken reports whether the new side fails, and the old side does not say whether it did too.
func (v *Validity) MayHaveBroken() bool {
	return len(v.Endings[0]) == 0 && slices.ContainsFunc(v.Endings[1], func(e verdict.Ending) bool { return e.Status != 0 })
}
