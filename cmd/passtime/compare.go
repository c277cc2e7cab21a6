package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/diff"
	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/child/checkout"
	"github.com/passtime/passtime/internal/child/inject"
	"github.com/passtime/passtime/internal/child/turns"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/render/diffview"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/snapshot"
)

const compareIntro = `Usage: passtime compare [flags] 'OLD' 'NEW'
       passtime compare [flags] -base=REVISION 'COMMAND'

Compare runs two commands in turn, or one command at a git revision and in the
working tree, and says whether the new side is slower, and where. It goes on
until the answer is sure or the budget is spent. Each command is split into
words at spaces outside quotes, and no shell runs it. Its output is shown only
if it fails.

` + gateStatuses

const compareExamples = `  passtime compare -base=main 'go run ./cmd/tool ./...'
  passtime compare -base=main -fail-over=5% -format=markdown 'go test ./...'
  passtime compare './tool -j 1 in/' './tool -j 8 in/'
  passtime compare -n=10 -prepare='rm -rf cache' './old in/' './new in/'
`

type compareCommand struct {
	diffFlags
	job        job
	base, keep string
	pairs      int
	budget     time.Duration

	supervisor *child.Supervisor
	input      *child.Input
	sides      [2]compared
	validity   diff.Validity
	broken     bool
	// console has the screen for its standard error.
	console console
	screen  *screen
}

// A compared is the old side or the new.
type compared struct {
	job job
	// name describes it, and runs is the folder for its runs.
	name, runs string
	// output has that of its latest command, and failed says how that ended.
	output string
	failed bool
	// summaries has the warm-up first.
	summaries []*analyze.Summary
}

var sideNames = [2]string{"old", "new"}

func runCompare(args []string, c console) int {
	var m compareCommand
	flags := flag.NewFlagSet("compare", flag.ContinueOnError)
	m.registerAll(flags)
	m.job.register(flags)
	flags.StringVar(&m.base, "base", "", "run the command at this git `revision`, as the old side, and in the working tree")
	flags.StringVar(&m.keep, "keep", "", "keep the files in `folder`/old and folder/new, for passtime report and passtime diff")
	flags.IntVar(&m.pairs, "n", 0, "run each side this many `times` (default until the answer is sure)")
	flags.DurationVar(&m.budget, "budget", 2*time.Minute, "without -n, stop after about this `duration`, even if the answer is not sure")
	commands, status, ok := c.parse(flags, args, compareIntro, compareExamples)
	if !ok {
		return status
	}
	if err := cmp.Or(m.check(), m.setCommands(commands)); err != nil {
		return c.misuse(flags, err)
	}
	if m.top == 0 && m.format.value == "table" {
		m.top = shownInputs // a large module has thousands of packages and tests
	}
	m.supervisor = child.Supervise()
	defer m.supervisor.Close()
	m.screen = newScreen(c.stderr)
	m.console = console{c.stdin, c.stdout, m.screen}

	err := m.measure()
	m.screen.erase()
	m.supervisor.ExitOnSignal()
	interrupted, isInterrupted := errors.AsType[interruption](err)
	pairs := min(len(m.sides[0].summaries), len(m.sides[1].summaries)) - 1
	switch {
	case isInterrupted && pairs < 1:
		c.logf("interrupted before both sides had been measured")
		return interrupted.status
	case err != nil && !isInterrupted:
		m.showFailures(c)
		c.logf("%v", err)
		return failureStatus(err)
	case !m.validity.Comparable():
		m.showFailures(c)
	}
	return cmp.Or(m.report(pairs, isInterrupted, c), interrupted.status)
}

func failureStatus(err error) int {
	switch {
	case errors.Is(err, errNotBuilt):
		return exitUnjudged
	case errors.Is(err, inject.ErrNoMatch):
		return exitUsage
	}
	return exitFailure
}

func (m *compareCommand) setCommands(commands []string) error {
	switch {
	case m.pairs < 0:
		return errors.New("-n must be at least 1")
	case m.budget <= 0:
		return errors.New("-budget must be more than 0")
	case m.base != "" && len(commands) != 1:
		return fmt.Errorf("with -base, name one command, in quotes, not %d", len(commands))
	case m.base != "":
		commands = []string{commands[0], commands[0]}
	case len(commands) != 2:
		return fmt.Errorf("name two commands, each in quotes, not %d", len(commands))
	}
	m.job.repeated = true
	m.job.buildsOnce = true
	m.job.peaks = m.wanted() == snapshot.PeakMemory || m.keep != ""
	for i, text := range commands {
		words, err := splitCommand(text)
		if err != nil {
			return err
		}
		m.sides[i].name = text
		m.sides[i].job = m.job
		m.sides[i].job.command = words
	}
	return nil
}

