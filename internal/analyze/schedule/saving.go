package schedule

import (
	"time"

	"github.com/passtime/passtime/internal/render/units"
)

// A Range stands for a saving that hangs on a dependency which the recording does not show.
type Range struct {
	Least time.Duration `json:"least_ns"`
	Most  time.Duration `json:"most_ns"`
	// Likely is the saving if all that was inferred is so. It only puts the rows in order, and is never shown.
	Likely time.Duration `json:"likely_ns"`
	// Why is a sentence that says what is not known.
	Why string `json:"why"`
}

// String returns the two ends.
func (r *Range) String() string { return units.Duration(r.Least) + " to " + units.Duration(r.Most) }

// Rank returns the saving by which the row is put in order. It reports false if the row has neither a saving nor a range.
func (r *Row) Rank() (saving time.Duration, ok bool) {
	switch {
	case r.Saving != nil:
		return *r.Saving, true
	case r.Range != nil:
		return r.Range.Likely, true
	}
	return 0, false
}

// MostSaving returns the saving, or the top of its range, or else 0.
func (r *Row) MostSaving() time.Duration {
	if r.Range != nil {
		return r.Range.Most
	}
	saving, _ := r.Rank()
	return saving
}

// SavingText returns the saving, its range, or a question mark.
func (r *Row) SavingText() string {
	switch {
	case r.Saving != nil:
		return units.Duration(*r.Saving)
	case r.Range != nil:
		return r.Range.String()
	}
	return "?"
}

func (r *Row) hasSoundRange() bool {
	return r.Range == nil || r.Saving == nil && 0 <= r.Range.Least && r.Range.Least <= r.Range.Likely && r.Range.Likely <= r.Range.Most
}
