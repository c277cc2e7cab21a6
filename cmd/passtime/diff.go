package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/diff"
	"github.com/passtime/passtime/internal/analyze/symbols"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/render/diffview"
	"github.com/passtime/passtime/internal/render/htmlreport/diffpage"
	"github.com/passtime/passtime/internal/snapshot"
)

const diffIntro = `Usage: passtime diff [flags] OLD NEW

Diff says how the elapsed time changed and why, and then how each pass did. It
compares passes by CPU time if both sides have it, and otherwise by wall time.
OLD and NEW are files or folders, in any format that report reads.

A folder is one build, and its files are added up, unless its entries look like
repeated runs: names that differ only in their numbers, and a similar amount of
work in each. Given 5 runs on each side, diff tells change from noise.

` + gateStatuses

const gateStatuses = `The exit status is 3 if -fail-over is exceeded. It is 4 if the runs cannot be
compared, or if -fail-over could not judge them, and 1 for any other failure.
`

const diffExamples = `  passtime diff yesterday.json today.json
  passtime diff -top=20 build-main/ build-branch/
  passtime diff -by=detail old/ new/  # on which input?
  passtime diff -by=function old/ new/
  passtime diff -per=parse old/ new/  # for each run of the pass parse
  passtime diff -format=html -o diff.html old/ new/
  passtime diff old/ new/             # with old/run1.json, old/run2.json, ...
  passtime diff -runs=each old.log new.log    # several runs appended to each file
  passtime diff -fail-over=10% -min-time=50ms old/ new/
`

// How many changes of inputs -by=detail lists and a page or JSON holds, without -top.
const (
	shownInputs = 20
	pageInputs  = 20_000
)

var diffWriters = map[string]func(*diffview.Report, io.Writer) error{
	"table":    (*diffview.Report).WriteText,
	"markdown": (*diffview.Report).WriteMarkdown,
	"json":     (*diffview.Report).WriteJSON,
	"html":     func(r *diffview.Report, w io.Writer) error { return diffpage.Write(w, r) },
}

// diffFlags are those that diff and compare share.
type diffFlags struct {
	selection
	by, format         *choice
	per, output        string
	failOver, minShare percentage
	minTime            time.Duration
}

func (d *diffFlags) registerAll(flags *flag.FlagSet) {
	d.register(flags, "show the `n` largest changes; the gate still sees all")
	d.by = newChoice(flags, "by", "the `key` of a line: pass; or detail or function, for those that got slower; the gate goes by pass",
		byPass, byDetail, byFunction)
	d.format = newChoice(flags, "format", "the `format`: table; markdown, for a pull request; json; or html, for one page",
		"table", "markdown", "json", "html")
	flags.StringVar(&d.per, "per", "",
		"divide each run's figures by its count of this `pass`, where the sides did different amounts of work")
	flags.StringVar(&d.output, "o", "-", "write the comparison to `file`")
	flags.Var(&d.failOver, "fail-over", "fail if the elapsed time, the CPU time or a pass is surely more than this `percentage` slower")
	flags.DurationVar(&d.minTime, "min-time", time.Millisecond, "-fail-over ignores growth of less than this `duration`")
	d.minShare = percentage{0.5, true}
	flags.Var(&d.minShare, "min-share",
		"-fail-over ignores a pass's growth of less than this `percentage` of its group's old total, less the largest pass")
}

func (d *diffFlags) check() error {
	if d.by.value == byDetail && d.wanted().InBytes() {
		return errNoInputMemory
	}
	if d.per != "" && d.wanted() == snapshot.PeakMemory {
		return errors.New("-per does not apply to -metric=peak, which is no sum")
	}
	return nil
}

func (d *diffFlags) options() diff.Options {
	opts := diff.Options{Metric: d.wanted(), Filter: d.filter, Per: d.per, Functions: d.by.value == byFunction}
	hasAll := d.format.value == "html" || d.format.value == "json"
	if hasAll && (opts.Functions || !opts.Metric.InBytes()) {
		opts.Inputs = d.limit(pageInputs)
	} else if d.by.value != byPass {
		opts.Inputs = d.limit(shownInputs)
	}
	return opts
}

func (d *diffFlags) needs() snapshot.Needs {
	opts := d.options()
	return snapshot.Needs{Details: opts.Inputs > 0 && !opts.Functions}
}

