package diff

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/passtime/passtime/internal/analyze"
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
	// It makes no sense for the peak.
	Per string
	// Design other than Unpaired needs as many runs on each side.
	Design Design
}

var sideNames = [2]string{"old", "new"}

// Builds compares two builds, given a summary of each of their runs. Each has at least one.
func Builds(before, after []*analyze.Summary, opts Options) (*Comparison, error) {
	sides := [2][]*analyze.Summary{before, after}
	c := &Comparison{
		Design: opts.Design, OldRuns: len(before), NewRuns: len(after), Tested: opts.Design.testable(len(before), len(after)),
		Validity: validityOf(sides), Caveats: caveatsOf(sides), per: 1,
	}
	if err := c.chooseMetric(sides, opts.Metric); err != nil {
		return nil, err
	}
	per, err := divisorsOf(sides, opts.Per)
	if err != nil && c.Validity.Comparable() { // a run that crashed may lack any pass
		return nil, err
	}
	if per[0] != nil {
		c.Caveats.Per = opts.Per
		c.per = median(per[0])
	}
	rows := c.rowsOf(sides, opts)
	c.compareRows(rows, per)
	c.Spanless = !slices.ContainsFunc(c.Changes, func(change Change) bool { return !change.isOutside() })
	if opts.Filter == nil {
		c.compareWhole(sides, opts.Metric, per)
	}
	if len(c.Whole) == 0 {
		if len(c.Changes) == 0 && c.Validity.Comparable() {
			return nil, errors.New("there is no pass to compare")
		}
		c.compareSum(rows, per)
	}
	c.explain(sides, per)
	c.sortChanges()

	c.Inputs = c.listInputs(sides, opts, per)
	return c, nil
}

// listInputs returns the changes by the best figure that has any, or nil.
func (c *Comparison) listInputs(sides [2][]*analyze.Summary, opts Options, per divisors) *InputChanges {
	q := query{functions: opts.Functions || c.Spanless, limit: opts.Inputs}
	q.matches = func(timer snapshot.Key) bool { return opts.matches(timer.Name) }
	figures := []Figure{functionFigure(c.Metric)}
	switch {
	case c.Spanless:
		q.limit = cmp.Or(q.limit, snapshot.DefaultCosts)
		if !c.Metric.InBytes() {
			figures = slices.Insert(figures, 0, Own)
		}
	case q.limit == 0:
		return nil
	case !q.functions:
		figures[0] = figureOf(slices.Concat(sides[:]...), c.Metric)
	}
	for _, q.figure = range figures {
		if inputs := c.compareInputs(sides, q, per); len(inputs.Changes) > 0 {
			return inputs
		}
	}
	return nil
}

// rowsOf returns the rows to compare, of each run of each side.
func (c *Comparison) rowsOf(sides [2][]*analyze.Summary, opts Options) [2][][]report.Row {
	var builds [2]build
	for i, runs := range sides {
		for _, s := range runs {
			builds[i].runs = append(builds[i].runs, slices.Clone(s.Snapshot.Rows))
			builds[i].add(s.Snapshot.Groups, s.Printed)
		}
	}
	// Pairing comes first, since it may give the rows of text their names.
	c.Caveats.OneIsText = pairBuilds(&builds[0], &builds[1])
	// What fell in no timer has no wall time, and is not new for having been sampled.
	withRuntime := c.Metric != snapshot.Wall && builds[0].hasRuntime() && builds[1].hasRuntime()
	for _, b := range builds {
		for i := range b.runs {
			b.runs[i] = slices.DeleteFunc(b.runs[i], func(r report.Row) bool {
				return !opts.matches(r.Name) || !withRuntime && isRuntime(r)
			})
		}
	}
	return [2][][]report.Row{builds[0].runs, builds[1].runs}
}

func (c *Change) isOutside() bool { return c.Builtin && snapshot.IsOutside(c.Group, c.Name) }

func (o *Options) matches(name string) bool { return o.Filter == nil || o.Filter.MatchString(name) }

// isUnplaced reports whether the row has the samples that were lost, which is no doing of the program's.
func (c *Change) isUnplaced() bool { return c.isOutside() && c.Name == snapshot.Unplaced }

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
				return divisors{}, fmt.Errorf("-per=%s: on the %s side, a run has no count for a pass of that name", name, sideNames[side])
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

// chooseMetric resolves the metric. Part of a build without CPU time would hide from the
// gate, so that is the default only if all of both builds has it.
func (c *Comparison) chooseMetric(sides [2][]*analyze.Summary, wanted snapshot.Metric) error {
	some := false
	all := true
	for i, runs := range sides {
		for _, s := range runs {
			if len(s.Snapshot.Rows) == 0 && s.Command != nil { // it has only the figures of the whole
				continue
			}
			if err := analyze.CheckMetric(s.Snapshot, wanted); err != nil && c.Validity.Comparable() {
				return fmt.Errorf("on the %s side, %w", sideNames[i], err)
			}
			has := analyze.CheckMetric(s.Snapshot, snapshot.CPU) == nil && s.Go == nil // a slow test may only wait
			some = some || has
			all = all && has && !s.PartlyTimed()
		}
	}
	c.Metric = wanted.Or(all)
	c.Caveats.SomeLackCPU = wanted == "" && some && !all
	return nil
}

func caveatsOf(sides [2][]*analyze.Summary) (c Caveats) {
	for i, runs := range sides {
		for _, s := range runs {
			c.Sampled[i] = c.Sampled[i] || s.Snapshot.Sampled
			c.Cautions[i] = cmp.Or(c.Cautions[i], s.Caution())
			c.NothingBuilt = c.NothingBuilt || s.Go != nil && s.Go.Cached > 0 && s.Go.Built+s.Go.RunTests+s.Go.CachedTests == 0
		}
		// Several runs may have enough samples though none has alone.
		if c.Sampled[i] && c.Cautions[i] != "" && len(runs) > 1 {
			var snapshots []*report.Snapshot
			for _, s := range runs {
				snapshots = append(snapshots, s.Snapshot)
			}
			c.Cautions[i] = (&analyze.Summary{Snapshot: report.Merge(snapshots...)}).Caution()
		}
	}
	return c
}
