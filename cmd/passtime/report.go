package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/symbols"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/render/format"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/render/write"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

var reportIntro = `Usage: passtime report [flags] FILE|DIR|-...

Report merges its inputs into one report. It searches folders to any depth and
skips unrelated files. It tells these apart by content, plain or gzipped:
  ` + strings.Join(read.Formats(), "\n  ") + `

The exit status is 1 if an input is broken or the report cannot be written.
`

const reportExamples = `  clang++ -ftime-trace -c *.cpp && passtime report -top=20 .
  passtime report -format=summary tool.trace    # from -time-schedule, or go test -trace
  passtime report -by=detail -filter='^(Instantiate|Source)' build/
  passtime report -by=function -metric=memory profiled.json
  go build -debug-trace=go.json ./... && passtime report go.json
  go build -a -gcflags=all=-d=ssa/all/time ./... 2>&1 | passtime report -by=detail -
  opt -O2 -time-passes -disable-output a.ll 2>&1 | passtime report -
  passtime report -format=html -o build.html build/
  passtime report -format=pprof -o build.pb.gz build/ && go tool pprof -top build.pb.gz
  passtime report -format=bench build/ >> new.txt && benchstat old.txt new.txt
`

type reportCommand struct {
	selection
	format     *write.Format
	formatName *choice
	// more is the command that shows more than a summary.
	more string
	// rebuild is the command that was run, if -pass would reach its program.
	rebuild string
	by      *choice
	output  string
}

// registerAll defines the flags that report and run share.
func (r *reportCommand) registerAll(flags *flag.FlagSet, format string) {
	names := write.Names(func(*write.Format) bool { return true })
	r.formatName = &choice{format, names}
	flags.Var(r.formatName, "format", "the `format`: "+phrase.Either(names))
	r.by = newChoice(flags, "by",
		"the `key` of a line: pass; detail, for each pass's costliest inputs; or function, for where its samples fell",
		byPass, byDetail, byFunction)
	r.register(flags, "show the `n` costliest passes of each group; with -by, the inputs or functions of each pass (there 10 by default)")
}

func runReport(args []string, c console) int {
	var r reportCommand
	flags := flag.NewFlagSet("report", flag.ContinueOnError)
	r.registerAll(flags, "table")
	flags.StringVar(&r.output, "o", "-", "write the report to `file`")
	paths, status, ok := c.parse(flags, args, reportIntro, reportExamples)
	if !ok {
		return status
	}
	existing, err := r.checkPaths(paths)
	err = cmp.Or(err, r.check(c.stdout))
	if err != nil {
		return c.misuse(flags, err)
	}
	r.more = "passtime report " + shellWords(paths)
	s, files := r.read(read.List(paths, existing), c)
	if s == nil {
		if files.broken == 0 {
			c.logf("no timings found in %d file(s)", files.skipped)
		}
		return exitFailure
	}
	if err := r.deliver(s, c.stdout, c); err != nil {
		c.logf("%v", err)
		return exitFailure
	}
	if files.broken > 0 {
		return exitFailure
	}
	return 0
}

// read returns the sum of the inputs, or nil if none has timings.
func (r *reportCommand) read(inputs []read.File, c console) (*analyze.Summary, tally) {
	found := false
	needs := r.format.Needs
	needs.Details = needs.Details || r.by.value == byDetail
	needs.TopDetails = r.limit(cmp.Or(r.format.List, snapshot.DefaultCosts))
	needs.Filter = r.filter
	sum := analyze.Sum{Needs: needs}
	files := c.load(inputs, read.Options{Needs: needs}, func(_ read.File, s *analyze.Summary) {
		sum.Add(s)
		found = true
	})
	if !found {
		return nil, files
	}
	s := sum.Summary()
	s.Notes = files.faults
	return s, files
}