// measure makes all the runs.
func (m *compareCommand) measure() (err error) {
	if err := m.setUp(); err != nil {
		return err
	}
	const several = 2
	if m.input, err = m.supervisor.Input(m.console.stdin, several); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, m.input.Close()) }()
	plan := turns.Plan{
		Pairs: m.pairs, Budget: m.budget, Run: m.run, Settled: m.settled, Progress: m.progress, Now: time.Now,
		Sound: func() bool { return m.validity.Comparable() && !m.broken },
	}
	return plan.Do()
}

// setUp gives each side its folders.
func (m *compareCommand) setUp() error {
	if err := prepareFolders(m.keep, m.output); err != nil {
		return err
	}
	scratch, err := m.supervisor.TempDir("passtime-compare-")
	if err != nil {
		return err
	}
	kept, err := filepath.Abs(cmp.Or(m.keep, scratch))
	if err != nil {
		return err
	}
	for i := range m.sides {
		s := &m.sides[i]
		s.output = filepath.Join(scratch, sideNames[i]+".log")
		s.runs = filepath.Join(kept, sideNames[i])
		if err := os.MkdirAll(s.runs, 0o777); err != nil {
			return err
		}
	}
	if m.base == "" {
		return nil
	}
	m.screen.show("checking out " + m.base)
	tree, err := checkout.Revision("", m.base, scratch)
	if err != nil {
		return fmt.Errorf("-base: %w", err)
	}
	m.sides[0].job.dir = tree.Dir
	m.sides[0].name += fmt.Sprintf(" at %s (%.7s)", m.base, tree.Commit)
	m.sides[1].name += " in the working tree"
	return nil
}

// run runs a side once, and reads what it recorded.
func (m *compareCommand) run(side, pair int) (err error) {
	s := &m.sides[side]
	c := m.console
	if c.stdin, err = m.input.Next(); err != nil {
		return err
	}
	if s.job.output, err = os.Create(s.output); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, s.job.output.Close()) }()
	run, result, err := s.job.record(m.supervisor, filepath.Join(s.runs, fmt.Sprintf("run-%03d", pair)), c)
	s.failed = result.Status != 0
	if err == nil && result.Interrupted {
		err = interruption{cmp.Or(result.Status, statusInterrupted)}
	}
	if err != nil {
		_ = os.RemoveAll(run.dir) // it would be taken for a whole run
		return fmt.Errorf("on the %s side: %w", sideNames[side], err)
	}
	sum := analyze.Sum{Needs: m.needs()}
	files := c.load(run.files, read.Options{Needs: m.needs()}, func(_ read.File, part *analyze.Summary) { sum.Add(part) })
	m.broken = m.broken || files.broken > 0
	summary := sum.Summary()
	s.summaries = append(s.summaries, summary)
	m.validity.Add(side, summary)
	if m.keep != "" && pair > 0 {
		return run.keep()
	}
	return os.RemoveAll(run.dir)
}

// measured returns the first pairs of runs after the warm-up, or that itself if there are none.
func (m *compareCommand) measured(pairs int) (runs [2][]*analyze.Summary) {
	for i, s := range m.sides {
		runs[i] = s.summaries[min(1, pairs) : pairs+1]
	}
	return runs
}

func (m *compareCommand) settled() bool {
	opts := m.options()
	opts.Design = diff.Sequential
	opts.Inputs = 0
	runs := m.measured(len(m.sides[0].summaries) - 1)
	comparison, err := diff.Builds(runs[0], runs[1], opts)
	return err != nil || comparison.Settled(m.gate()) // the report will meet the same error
}

func (m *compareCommand) progress(pair int, left time.Duration) {
	left = left.Round(time.Second)
	switch {
	case pair == 0:
		m.screen.show("warming up")
	case m.pairs > 0:
		m.screen.show(fmt.Sprintf("run %d of %d on each side, about %v left", pair, m.pairs, left))
	default:
		m.screen.show(fmt.Sprintf("run %d on each side, at most about %v left; Ctrl-C reports what there is", pair, left))
	}
}

func (m *compareCommand) showFailures(c console) {
	for i, s := range m.sides {
		if output, _ := os.ReadFile(s.output); s.failed && len(output) > 0 {
			c.logf("the %s side failed, with this output:", sideNames[i])
			_, _ = c.stderr.Write(output)
		}
	}
}

func (m *compareCommand) report(pairs int, interrupted bool, c console) int {
	design := diff.Paired
	if m.pairs == 0 {
		design = diff.Sequential
	}
	count := ": " + phrase.Plural(max(1, pairs), "run")
	r := &diffview.Report{Old: m.sides[0].name + count, New: m.sides[1].name + count}
	switch {
	case interrupted:
		r.Remarks = []string{"The runs were interrupted."}
	case design == diff.Sequential && m.validity.Comparable() && !m.broken && !m.settled():
		r.Remarks = []string{fmt.Sprintf("The runs stopped at -budget=%v, before the answer was sure.", m.budget)}
	}
	return m.deliver(r, m.measured(pairs), design, m.broken, c)
}
