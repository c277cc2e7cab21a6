package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/passtime/passtime/internal/htmlreport"
	"github.com/passtime/passtime/internal/input"
	"github.com/passtime/passtime/internal/pprofile"
	"github.com/passtime/passtime/internal/summary"
	"github.com/passtime/passtime/report"
)

const reportIntro = `Usage: passtime report [flags] FILE|DIR|-...

Report merges its inputs into one report. It reads snapshot JSON, Chrome trace
JSON and LLVM's -time-passes text, plain or gzipped, and tells them apart by
content. It searches folders to any depth and skips unrelated files.

The exit status is 1 if an input is broken or the report cannot be written.
`

const reportExamples = `  clang++ -ftime-trace -c *.cpp && passtime report -top=20 .
  passtime report -by=detail -filter='^(Instantiate|Source)' build/
  go build -debug-trace=go.json ./... && passtime report go.json
  opt -O2 -time-passes -disable-output a.ll 2>&1 | passtime report -
  passtime report -format=html -o build.html build/
  passtime report -format=pprof -o build.pb.gz build/ && go tool pprof -top build.pb.gz
  passtime report -format=bench build/ >> new.txt && benchstat old.txt new.txt
`

// shortList is the length of the lists that follow a table, without -top.
const shortList = 10

type reportCommand struct {
	selection
	format, by *choice
	output     string
}

func runReport(args []string, c console) int {
	var r reportCommand
	flags := flag.NewFlagSet("report", flag.ContinueOnError)
	r.format = newChoice(flags, "format", "the `format`: table, tree, llvm, json, bench, pprof, trace or html",
		"table", "tree", "llvm", "json", "bench", "pprof", "trace", "html")
	r.by = newChoice(flags, "by", "the `key` of a line: pass, or detail for each pass's costliest functions, files or templates", "pass", "detail")
	flags.StringVar(&r.output, "o", "-", "write the report to `file`")
	r.register(flags, "show the `n` costliest passes of each group; with -by=detail, details of each pass (there 10 by default)")
	paths, status, ok := c.parse(flags, args, reportIntro, reportExamples)
	if !ok {
		return status
	}
	existing, err := r.check(paths, c)
	if err != nil {
		return c.misuse(flags, err)
	}

	var sum summary.Sum
	found := false
	files := c.load(input.List(paths, existing), r.needs(), func(_ input.File, s *summary.Summary) {
		sum.Add(s)
		found = true
	})
	if !found {
		if files.broken == 0 {
			c.logf("no timings found in %d file(s)", files.skipped)
		}
		return exitFailure
	}
	if err := r.deliver(sum.Summary(), c); err != nil {
		c.logf("%v", err)
		return exitFailure
	}
	if files.broken > 0 {
		return exitFailure
	}
	return 0
}

// check finds what is wrong with the command line. It returns the file that the
// report will replace, if any, which is not to be read as an input.
func (r *reportCommand) check(paths []string, c console) (existing fs.FileInfo, err error) {
	format := r.format.value
	switch stdin := slices.Index(paths, input.Stdin); {
	case len(paths) == 0:
		return nil, errors.New("name a file, a folder, or - for standard input")
	case stdin >= 0 && slices.Contains(paths[stdin+1:], input.Stdin):
		return nil, errors.New("standard input can be read only once")
	case r.by.value == "detail" && format != "table" && format != "json":
		return nil, errors.New("-by=detail needs -format=table or -format=json")
	case r.top > 0 && format == "trace":
		return nil, errors.New("-top does not apply to -format=trace: use -filter")
	case r.output == "-" && format == "pprof" && isTerminal(c.stdout):
		return nil, errors.New("a pprof profile is binary: name a file with -o")
	}
	if existing, err = os.Stat(r.output); err != nil || r.output == "-" || !existing.Mode().IsRegular() {
		return nil, nil
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, existing) {
			return nil, fmt.Errorf("-o would overwrite the input %s", path)
		}
	}
	return existing, nil
}

func (r *reportCommand) needs() input.Options {
	format := r.format.value
	return input.Options{
		Tree:           format == "tree" || format == "json" || format == "pprof" || format == "html",
		Details:        r.by.value == "detail",
		Events:         format == "trace" || format == "html",
		SnapshotEvents: format == "json",
	}
}

// deliver writes the report where -o says.
func (r *reportCommand) deliver(s *summary.Summary, c console) error {
	if err := s.Check(); err != nil {
		return err
	}
	hasEvents := func(p report.Process) bool { return len(p.Events)+len(p.Totals) > 0 }
	if r.format.value == "trace" && !slices.ContainsFunc(s.Snapshot.Processes, hasEvents) {
		return errors.New("-format=trace needs a timeline, and no input has one: record with -time-trace")
	}
	if r.filter != nil {
		if s.Filter(r.filter); len(s.Snapshot.Rows) == 0 {
			c.logf("warning: no pass matches -filter=%s", r.filter)
		}
	}
	if r.output == "-" {
		return r.write(c.stdout, s)
	}
	f, err := os.Create(r.output)
	if err != nil {
		return err
	}
	err = r.write(f, s)
	return cmp.Or(err, f.Close())
}

func (r *reportCommand) write(w io.Writer, s *summary.Summary) error {
	format := r.format.value
	if r.by.value == "detail" {
		if s.TopDetails(r.limit(shortList)); format == "table" {
			return s.WriteDetails(w)
		}
	} else if r.top > 0 {
		s.Top(r.limit(0), format != "json" && format != "bench")
	}

	switch format {
	case "json":
		return s.WriteJSON(w)
	case "bench":
		return s.WriteBench(w)
	case "pprof":
		return pprofile.Write(w, s.Snapshot)
	case "trace":
		return report.WriteTrace(w, s.Snapshot)
	case "html":
		return htmlreport.Write(w, s.Snapshot)
	case "llvm":
		return cmp.Or(report.WriteText(w, s.Snapshot), report.WriteStats(w, s.Snapshot))
	case "tree":
		return cmp.Or(report.WriteTree(w, s.Snapshot), s.WriteConcurrency(w, r.limit(shortList)))
	}
	return cmp.Or(report.WriteTable(w, s.Snapshot), report.WriteStats(w, s.Snapshot), s.WriteConcurrency(w, r.limit(shortList)))
}
