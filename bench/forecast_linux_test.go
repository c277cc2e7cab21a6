package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/exp/trace"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/suite/vet"
	"golang.org/x/tools/go/packages"

	"github.com/passtime/passtime/contrib/analyzers"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/registry"
)

// A subject runs a program once with its schedule in a file. The pass that is named takes half as long.
type subject func(halved, file string)

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (run subject) schedule(b *testing.B, halved string) (s *schedule.Schedule) {
	file := filepath.Join(b.TempDir(), "run.trace")
	run(halved, file)
	read.Read([]read.File{{Path: file}}, read.Options{}, func(r *read.Result) {
		must(b, r.Err)
		s = r.Parts[0].Schedule
	})
	must(b, os.Remove(file))
	return s
}

// inProcess is the subject for a program that is a function.
func inProcess(b *testing.B, r *registry.Registry, program func(halved string)) subject {
	return func(halved, file string) {
		var probes config.Probes
		runtime.GC()
		must(b, probes.Update((*record.Registry)(r), &config.Values{Schedule: output.NewPath(file)}))
		program(halved)
		must(b, probes.Sync(io.Discard))
		must(b, probes.Update((*record.Registry)(r), new(config.Values)))
	}
}

// compareSavings reports the forecast and the real saving, in points of elapsed time, of at most n passes.
// Each iteration runs the program once as it is, and once with each of them halved.
func compareSavings(b *testing.B, run subject, n int, isPass func(schedule.Name) bool) {
	var passes []string
	for _, r := range run.schedule(b, "").Rows {
		if isPass(r.Name) && len(passes) < n {
			passes = append(passes, r.Name.Name)
		}
	}
	forecasts, elapsed := map[string][]float64{}, map[string][]float64{}
	for b.Loop() {
		for _, halved := range append([]string{""}, passes...) {
			s := run.schedule(b, halved)
			elapsed[halved] = append(elapsed[halved], s.Elapsed.Seconds())
			for _, r := range s.Rows {
				if halved == "" && r.Saving != nil {
					forecasts[r.Name.Name] = append(forecasts[r.Name.Name], 100*float64(*r.Saving)/float64(s.Elapsed))
				}
			}
		}
	}
	var worst float64
	for _, pass := range passes {
		if len(forecasts[pass]) == 0 {
			b.Fatal("every forecast was withheld")
		}
		var savings []float64 // each against the run of its own iteration, as the machine's speed drifts
		for i, halved := range elapsed[pass] {
			savings = append(savings, 100*(1-halved/elapsed[""][i]))
		}
		forecast, actual := median(forecasts[pass]), median(savings)
		b.Logf("%-12s forecast %5.1f, real %5.1f", pass, forecast, actual)
		worst = max(worst, math.Abs(forecast-actual))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(worst, "worst-points")
}

// compareCores reports how much longer one core takes than two: really, and by the trace of each.
func compareCores(b *testing.B, run subject) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var elapsed, ratios [2][]float64
	for b.Loop() {
		for i := range 2 {
			runtime.GOMAXPROCS(i + 1)
			s := run.schedule(b, "")
			elapsed[i] = append(elapsed[i], s.Elapsed.Seconds())
			if s.On(2) > 0 {
				ratios[i] = append(ratios[i], float64(s.On(1))/float64(s.On(2)))
			}
		}
	}
	if len(ratios[0]) == 0 || len(ratios[1]) == 0 {
		b.Fatal("every forecast was withheld")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(elapsed[0])/median(elapsed[1]), "real")
	b.ReportMetric(median(ratios[0]), "from-one")
	b.ReportMetric(median(ratios[1]), "from-two")
}

// BenchmarkForecast sets the forecasts for made-up programs beside what really happens.
func BenchmarkForecast(b *testing.B) {
	for _, p := range madeUp {
		r := registry.New(registry.Options{})
		run := inProcess(b, r, func(halved string) { p.run(passes{r, halved}) })
		b.Run(p.name+"/savings", func(b *testing.B) {
			compareSavings(b, run, 8, func(n schedule.Name) bool { return !strings.ContainsAny(n.Name, ".(") })
		})
		b.Run(p.name+"/cores", func(b *testing.B) { compareCores(b, run) })
	}
}

