package bench

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/passtime/passtime/report"
)

// BenchmarkGopt runs gopt on the standard library with and without -time-passes,
// once each for every iteration, and in alternating order.
func BenchmarkGopt(b *testing.B) {
	gopt := filepath.Join(b.TempDir(), "gopt")
	if out, err := exec.Command("go", "build", "-o", gopt, "../examples/gopt").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	run := func(flags ...string) (elapsed, cpu float64, stderr *bytes.Buffer) {
		cmd, stderr := exec.Command(gopt, append(flags, "std")...), new(bytes.Buffer)
		cmd.Stderr = stderr
		start := time.Now()
		if err := cmd.Run(); err != nil {
			b.Fatalf("%v\n%s", err, stderr)
		}
		return time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), stderr
	}

	// The timeline's totals count the managers' scopes too, which rows do not.
	_, cpu, out := run("-time-passes", "-time-format=json", "-time-trace", "-time-trace-file="+gopt+".json")
	s, err := report.ReadJSON(out)
	if err != nil {
		b.Fatal(err)
	}
	var spans, scopes int64
	for _, r := range s.Rows {
		spans += r.Count
	}
	for _, t := range s.Processes[0].Totals {
		scopes += t.Count
	}

	var added []float64
	for b.Loop() {
		var elapsed [2]float64
		for _, on := range []int{len(added) % 2, 1 - len(added)%2} {
			elapsed[on], cpu, _ = run([]string{"-time-passes=false", "-time-passes"}[on])
		}
		added = append(added, 100*(elapsed[1]/elapsed[0]-1))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(spans), "spans")
	b.ReportMetric(float64(scopes-spans), "scopes")
	b.ReportMetric(cpu, "cpu-seconds")
	b.ReportMetric(median(added), "%added-median")
	b.ReportMetric(slices.Min(added), "%added-min")
	b.ReportMetric(slices.Max(added), "%added-max")
}
