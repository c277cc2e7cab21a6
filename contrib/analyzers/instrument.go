package analyzers

import (
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/passtime/passtime/registry"
)

// Options says how analyzers are timed. The zero value is ready to use.
type Options struct {
	// Registry receives the times. Nil means the global registry.
	Registry *registry.Registry

	// Concurrency is how many analyzers may be in Run at once while timing is
	// on. Zero means GOMAXPROCS, and a negative number means no limit. All the
	// analyzers that have the same Registry and Concurrency share one limit.
	Concurrency int
}

// Instrument makes the analyzers, and all that they require, record their runs
// in the global registry whenever it is on. It changes them in place and
// returns its argument. See [Options.Instrument] for the details.
func Instrument(list ...*analysis.Analyzer) []*analysis.Analyzer {
	return Options{}.Instrument(list...)
}

// Instrument gives each of the analyzers, and all that they require, a timer in
// the group "analyzer". The detail of a run is the package's path, and its size
// the bytes in the package's Go files.
//
// Drivers know an analyzer by its address, so Instrument replaces Run in place
// and returns its argument. It must not be called while the analyzers are in
// use. An analyzer is timed once however often it is instrumented, with the
// latest Options. Invalid analyzers are left for the driver to reject.
func (o Options) Instrument(list ...*analysis.Analyzer) []*analysis.Analyzer {
	return o.instrument(list, nil)
}

// instrument is Instrument for a process that may have a spool.
func (o Options) instrument(list []*analysis.Analyzer, sp *spool) []*analysis.Analyzer {
	reg := o.Registry
	if reg == nil {
		reg = registry.Default()
	}
	group := reg.Group("analyzer", "Analyzer execution timing report")
	g := gateFor(reg, o.Concurrency)
	seen := map[*analysis.Analyzer]bool{}
	var visit func([]*analysis.Analyzer)
	visit = func(list []*analysis.Analyzer) {
		for _, a := range list {
			if a == nil || seen[a] {
				continue
			}
			seen[a] = true
			visit(a.Requires)
			if a.Run != nil {
				a.Run = (&wrapper{a, unwrap(a.Run), reg, group.Timer(a.Name), g, sp}).run
			}
		}
	}
	visit(list)
	return list
}

type runFunc = func(*analysis.Pass) (any, error)

// A wrapper times one analyzer.
type wrapper struct {
	analyzer *analysis.Analyzer
	inner    runFunc
	reg      *registry.Registry
	timer    *registry.Timer
	gate     *gate  // nil admits all
	spool    *spool // nil unless a parent process writes the report
}

// probe is the Pass to which a wrapper answers with its inner function.
var probe = new(analysis.Pass)

// unwrap returns the function that run times, or run if it is not a wrapper.
// Asking the function itself recognizes a copy of an instrumented Analyzer too,
// and needs no table that would keep analyzers alive.
func unwrap(run runFunc) runFunc {
	// Every method value of wrapper.run has the same code.
	if reflect.ValueOf(run).Pointer() != reflect.ValueOf(new(wrapper).run).Pointer() {
		return run
	}
	inner, _ := run(probe)
	return inner.(runFunc)
}

func (w *wrapper) run(pass *analysis.Pass) (result any, err error) {
	if pass == probe {
		return w.inner, nil
	}
	if w.spool == nil {
		return w.timed(pass)
	}
	returned := false
	w.spool.begin()
	defer func() { w.spool.end(w.analyzer, err, !returned) }()
	result, err = w.timed(pass)
	returned = true
	return result, err
}

func (w *wrapper) timed(pass *analysis.Pass) (any, error) {
	if !w.reg.Enabled() {
		return w.inner(pass)
	}
	if w.gate != nil {
		// A sequential driver may have a span of its own open, for which queueing is not work.
		defer w.gate.leave(w.gate.enter(w.reg.Current().Wait))
	}
	size := sourceSize(pass)
	defer w.timer.Start().Detail(packagePath(pass)).Size(size).End()
	return w.inner(pass)
}

// packagePath allows for the partial Pass that an analyzer's own test may make.
func packagePath(pass *analysis.Pass) string {
	if pass == nil || pass.Pkg == nil {
		return ""
	}
	return pass.Pkg.Path()
}

// sourceSize returns the bytes in the package's Go files.
func sourceSize(pass *analysis.Pass) (n int) {
	if pass == nil {
		return 0
	}
	for _, f := range pass.Files {
		if f != nil {
			n += int(f.FileEnd - f.FileStart)
		}
	}
	return n
}
