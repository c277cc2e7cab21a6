package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/diff"
	"github.com/passtime/passtime/internal/analyze/symbols"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/htmlreport/diffpage"
	"github.com/passtime/passtime/internal/snapshot"
)

const diffIntro = `Usage: passtime diff [flags] OLD NEW

Diff shows how the elapsed time changed, and each pass's own time and count,
largest change first. It goes by CPU time if both sides have it, and otherwise
by wall time.
OLD and NEW are files or folders, in any format that report reads.

A folder is one build, and its files are added up, unless its entries look like
repeated runs: names that differ only in their numbers, and a similar amount of
work in each. Given 5 runs on each side, diff tells change from noise.

The exit status is 3 if -fail-over is exceeded, and 1 if an input is broken.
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

// How many changes of inputs -by=detail lists and a page holds, without -top.
const (
	shownInputs = 20
	pageInputs  = 20_000
)

func runDiff(args []string, c console) int {
	var (
		shown    selection
		failOver percentage
		minShare = percentage{0.5, true}
	)
	flags := flag.NewFlagSet("diff", flag.ContinueOnError)
	shown.register(flags, "show the `n` largest changes (20 by default with -by=detail); the gate still sees all")
	by := newChoice(flags, "by", "the `key` of a line: pass; or detail or function, for those that got slower; the gate goes by pass",
		byPass, byDetail, byFunction)
	per := flags.String("per", "", "divide each run's figures by its count of this `pass`, where the sides did different amounts of work")
	output := flags.String("o", "-", "write the comparison to `file`")
	format := newChoice(flags, "format", "the `format`: table, or html for one page with both passes and inputs", "table", "html")
	mode := newChoice(flags, "runs",
		"`how` to find runs: auto; one, to add a side up; or each, for a run per entry of a folder or per report in a file",
		autoRuns, oneRun, eachRun)
	flags.Var(&failOver, "fail-over", "fail if the elapsed time, a pass, or a group's total, is surely more than this `percentage` slower")
	minTime := flags.Duration("min-time", time.Millisecond, "-fail-over ignores growth of less than this `duration`")
	flags.Var(&minShare, "min-share",
		"-fail-over ignores growth of less than this `percentage` of the group's old total, less its largest pass")
	paths, status, ok := c.parse(flags, args, diffIntro, diffExamples)
	switch {
	case !ok:
		return status
	case len(paths) != 2:
		return c.misuse(flags, fmt.Errorf("name two files or folders, OLD and NEW, not %d", len(paths)))
	case paths[0] == read.Stdin && paths[1] == read.Stdin:
		return c.misuse(flags, errors.New("standard input can be read only once"))
	case by.value == byDetail && shown.wanted().InBytes():
		return c.misuse(flags, errNoInputMemory)
	}
	existing, err := replaced(*output, paths)
	if err != nil {
		return c.misuse(flags, err)
	}

	opts := diff.Options{Metric: shown.wanted(), Filter: shown.filter, Per: *per, Functions: by.value == byFunction}
	needs := snapshot.Needs{Details: by.value == byDetail}
	html := format.value == "html"
	if html && (opts.Functions || !opts.Metric.InBytes()) {
		needs.Details = !opts.Functions
		opts.Inputs = shown.limit(pageInputs)
	} else if by.value != byPass {
		opts.Inputs = shown.limit(shownInputs)
	}
	reading := read.Options{Needs: needs, Replays: read.Replays{}}
	before := c.loadSide(paths[0], mode.value, reading, existing)
	after := c.loadSide(paths[1], mode.value, reading, existing)
	if len(before.entries) == 0 || len(after.entries) == 0 {
		return exitFailure
	}
	if before.repeated != after.repeated && min(len(before.entries), len(after.entries)) > 1 {
		return c.misuse(flags, fmt.Errorf("only one of %s and %s looks like repeated runs: say -runs=each or -runs=one",
			before.path, after.path))
	}
	comparison, err := diff.Builds(before.runs(), after.runs(), opts)
	if err == nil && by.value == byDetail && comparison.Inputs == nil {
		err = errors.New("there is no input to compare: each side needs spans with details")
	}
	if err == nil && opts.Functions && comparison.Inputs == nil {
		err = errors.New("there is no function to compare: record each side with -time-profile, or with passtime run")
	}
	if err != nil {
		c.logf("%v", err)
		return exitFailure
	}
	if comparison.Inputs != nil {
		for i := range comparison.Inputs.Changes {
			symbols.Spell(&comparison.Inputs.Changes[i].Detail)
		}
	}
	err = create(*output, c.stdout, func(w io.Writer) error {
		if html {
			comparison.Notes = slices.Concat(before.faults, after.faults, comparison.Notes)
			return diffpage.Write(w, comparison, before.String(), after.String(), shown.limit(0))
		}
		if _, err := fmt.Fprintf(w, "old: %s\nnew: %s\n\n", clean.Printable(before.String()), clean.Printable(after.String())); err != nil {
			return err
		}
		return comparison.Write(w, shown.limit(0))
	})
	if err != nil {
		c.logf("%v", err)
		return exitFailure
	}

	if failOver.set {
		status = c.verdict(comparison, diff.Gate{Percent: failOver.value, MinTime: *minTime, MinShare: minShare.value})
	}
	if before.broken || after.broken {
		return exitFailure // with part of a build missing, neither verdict holds
	}
	return status
}

// verdict names what fails the gate, says what the gate could not see, and returns
// the exit status.
func (c console) verdict(comparison *diff.Comparison, gate diff.Gate) (status int) {
	if factor := comparison.DifferentWork(); factor != 0 {
		c.logf("no verdict: the new side ran its passes %.3g times as often, "+
			"so the two did different amounts of work. Compare with -per=PASS", factor)
		return 0
	}
	over := fmt.Sprintf("over %g%% slower", gate.Percent)
	if comparison.Metric.InBytes() {
		over = fmt.Sprintf("over %g%% larger", gate.Percent)
	}
	failed, unsure := comparison.Regressions(gate)
	for _, change := range failed {
		c.logf("%s: %s", over, &change)
		status = exitRegression
	}
	if len(unsure) > 0 {
		c.logf("cannot tell from noise whether %d row(s) are %s, such as %s", len(unsure), over, &unsure[0])
	}
	if comparison.TooNoisy() {
		c.logf("runs of one build differ by about %.0f%%, so much that the gate may fail or pass by chance", 100*comparison.Scatter)
	}
	if comparison.TooFewRuns() {
		c.logf("the gate cannot tell noise from change with %d old and %d new run(s): it needs %d of each",
			comparison.OldRuns, comparison.NewRuns, diff.EnoughRuns)
	}
	return status
}
