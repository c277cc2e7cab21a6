package pipeline

import "slices"

// A Result says what a pass did to its unit. The zero Result is the cautious
// one: the unit changed, and no analysis still holds.
type Result struct {
	unchanged bool
	removed   bool
	preserved []AnyAnalysis // never modified, so Results may share it
}

// Unchanged is the result of a pass after which every analysis still holds.
func Unchanged() Result { return Result{unchanged: true} }

// Changed is the result of a pass after which only the given analyses still
// hold. They may be analyses of the unit, of its parts, or of what contains it.
func Changed(preserved ...AnyAnalysis) Result {
	return Result{preserved: slices.Clone(preserved)}
}

// Removed is the result of a pass that deleted its unit. The pass ends with
// [npm.Callbacks.AfterPassInvalidated], and the rest of its sequence does not
// run on that unit.
func Removed() Result { return Result{removed: true} }

// Merge returns the result of doing both r and s: it preserves what both do.
func (r Result) Merge(s Result) Result {
	switch {
	case r.removed || s.unchanged:
		return r
	case s.removed || r.unchanged:
		return s
	}
	lost := func(a AnyAnalysis) bool { return !s.preserves(a) }
	if slices.ContainsFunc(r.preserved, lost) {
		r.preserved = slices.DeleteFunc(slices.Clone(r.preserved), lost)
	}
	return r
}

func (r Result) preserves(a AnyAnalysis) bool {
	return r.unchanged || slices.Contains(r.preserved, a)
}

// forWhole turns the result for a part into one for the unit that contains it,
// which outlives the removal of a part.
func (r Result) forWhole() Result {
	r.removed = false
	return r
}
