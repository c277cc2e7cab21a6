package analyzers

import (
	"errors"
	"fmt"
	"go/types"
	"maps"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/passes/printf"
	"golang.org/x/tools/go/analysis/suite/vet"
	"golang.org/x/tools/go/packages"

	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/registry"
)

func passFor(path string) *analysis.Pass { return &analysis.Pass{Pkg: types.NewPackage(path, "p")} }

func doing(name string, work func(*analysis.Pass), requires ...*analysis.Analyzer) *analysis.Analyzer {
	return &analysis.Analyzer{Name: name, Doc: name, Requires: requires, Run: func(pass *analysis.Pass) (any, error) {
		work(pass)
		return nil, nil
	}}
}

// wantRows checks every row, given as "COUNT SELF SLOWEST", and that all is ended.
func wantRows(t *testing.T, reg *registry.Registry, want map[string]string) {
	t.Helper()
	s := reg.Snapshot()
	got := map[string]string{}
	for _, r := range s.Rows {
		got[r.Name] = fmt.Sprint(r.Count, " ", r.Self, " ", r.Slowest)
	}
	if !maps.Equal(got, want) {
		t.Errorf("got rows %q, want %q", got, want)
	}
	if len(s.Problems) > 0 || len(s.Processes[0].Open) > 0 {
		t.Errorf("problems %v, open spans %v", s.Problems, s.Processes[0].Open)
	}
}

func TestWrapsTransitivelyAndOnce(t *testing.T) {
	var clock faketime.Clock
	work := func(pass *analysis.Pass) { clock.Advance(time.Duration(len(pass.Pkg.Path())) * time.Second) }
	base := doing("base", work)
	left, right := doing("left", work, base), doing("right", work, base)
	top := doing("top", work, left, right)

	earlier, reg := registry.New(registry.Options{}), registry.New(registry.Options{Clock: clock.Now})
	Options{Registry: earlier}.Instrument(top, left)
	clone := *left
	clone.Name = "clone"
	if got := (Options{Registry: reg}).Instrument(top, top, &clone); len(got) != 3 || got[0] != top {
		t.Errorf("Instrument returned %v", got)
	}
	for _, a := range []*analysis.Analyzer{base, left, right, top, &clone} {
		_, _ = a.Run(passFor("os"))
	}
	_, _ = base.Run(passFor("net/url"))
	wantRows(t, reg, map[string]string{"base": "2 9s net/url", "left": "1 2s os", "right": "1 2s os", "top": "1 2s os", "clone": "1 2s os"})
	wantRows(t, earlier, map[string]string{})
}

func TestPassAndResultsAreUntouched(t *testing.T) {
	result, failure := new(int), errors.New("failed")
	var seen *analysis.Pass
	a := &analysis.Analyzer{Name: "a", Run: func(pass *analysis.Pass) (any, error) {
		seen = pass
		return result, failure
	}}
	Options{Registry: registry.New(registry.Options{})}.Instrument(a)
	for _, pass := range []*analysis.Pass{passFor("p"), {}, nil} {
		if got, err := a.Run(pass); got != result || !errors.Is(err, failure) || seen != pass {
			t.Errorf("Run(%p) saw %p and returned %v, %v", pass, seen, got, err)
		}
	}
}

func TestInvalidAnalyzersStayInvalid(t *testing.T) {
	cyclic := doing("cyclic", nil)
	cyclic.Requires = []*analysis.Analyzer{cyclic}
	for _, a := range []*analysis.Analyzer{nil, {Name: "norun", Doc: "x"}, cyclic} {
		if analysis.Validate(Instrument(a)) == nil {
			t.Errorf("%v became valid", a)
		}
	}
}

func TestPanicEndsTheSpanAndFreesThePlace(t *testing.T) {
	var clock faketime.Clock
	reg := registry.New(registry.Options{Clock: clock.Now})
	a := doing("a", func(*analysis.Pass) {
		clock.Advance(time.Second)
		panic("boom")
	})
	Options{Registry: reg, Concurrency: 1}.Instrument(a)
	defer func() {
		if got := recover(); got != "boom" {
			t.Errorf("recovered %v", got)
		}
		wantRows(t, reg, map[string]string{"a": "1 1s p"})
		if held := gateFor(reg, 1).places; held != 0 {
			t.Errorf("%d places are still held", held)
		}
	}()
	_, _ = a.Run(passFor("p"))
}

func TestAnalyzerMayCallAnother(t *testing.T) {
	var clock faketime.Clock
	reg := registry.New(registry.Options{Clock: clock.Now})
	inner := doing("inner", func(*analysis.Pass) { clock.Advance(2 * time.Second) })
	outer := doing("outer", func(pass *analysis.Pass) {
		clock.Advance(time.Second)
		_, _ = inner.Run(pass)
	})
	Options{Registry: reg, Concurrency: 1}.Instrument(outer, inner)
	_, _ = outer.Run(passFor("p"))
	wantRows(t, reg, map[string]string{"outer": "1 1s p", "inner": "1 2s p"})
}