// gate returns nil if there is none.
func (d *diffFlags) gate() *diff.Gate {
	if !d.failOver.set {
		return nil
	}
	return &diff.Gate{Percent: d.failOver.value, MinTime: d.minTime, MinShare: d.minShare.value}
}

func runDiff(args []string, c console) int {
	var d diffFlags
	flags := flag.NewFlagSet("diff", flag.ContinueOnError)
	d.registerAll(flags)
	mode := newChoice(flags, "runs",
		"`how` to find runs: auto; one, to add a side up; or each, for a run per entry of a folder or per report in a file",
		autoRuns, oneRun, eachRun)
	paths, status, ok := c.parse(flags, args, diffIntro, diffExamples)
	switch err := d.check(); {
	case !ok:
		return status
	case len(paths) != 2:
		return c.misuse(flags, fmt.Errorf("name two files or folders, OLD and NEW, not %d", len(paths)))
	case paths[0] == read.Stdin && paths[1] == read.Stdin:
		return c.misuse(flags, errors.New("standard input can be read only once"))
	case err != nil:
		return c.misuse(flags, err)
	}
	existing, err := replaced(d.output, paths)
	if err != nil {
		return c.misuse(flags, err)
	}
	reading := read.Options{Needs: d.needs(), Replays: read.Replays{}}
	before := c.loadSide(paths[0], mode.value, reading, existing)
	after := c.loadSide(paths[1], mode.value, reading, existing)
	if len(before.entries) == 0 || len(after.entries) == 0 {
		return exitFailure
	}
	if before.repeated != after.repeated && min(len(before.entries), len(after.entries)) > 1 {
		return c.misuse(flags, fmt.Errorf("only one of %s and %s looks like repeated runs: say -runs=each or -runs=one",
			before.path, after.path))
	}
	report := &diffview.Report{Old: before.String(), New: after.String(), Remarks: slices.Concat(before.faults, after.faults)}
	return d.deliver(report, [2][]*analyze.Summary{before.runs(), after.runs()}, diff.Unpaired, before.broken || after.broken, c)
}

// deliver compares the runs, completes the report and writes it, and returns the exit status.
func (d *diffFlags) deliver(r *diffview.Report, runs [2][]*analyze.Summary, design diff.Design, broken bool, c console) int {
	err := d.fill(r, runs, design)
	if err == nil {
		if gate := d.gate(); gate != nil && !broken { // with part of a build missing, no outcome holds
			r.Judgement = r.Judge(*gate)
		}
		err = create(d.output, c.stdout, func(w io.Writer) error { return diffWriters[d.format.value](r, w) })
	}
	if err != nil {
		c.logf("%v", err)
		return exitFailure
	}
	status := 0
	var reasons []string
	switch j := r.Judgement; {
	case broken:
		return exitFailure
	case !r.Validity.Comparable():
		status = exitUnjudged
		reasons = r.Answer()[:1]
	case j != nil && j.Outcome == diff.Unjudged:
		status = exitUnjudged
		reasons = r.GateSentences()
	case j != nil && j.Outcome == diff.Failed:
		status = exitRegression
		reasons = r.GateSentences()
	}
	// A log should say why a job failed, wherever the report went. A terminal has just shown it.
	if d.output != "-" || !isTerminal(c.stdout) {
		for _, reason := range reasons {
			c.logf("%s", reason)
		}
	}
	if r.Judgement != nil && r.Judgement.Outcome != diff.Unjudged && r.TooFewRuns() {
		c.logf("the gate cannot tell noise from change with %d old and %d new run(s): it needs %d of each",
			r.OldRuns, r.NewRuns, diff.EnoughRuns)
	}
	return status
}

func (d *diffFlags) fill(r *diffview.Report, runs [2][]*analyze.Summary, design diff.Design) (err error) {
	opts := d.options()
	opts.Design = design
	if r.Comparison, err = diff.Builds(runs[0], runs[1], opts); err != nil {
		return err
	}
	r.Top = d.limit(0)
	r.OnlyInputs = d.by.value != byPass
	if r.Cause != nil {
		symbols.Spell(&r.Cause.Input)
	}
	switch {
	case r.Inputs != nil:
		for i := range r.Inputs.Changes {
			symbols.Spell(&r.Inputs.Changes[i].Detail)
		}
	case !r.Validity.Comparable(): // which says more
	case d.by.value == byDetail:
		return errors.New("there is no input to compare: each side needs spans with details")
	case d.by.value == byFunction:
		return errors.New("there is no function to compare: record each side with -time-profile, or with passtime run")
	}
	return nil
}
