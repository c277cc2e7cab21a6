package main

import (
	"cmp"
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/passtime/passtime/contrib/analyzers"
	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/internal/output/flush"
	"github.com/passtime/passtime/internal/output/global"
	"github.com/passtime/passtime/internal/output/recording"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

const vetIntro = `Usage: passtime vet [flags] [packages]

Vet runs go vet's analyzers on the packages (by default the current one), prints
their findings, and then says what each analyzer cost and which package it was
slowest on. Loading the packages is a row of its own. Nothing comes from a cache.

Findings and the report go to standard error. The exit status is 1 if there were
findings or errors.
`

const vetExamples = `  passtime vet ./...
  passtime vet -time-profile -test=false std
  passtime vet -analyzers=printf,copylocks -time-trace ./...
  passtime vet -time-format=json -info-output-file=today.json ./...
`

type vetCommand struct {
	timing      config.Values
	analyzers   []*analysis.Analyzer
	concurrency int
	tags        string
	tests       bool
	json        bool
	compare     bool
}

func runVet(args []string, stdout, stderr io.Writer) int {
	c := console{stdout: stdout, stderr: stderr}
	v := vetCommand{timing: config.Defaults()}
	v.timing.TimePasses = true
	v.timing.Format = "table" // the layout that names the slowest package
	// The library has already warned of anything wrong with it, at start-up.
	v.timing.ParseEnv(os.Getenv("PASSTIME"))
	v.timing.Run = recording.RunFolder()

	fs := flag.NewFlagSet("vet", flag.ContinueOnError)
	v.timing.Register(fs)
	v.registerSuite(fs)
	fs.IntVar(&v.concurrency, "time-concurrency", 0, "run `n` analyzers at once; 0 is one for each core, and -1 is no limit")
	fs.StringVar(&v.tags, "tags", "", "comma-separated `list` of build tags")
	fs.BoolVar(&v.tests, "test", true, "analyze test files too")
	fs.BoolVar(&v.json, "json", false, "print the findings as JSON on standard output; they then leave the exit status 0")
	fs.BoolVar(&v.compare, "compare", false, "set the times beside the driver's own durations and the process's CPU time")
	patterns, status, ok := c.parse(fs, args, vetIntro, vetExamples)
	if !ok {
		return status
	}
	t := &v.timing
	if v.json && (t.OutputFile.Given == "-" || t.Trace && t.TraceFile.Given == "-" || t.ProfileFile.Given == "-") {
		return c.misuse(fs, errors.New("-json and a report cannot share standard output"))
	}
	goCommand := useToolchain()
	if goCommand.isNewer() {
		return goCommand.vet(args, c)
	}
	return v.run(patterns, c)
}

func (v *vetCommand) run(patterns []string, c console) (status int) {
	t := &v.timing
	reg := registry.New(registry.Options{PerRun: t.PerRun, Trace: t.Trace, Granularity: t.Granularity, Labels: t.Labels})
	engine := (*record.Registry)(reg)
	var probes config.Probes
	if err := probes.Update(engine, t); err != nil {
		c.logf("%v", err)
		return exitFailure
	}
	defer probes.Update(engine, new(config.Values)) //nolint:errcheck // nothing is started
	drain := func() (*report.Snapshot, error) {
		err := probes.Sync(c.stderr)
		return engine.Drain(record.Complete), err
	}
	write := func(s *report.Snapshot, err error) error {
		var series flush.Series
		return errors.Join(err, series.Write(*t, s, 0, c.stdout, c.stderr), series.WriteProfile(*t, probes.Profile(), c.stdout, c.stderr))
	}
	global.OnInterrupt(func() { _ = write(drain()) }) // it has printed any error
	defer global.OnInterrupt(nil)
	_ = global.Update(func(own *config.Values) error { own.OnInterrupt = t.OnInterrupt; return nil })

	load := reg.Start("load").Detail(cmp.Or(strings.Join(patterns, " "), "."))
	pkgs, err := v.load(patterns)
	load.End()
	if err != nil {
		c.logf("%v", err)
		return exitFailure
	}
	broken := printLoadErrors(pkgs, c)
	// The driver would repeat for every analyzer that it has skipped these.
	pkgs = slices.DeleteFunc(pkgs, func(p *packages.Package) bool { return p.IllTyped })

	analyzers.Options{Registry: reg, Concurrency: v.concurrency}.Instrument(v.analyzers...)
	if !t.Timing() {
		reg.Disable()
	}
	start := readUsage()
	graph, err := checker.Analyze(v.analyzers, pkgs, nil)
	used := readUsage().since(start)
	if err != nil {
		c.logf("%v", err)
		return exitFailure
	}

	findings, failed := countOutcome(graph, reg)
	s, drainErr := drain() // before printing, which may block on a pager
	if v.json {
		err = graph.PrintJSON(c.stdout)
	} else {
		err = graph.PrintText(c.stderr, -1)
	}
	if err != nil {
		c.logf("writing the findings: %v", err)
	}
	err = errors.Join(err, write(s, drainErr))
	if v.compare {
		err = errors.Join(err, writeComparison(c.stderr, s, graph, used, t.Timing() && v.concurrency >= 0))
	}
	if err != nil || broken || failed || findings && !v.json {
		return exitFailure
	}
	return 0
}

// countOutcome fills in the statistics, and says whether there were findings and
// whether any analyzer failed.
func countOutcome(graph *checker.Graph, reg *registry.Registry) (findings, failed bool) {
	for act := range graph.All() {
		failed = failed || act.Err != nil
		if act.IsRoot && len(act.Diagnostics) > 0 {
			findings = true
			reg.Counter(act.Analyzer.Name, "findings", "Findings reported").Add(int64(len(act.Diagnostics)))
		}
		if act.IsRoot && act.Analyzer == graph.Roots[0].Analyzer {
			reg.Counter("load", "packages", "Packages vetted").Add(1)
			reg.Counter("load", "files", "Go files vetted").Add(int64(len(act.Package.Syntax)))
		}
	}
	return findings, failed
}