// checkPaths returns the file that the report will replace, if any.
func (r *reportCommand) checkPaths(paths []string) (existing fs.FileInfo, err error) {
	switch stdin := slices.Index(paths, read.Stdin); {
	case len(paths) == 0:
		return nil, errors.New("name a file, a folder, or - for standard input")
	case stdin >= 0 && slices.Contains(paths[stdin+1:], read.Stdin):
		return nil, errors.New("standard input can be read only once")
	}
	return replaced(r.output, paths)
}

// check finds what is wrong with the flags, for a report that goes to standard unless -o names a file.
func (r *reportCommand) check(standard io.Writer) error {
	r.format = write.Named(r.formatName.value)
	if r.by.value != byPass && r.format.Name == "summary" { // which has no room for them
		r.format = write.Named("table")
	}
	switch {
	case r.writer(r.format) == nil:
		able := write.Names(func(f *write.Format) bool { return r.writer(f) != nil })
		return fmt.Errorf("-by=%s needs -format=%s", r.by.value, strings.Join(able, " or -format="))
	case r.by.value == byDetail && r.wanted().InBytes():
		return errNoInputMemory
	case r.top > 0 && r.format.Shows == format.Timeline:
		return fmt.Errorf("-top does not apply to -format=%s: use -filter", r.format.Name)
	case r.output == "-" && r.format.Binary && isTerminal(standard):
		return fmt.Errorf("a %s profile is binary: name a file with -o", r.format.Name)
	}
	return nil
}

var plainWordRE = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWords joins arguments as they would be typed.
func shellWords(args []string) string {
	words := slices.Clone(args)
	for i, word := range words {
		if !plainWordRE.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// writer returns what writes a format as -by asks, or nil.
func (r *reportCommand) writer(f *write.Format) write.Writer {
	switch r.by.value {
	case byDetail:
		return f.ByDetail
	case byFunction:
		return f.ByFunction
	}
	return f.Write
}

// deliver writes the report where -o says.
func (r *reportCommand) deliver(s *analyze.Summary, standard io.Writer, c console) error {
	s.Metric = r.wanted()
	s.More = r.more
	s.Rebuild = r.rebuild
	if err := cmp.Or(s.Check(), analyze.CheckMetric(s.Snapshot, s.Metric)); err != nil {
		return err
	}
	hasSavings := s.Schedule != nil && len(s.Schedule.Functions) > 0
	if r.by.value == byFunction && !hasSavings && len(s.Snapshot.Functions) == 0 && s.Snapshot.PeakHeap == 0 {
		return errors.New("-by=function needs samples, and no input has any: record with -time-profile -time-format=json")
	}
	hasEvents := func(p report.Process) bool { return len(p.Events)+len(p.Totals) > 0 }
	if r.format.Shows == format.Timeline && !slices.ContainsFunc(s.Snapshot.Processes, hasEvents) {
		return fmt.Errorf("-format=%s needs a timeline, and no input has one: record with -time-trace", r.format.Name)
	}
	if r.filter != nil {
		s.Filter(r.filter)
		if len(s.Snapshot.Rows) == 0 {
			c.logf("warning: no pass matches -filter=%s", r.filter)
		}
	}
	return create(r.output, standard, func(w io.Writer) error {
		s.Color = isTerminal(w) && output.WantsColor(w)
		return r.write(w, s)
	})
}

func (r *reportCommand) write(w io.Writer, s *analyze.Summary) error {
	s.Shown = r.limit(cmp.Or(r.format.List, snapshot.DefaultCosts))
	if r.by.value == byDetail || r.format.Needs.Details {
		s.TopDetails(s.Shown)
	}
	if r.by.value != byPass {
		symbols.Demangle(s)
		return r.writer(r.format)(w, s)
	}
	s.MostRows = r.limit(0)
	if r.top > 0 && r.format.Name != "summary" { // which folds the rest itself
		s.Top(s.Shown, !r.format.Data)
	}
	symbols.Demangle(s)
	err := r.format.Write(w, s)
	for _, then := range r.format.Then {
		err = cmp.Or(err, then(w, s))
	}
	return err
}
