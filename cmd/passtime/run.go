package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/child/gocmd"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/render/diffview"
	"github.com/passtime/passtime/internal/render/format"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/render/write"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

const runIntro = `Usage: passtime run [flags] [--] COMMAND [ARGUMENTS]

Run runs a command, and then says on standard error what to fix in it. Every
process beneath it that uses passtime is sampled, and records its schedule.
So is the program of any go run, with no change to its source. Building that is
not part of the elapsed time.
For go build, install, test and vet, it also records the build's critical path.

The exit status is the command's. If that is 0 and the report cannot be
written, it is 1. If the command cannot be started, it is 126 or 127.
`

const runExamples = `  passtime run -- go run ./cmd/mytool ./...
  passtime run -pass='lint.(*File).lint' -- go run ./cmd/mytool ./...
  passtime run -functions -- go test ./lint
  passtime run -- mytool ./...
  passtime run -- go build -a ./...
  passtime run -metric=peak -by=function -- mytool ./...
  passtime run -format=html -o mytool.html -- mytool ./...
  passtime run -n=6 -keep=new/ -- mytool ./... && passtime diff -fail-over=10% old/ new/
`

func runCommand(args []string, c console) int {
	var r reportCommand
	var j job
	flags := flag.NewFlagSet("run", flag.ContinueOnError)
	r.registerAll(flags, "summary")
	j.register(flags)
	flags.StringVar(&r.output, "o", "", "write the report to `file`; - is standard output (default standard error)")
	keep := flags.String("keep", "", "keep the files in `folder`, for passtime report and passtime diff")
	times := flags.Int("n", 1, "run the command this many `times`, and report the median run")
	command, status, ok := c.parse(flags, args, runIntro, runExamples)
	if !ok {
		return status
	}
	standard := c.stdout
	if r.output == "" {
		r.output = "-"
		standard = c.stderr
	}
	switch err := r.check(standard); {
	case len(command) == 0:
		return c.misuse(flags, errors.New("name a command to run"))
	case *times < 1:
		return c.misuse(flags, errors.New("-n must be at least 1"))
	case err != nil:
		return c.misuse(flags, err)
	}
	if err := prepareFolders(*keep, r.output); err != nil {
		c.logf("%v", err)
		return exitFailure
	}
	supervisor := child.Supervise()
	defer supervisor.Close()
	dir, err := runsFolder(supervisor, *keep)
	if err != nil {
		c.logf("%v", err)
		return exitFailure
	}
	j.command = command
	j.events = r.format.Needs.Events
	j.peaks = r.wanted() == snapshot.PeakMemory || *keep != "" // a kept run may yet be asked
	j.repeated = *times > 1
	runs, status, err := j.recordRuns(supervisor, *times, dir, c)
	supervisor.ExitOnSignal()
	var keepErr error
	for i := 0; i < len(runs) && *keep != ""; i++ {
		keepErr = cmp.Or(keepErr, runs[i].keep())
	}
	if err == nil {
		r.more = "passtime run -format=table -- " + shellWords(command)
		if gocmd.IsGo(command[0]) {
			r.rebuild = shellWords(command)
		}
		err = cmp.Or(r.reportMedian(runs, *keep, standard, c), keepErr)
	}
	switch {
	case errors.Is(err, errNotBuilt):
		return status
	case errors.Is(err, syscall.EPIPE): // the reader has seen enough
		return cmp.Or(status, child.StatusBrokenPipe)
	case err != nil:
		c.logf("%v", err)
		return cmp.Or(status, exitFailure)
	}
	return status
}

// runsFolder returns the absolute path of the folder for the runs.
func runsFolder(supervisor *child.Supervisor, keep string) (string, error) {
	if keep == "" {
		return supervisor.TempDir("passtime-run-")
	}
	return filepath.Abs(keep)
}

// prepareFolders makes the folder to keep, if any. It fails before the command has run if the
// files or the report would have no place.
func prepareFolders(keep, output string) error {
	if parent := filepath.Dir(output); output != "-" && parent != filepath.Clean(keep) {
		if info, err := os.Stat(parent); err != nil || !info.IsDir() {
			return fmt.Errorf("-o: there is no folder %s", parent)
		}
	}
	if keep == "" {
		return nil
	}
	if err := os.MkdirAll(keep, 0o777); err != nil {
		return err
	}
	earlier, _ := filepath.Glob(filepath.Join(keep, "run-[0-9]*"))
	if len(earlier) == 0 {
		read.Read(read.List([]string{keep}, nil), read.Options{}, func(r *read.Result) {
			if len(r.Parts) > 0 {
				earlier = append(earlier, r.File.Path)
			}
		})
	}
	if len(earlier) > 0 {
		return fmt.Errorf("-keep: %s holds timings already, such as %s: remove those, or name another folder", keep, earlier[0])
	}
	return nil
}

func (r *reportCommand) reportMedian(runs []finished, keep string, standard io.Writer, c console) error {
	slices.SortStableFunc(runs, func(a, b finished) int { return cmp.Compare(a.Elapsed, b.Elapsed) })
	median := runs[(len(runs)-1)/2]
	if keep != "" {
		r.more = "passtime report " + shellWords([]string{filepath.Join(keep, filepath.Base(median.dir))})
	}
	if len(runs) > 1 {
		median.Among = fmt.Sprintf("That is the median of %d runs, which took %s to %s.",
			len(runs), units.Duration(runs[0].Elapsed), units.Duration(runs[len(runs)-1].Elapsed))
	}
	var endings []verdict.Ending
	for _, run := range runs {
		endings = verdict.MergeEndings(endings, run.Endings)
	}
	if len(endings) > 1 {
		c.logf("warning: the runs cannot be compared, since they ended with %s", diffview.Endings(endings))
	}
	s, _ := r.read(median.files, c) // it has named any broken file
	if s == nil {
		s = &analyze.Summary{Snapshot: new(report.Snapshot)}
	}
	s.Command = &median.Command
	if len(s.Snapshot.Rows) == 0 && r.format.ContentType == format.TextType { // there is nothing to rank or to list
		r.format = write.Named("summary")
		r.by.value = byPass
		r.metric.value = ""
		r.filter = nil
	}
	return r.deliver(s, standard, c)
}
