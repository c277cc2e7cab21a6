package bench

import (
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/contrib/debughttp"
	"github.com/passtime/passtime/internal/render/format"
	"github.com/passtime/passtime/registry"
)

var (
	studied   = flag.String("study", "gopt net/http", "the `command` that BenchmarkStudy runs")
	studiedIn = flag.String("in", "", "the `folder` that it runs in")
)

// install puts passtime and gopt on the path.
func install(b *testing.B) {
	bin := b.TempDir()
	execute(b, "go", "build", "-o", bin, "../cmd/passtime", "../examples/gopt")
	b.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// execute returns a command's elapsed time in seconds, and its peak resident memory in MB.
func execute(b *testing.B, command ...string) (seconds, resident float64) {
	cmd := exec.Command(command[0], command[1:]...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return time.Since(start).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

// BenchmarkStudy runs a command alone and under passtime run, in alternating order. Then it reads
// what was recorded with passtime report, and the trace with go tool trace.
func BenchmarkStudy(b *testing.B) {
	install(b)
	if *studiedIn != "" {
		b.Chdir(*studiedIn)
	}
	command := strings.Fields(*studied)
	execute(b, command...)
	figures := map[string][]float64{}
	add := func(unit string, v float64) { figures[unit] = append(figures[unit], v) }
	for round := 0; b.Loop(); round++ {
		keep := filepath.Join(b.TempDir(), "runs")
		sides := [2][]string{command, append([]string{"passtime", "run", "-keep=" + keep, "--"}, command...)}
		var elapsed [2]float64
		for i := range sides {
			side := (round + i) % len(sides)
			elapsed[side], _ = execute(b, sides[side]...)
		}
		add("alone-s", elapsed[0])
		add("x-alone", elapsed[1]/elapsed[0])

		traces, _ := filepath.Glob(filepath.Join(keep, "*", "*.trace"))
		if len(traces) != 1 {
			b.Fatalf("the command wrote %d traces", len(traces))
		}
		info, err := os.Stat(traces[0])
		must(b, err)
		add("trace-MB", float64(info.Size())/1e6)
		seconds, resident := execute(b, "passtime", "report", "-format=summary", keep)
		add("report-s", seconds)
		add("report-MB", resident)
		seconds, resident = execute(b, "go", "tool", "trace", "-pprof=sched", traces[0])
		add("go-tool-trace-s", seconds)
		add("go-tool-trace-MB", resident)
	}
	b.ReportMetric(0, "ns/op")
	for unit, values := range figures {
		b.ReportMetric(median(values), unit)
	}
}

// BenchmarkCommands times the other commands, on a small package and on a large one.
func BenchmarkCommands(b *testing.B) {
	install(b)
	for _, packages := range []string{"container/ring", "cmd/go"} {
		run := func(name string, command ...string) {
			b.Run(filepath.Base(packages)+"/"+name, func(b *testing.B) {
				var resident float64
				for b.Loop() {
					_, resident = execute(b, command...)
				}
				b.ReportMetric(resident, "peak-MB")
			})
		}
		keep := filepath.Join(b.TempDir(), "runs")
		execute(b, "passtime", "run", "-n=2", "-keep="+keep, "--", "gopt", packages)
		first, second := filepath.Join(keep, "run-1"), filepath.Join(keep, "run-2")
		timeline := filepath.Join(b.TempDir(), "timeline.json")
		execute(b, "gopt", "-time-trace", "-time-trace-granularity=0", "-time-trace-file="+timeline, packages)
		for _, f := range format.All {
			switch {
			case f.Shows == format.Timeline:
				run("report-"+f.Name, "passtime", "report", "-format="+f.Name, timeline)
			case f.Name != "":
				run("report-"+f.Name, "passtime", "report", "-format="+f.Name, first)
			}
		}
		run("diff", "passtime", "diff", first, second)
		run("vet", "passtime", "vet", "-json", "-test=false", packages)
	}
}

// BenchmarkInProcess times Flush and the live pages, with few timers and with nearly as many as a
// registry takes by default. Each timer has run ten times, on ten inputs.
func BenchmarkInProcess(b *testing.B) {
	for _, timers := range []int{50, 50_000} {
		fill := func(r *registry.Registry) {
			for i := range 10 * timers {
				r.Start("pass" + strconv.Itoa(i%timers)).Detail("function" + strconv.Itoa(i)).End()
			}
		}
		served := registry.New(registry.Options{Trace: true})
		fill(served)
		for _, f := range format.All {
			if f.Page != "" {
				b.Run(fmt.Sprintf("%d/page-%s", timers, f.Page), func(b *testing.B) {
					for b.Loop() {
						response := httptest.NewRecorder()
						debughttp.Handler(served).ServeHTTP(response, httptest.NewRequest("GET", "/"+f.Page, nil))
						if response.Code != 200 {
							b.Fatal(response.Body)
						}
					}
				})
			}
			if f.AtFlush {
				b.Run(fmt.Sprintf("%d/Flush-%s", timers, f.Name), func(b *testing.B) {
					file := filepath.Join(b.TempDir(), "report")
					must(b, passtime.Configure("-time-passes", "-time-format="+f.Name, "-info-output-file="+file))
					b.Cleanup(func() { must(b, passtime.Configure("-time-passes=false")) })
					for b.Loop() {
						b.StopTimer()
						fill(registry.Default())
						b.StartTimer()
						must(b, passtime.Flush())
					}
				})
			}
		}
	}
}