// In a bubble, sleeping moves a fake clock, so these times are exact.
func TestQueueingIsNotWork(t *testing.T) {
	const run = 10 * time.Millisecond
	for _, test := range []struct {
		concurrency int
		off         bool
		elapsed     time.Duration
	}{{2, false, 3 * run}, {-1, false, run}, {2, true, run}} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			reg := registry.New(registry.Options{Clock: func() time.Duration { return time.Since(start) }})
			want := map[string]string{"a": "6 60ms p", "driver": "6 0s "}
			if test.off {
				reg.Disable()
				clear(want)
			}
			a := doing("a", func(*analysis.Pass) { time.Sleep(run) })
			Options{Registry: reg, Concurrency: test.concurrency}.Instrument(a)
			var wg sync.WaitGroup
			for range 6 {
				wg.Go(func() {
					defer reg.Start("driver").End()
					_, _ = a.Run(passFor("p"))
				})
			}
			wg.Wait()
			wantRows(t, reg, want)
			if got := time.Since(start); got != test.elapsed {
				t.Errorf("%+v: took %v", test, got)
			}
		})
	}
}

func TestAnalyzersThatWaitForEachOtherFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 20
		var arrived, wg sync.WaitGroup
		arrived.Add(n)
		a := doing("a", func(*analysis.Pass) {
			arrived.Done()
			arrived.Wait()
		})
		reg := registry.New(registry.Options{Clock: new(faketime.Clock).Now})
		Options{Registry: reg, Concurrency: 1}.Instrument(a)
		for range n {
			wg.Go(func() { _, _ = a.Run(passFor("p")) })
		}
		wg.Wait()
		if got := reg.Snapshot().Rows[0].Count; got != n {
			t.Errorf("%d runs, want %d", got, n)
		}
	})
}

func TestOnlyOneRegistrySharesALimit(t *testing.T) {
	instrumented := func(reg *registry.Registry, work func()) func() {
		a := doing("a", func(*analysis.Pass) { work() })
		Options{Registry: reg, Concurrency: 1}.Instrument(a)
		return func() { _, _ = a.Run(passFor("p")) }
	}
	var outside sync.WaitGroup
	entered, release := make(chan struct{}), make(chan struct{})
	outside.Go(instrumented(registry.New(registry.Options{}), func() { close(entered); <-release }))
	defer outside.Wait()
	defer close(release)
	<-entered

	synctest.Test(t, func(t *testing.T) {
		const run = time.Millisecond
		start, reg := time.Now(), registry.New(registry.Options{Clock: new(faketime.Clock).Now})
		var wg sync.WaitGroup
		for range 2 {
			wg.Go(instrumented(reg, func() { time.Sleep(run) }))
		}
		wg.Wait()
		if got := time.Since(start); got != 2*run {
			t.Errorf("took %v, want two runs in turn and no wait for the other registry", got)
		}
	})
}

func TestDroppedRegistryTakesItsGateAlong(t *testing.T) {
	reg, a := registry.New(registry.Options{}), doing("a", func(*analysis.Pass) {})
	Options{Registry: reg, Concurrency: 3}.Instrument(a)
	_, _ = a.Run(passFor("p"))
	key := gateKey{weak.Make(reg), 3}
	kept := func() bool { _, ok := gates.Load(key); return ok }
	runtime.GC()
	if !kept() {
		t.Error("the gate went while its analyzer was in use")
	}
	runtime.KeepAlive(a)
	for i := 0; kept(); i++ {
		if i == 1000 {
			t.Fatal("the gate is still listed")
		}
		runtime.GC()
		runtime.Gosched() // to the goroutine that runs cleanups
	}
}

func TestVetSuiteReportsTheSame(t *testing.T) {
	must(t, printf.Analyzer.Flags.Set("funcs", "example.test/facts/logs.writef"))
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax, Dir: "testdata/facts"}, "./...")
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		t.Fatalf("loading failed: %v", err)
	}
	analyze := func() (findings string, runs map[string]int64) {
		graph, err := checker.Analyze(vet.Suite, pkgs, &checker.Options{SanityCheck: true})
		if err != nil {
			t.Fatal(err)
		}
		var b strings.Builder
		if err := graph.PrintJSON(&b); err != nil {
			t.Fatal(err)
		}
		runs = map[string]int64{}
		for act := range graph.All() {
			runs[act.Analyzer.Name]++
		}
		return b.String(), runs
	}
	plain, want := analyze()
	for _, finding := range []string{"logs.Say format %d", "passes lock by value", "self-assignment"} {
		if !strings.Contains(plain, finding) {
			t.Errorf("vet did not find %q in\n%s", finding, plain)
		}
	}

	reg := registry.New(registry.Options{})
	Options{Registry: reg}.Instrument(vet.Suite...)
	if timed, _ := analyze(); timed != plain {
		t.Errorf("timed:\n%s\nplain:\n%s", timed, plain)
	}
	got := map[string]int64{}
	for _, r := range reg.Snapshot().Rows {
		got[r.Name] = r.Count
	}
	if !maps.Equal(got, want) {
		t.Errorf("got runs %v, want the driver's %v", got, want)
	}
}