// BenchmarkForecastVet does so for the driver of go/analysis, with go vet's analyzers on the standard
// library. No real pass can be halved, so each runs twice unless it is the one.
func BenchmarkForecastVet(b *testing.B) {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax}, "net/...", "go/...", "crypto/...")
	must(b, err)
	r, once := registry.New(registry.Options{}), ""
	copies := map[*analysis.Analyzer]func(*analysis.Pass) (any, error){}
	var double func([]*analysis.Analyzer)
	double = func(list []*analysis.Analyzer) {
		for _, a := range list {
			if copies[a] != nil {
				continue
			}
			copies[a] = a.Run
			a.Run = func(pass *analysis.Pass) (any, error) {
				if a.Name != once {
					_, _ = copies[a](pass) // the second run gives the same
				}
				return copies[a](pass)
			}
			double(a.Requires)
		}
	}
	double(vet.Suite)
	defer func() {
		for a, run := range copies {
			a.Run = run
		}
	}()
	analyzers.Options{Registry: r, Concurrency: -1}.Instrument(vet.Suite...)
	run := inProcess(b, r, func(halved string) {
		once = halved
		_, err := checker.Analyze(vet.Suite, pkgs, nil)
		must(b, err)
	})
	b.Run("savings", func(b *testing.B) { compareSavings(b, run, 4, func(n schedule.Name) bool { return n.Group != "" }) })
	b.Run("cores", func(b *testing.B) { compareCores(b, run) })
}

// BenchmarkForecastGopt does so for gopt on net/http. It is built so that each run of a stage, unless
// that is the one, stays busy for as long again.
func BenchmarkForecastGopt(b *testing.B) {
	const end = "\t\tdefer span.End()\n\t\tif err := work(p)"
	dir := b.TempDir()
	load, err := filepath.Abs("../examples/gopt/load.go")
	must(b, err)
	source, err := os.ReadFile(load)
	must(b, err)
	if !strings.Contains(string(source), end) {
		b.Fatal("load.go has changed")
	}
	source = []byte(strings.Replace(string(source), end, "defer span.End()\ndefer again(name)()\nif err := work(p)", 1))
	overlay, err := json.Marshal(map[string]map[string]string{
		"Replace": {load: dir + "/load.go", filepath.Dir(load) + "/again.go": dir + "/again.go"},
	})
	must(b, err)
	for name, content := range map[string]string{"load.go": string(source), "overlay.json": string(overlay), "again.go": again} {
		must(b, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	command := func(env string, args ...string) {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Env = append(os.Environ(), env)
		out, err := cmd.CombinedOutput()
		if err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
	}
	command("", "go", "build", "-overlay="+dir+"/overlay.json", "-o", dir+"/gopt", "../examples/gopt")
	run := func(halved, file string) { command("HALVED="+halved, dir+"/gopt", "-time-schedule="+file, "net/http") }
	compareSavings(b, run, 3, func(n schedule.Name) bool { return strings.Contains("parse typecheck build-ssa", n.Name) })
}

const again = `package main

import ("os"; "time")

func again(stage string) func() {
	start := time.Now()
	return func() {
		for end := time.Now().Add(time.Since(start)); stage != os.Getenv("HALVED") && time.Now().Before(end); {
		}
	}
}
`

// BenchmarkLargeSchedule reads traces of about 10 and 100 MB with 200 passes, in a process of their own. It
// reports the time against that of only decoding the events, and the peak resident memory.
func BenchmarkLargeSchedule(b *testing.B) {
	dir := b.TempDir()
	out, err := exec.Command("go", "build", "-o", dir+"/passtime", "../cmd/passtime").CombinedOutput()
	if err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for _, tasks := range []int{155_000, 1_550_000} {
		r, file := registry.New(registry.Options{}), filepath.Join(dir, "large.trace")
		inProcess(b, r, func(string) { manyPasses(r, tasks) })("", file)
		info, err := os.Stat(file)
		must(b, err)
		b.Run(fmt.Sprint(tasks), func(b *testing.B) {
			var ratios, seconds []float64
			var peak int64
			for b.Loop() {
				start := time.Now()
				must(b, decodeEvents(file))
				decoding := time.Since(start)
				cmd := exec.Command(dir+"/passtime", "report", file)
				must(b, cmd.Run())
				own := time.Since(start) - decoding
				ratios, seconds = append(ratios, float64(own)/float64(decoding)), append(seconds, own.Seconds())
				peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(info.Size())/1e6, "MB")
			b.ReportMetric(median(seconds), "seconds")
			b.ReportMetric(median(ratios), "x-decoding")
			b.ReportMetric(float64(peak)/1024, "peak-MiB")
		})
	}
}

func decodeEvents(file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // nothing was written
	r, err := trace.NewReader(f)
	for err == nil {
		_, err = r.ReadEvent()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
