package diff

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// Options says what [Builds] compares.
type Options struct {
	// Metric may be empty, for CPU time if every run has it, and otherwise wall time.
	Metric snapshot.Metric
	// Filter, unless it is nil, matches the names of the timers.
	Filter *regexp.Regexp
	// Inputs is how many changes of inputs to keep. With 0 they are not compared.
	Inputs int
	// Functions compares those in place of inputs.
	Functions bool
	// Per, unless it is empty, names the timer by whose count each run's figures are divided.
	Per string
}

var sideNames = [2]string{"old", "new"}

// Builds compares two builds, given a summary of each of their runs. Each has at least one.
func Builds(before, after []*analyze.Summary, opts Options) (*Comparison, error) {
	sides := [2][]*analyze.Summary{before, after}
	if opts.Metric == snapshot.PeakMemory && opts.Per != "" {
		return nil, errors.New("-per does not apply to -metric=peak, which is no sum")
	}
	metric, notes, err := choose(sides, opts.Metric)
	if err != nil {
		return nil, err
	}
	per, err := divisorsOf(sides, opts.Per)
	if err != nil {
		return nil, err
	}
	if opts.Per != "" {
		notes = append(notes, "Each figure is for one run of "+clean.Printable(opts.Per)+".")
	}
	var builds [2]build
	for i, runs := range sides {
		for _, s := range runs {
			builds[i].runs = append(builds[i].runs, slices.Clone(s.Snapshot.Rows))
			builds[i].add(s.Snapshot.Groups, s.Printed)
		}
	}
	// Pairing comes first, since it may give the rows of text their names.
	if pairBuilds(&builds[0], &builds[1]) {
		notes = append(notes, "One side is text, so both are compared as text shows them: by label, to 100µs a row, and without counts.")
	}
	// What fell in no timer has no wall time, and is not new for having been sampled.
	withRuntime := metric != snapshot.Wall && builds[0].hasRuntime() && builds[1].hasRuntime()
	for _, b := range builds {
		for i := range b.runs {
			b.runs[i] = slices.DeleteFunc(b.runs[i], func(r report.Row) bool {
				return !opts.matches(r.Name) || !withRuntime && isRuntime(r)
			})
		}
	}
	c := compareRows(builds[0].runs, builds[1].runs, metric, per)
	if opts.Filter == nil && !metric.InBytes() {
		c.compareElapsed(sides, per)
	}
	if len(c.Changes) == 0 && c.Elapsed == nil {
		return nil, errors.New("there is no pass to compare")
	}
	c.Notes = append(notes, cautions(sides, metric)...)
	if opts.Inputs > 0 {
		c.Inputs = compareInputs(sides, c, opts, per)
		if len(c.Inputs.Changes) == 0 {
			c.Inputs = nil
		}
	}
	return c, nil
}

func (o *Options) matches(name string) bool { return o.Filter == nil || o.Filter.MatchString(name) }

func isRuntime(r report.Row) bool { return r.Builtin && snapshot.IsOutside(r.Group, r.Name) }

// divisorsOf returns the count of a timer in each run, unless its name is empty.
func divisorsOf(sides [2][]*analyze.Summary, name string) (per divisors, err error) {
	for side, runs := range sides {
		for _, s := range runs {
			var count int64
			for i := range s.Snapshot.Rows {
				if r := &s.Snapshot.Rows[i]; r.Name == name {
					count += r.Count
				}
			}
			if name != "" && count == 0 {
				return per, fmt.Errorf("-per=%s: on the %s side, a run has no count for a pass of that name", name, sideNames[side])
			}
			if name != "" {
				per[side] = append(per[side], float64(count))
			}
		}
	}
	return per, nil
}

func (b *build) hasRuntime() bool {
	return slices.ContainsFunc(b.runs, func(rows []report.Row) bool { return slices.ContainsFunc(rows, isRuntime) })
}

// choose resolves the metric. Part of a build without CPU time would hide from the
// gate, so that is the default only if all of both builds has it.
func choose(sides [2][]*analyze.Summary, wanted snapshot.Metric) (_ snapshot.Metric, notes []string, _ error) {
	some := false
	all := true
	for i, runs := range sides {
		for _, s := range runs {
			if err := analyze.CheckMetric(s.Snapshot, wanted); err != nil {
				return "", nil, fmt.Errorf("on the %s side, %w", sideNames[i], err)
			}
			has := analyze.CheckMetric(s.Snapshot, snapshot.CPU) == nil
			some = some || has
			all = all && has && !s.PartlyTimed()
		}
	}
	switch {
	case wanted != "":
		return wanted, nil, nil
	case all:
		return snapshot.CPU, nil, nil
	case some:
		notes = []string{"Only some of the inputs have CPU time, so this compares wall time."}
	}
	return snapshot.Wall, notes, nil
}

// cautions says why a side's numbers may mislead.
func cautions(sides [2][]*analyze.Summary, metric snapshot.Metric) (notes []string) {
	var sampled [2]bool
	for i, runs := range sides {
		caution := ""
		for _, s := range runs {
			sampled[i] = sampled[i] || s.Snapshot.Sampled
			if caution == "" {
				caution = s.Caution()
			}
		}
		if caution != "" {
			notes = append(notes, sideNames[i]+": "+caution)
		}
	}
	switch {
	case metric == snapshot.Memory:
		notes = append(notes, "Allocation is an estimate, and rough in a row under 2% of it.")
	case metric == snapshot.PeakMemory:
		notes = append(notes, "The peak is the largest live heap that a collection found, so it moves with when they came.")
	case metric == snapshot.Wall:
	case sampled[0] != sampled[1]:
		notes = append(notes, "Only one side's CPU time is sampled. "+
			"Samples also count the goroutines that a pass starts, so that side may look slower.")
	case sampled[0]:
		notes = append(notes, "CPU time is sampled, so a row under 100ms is rough.")
	}
	return notes
}
