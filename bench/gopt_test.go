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

// BenchmarkGopt runs gopt on the standard library with no flag, -time-passes, -time-profile and
// -time-schedule, once each for every iteration, and in rotating order. It reports the CPU time
// that the first two add, and the elapsed time that the last does. The profile's is given with and
// without the work at exit, which is mostly one collection.
func BenchmarkGopt(b *testing.B) {
	gopt := filepath.Join(b.TempDir(), "gopt")
	if out, err := exec.Command("go", "build", "-o", gopt, "../examples/gopt").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	run := func(flags ...string) (cpu, elapsed float64, s *report.Snapshot) {
		cmd, stderr := exec.Command(gopt, append(flags, "-time-format=json", "std")...), new(bytes.Buffer)
		cmd.Stderr = stderr
		start := time.Now()
		err := cmd.Run()
		elapsed = time.Since(start).Seconds()
		if err == nil && len(flags) > 0 {
			s, err = report.ReadJSON(stderr)
		}
		if err != nil {
			b.Fatalf("%v\n%s", err, stderr)
		}
		return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), elapsed, s
	}

	// The timeline's totals count the managers' scopes too, which rows do not.
	_, _, s := run("-time-passes", "-time-trace", "-time-trace-file="+gopt+".json")
	var spans, scopes int64
	for _, r := range s.Rows {
		spans += r.Count
	}
	for _, t := range s.Processes[0].Totals {
		scopes += t.Count
	}

	modes := [][]string{nil, {"-time-passes"}, {"-time-profile"}, {"-time-schedule=" + gopt + ".trace"}}
	var plain, passes, profile, beforeExit, schedule []float64
	for b.Loop() {
		var (
			cpu, elapsed [4]float64
			snapshots    [4]*report.Snapshot
		)
		for i := range cpu {
			mode := (len(plain) + i) % len(cpu)
			cpu[mode], elapsed[mode], snapshots[mode] = run(modes[mode]...)
		}
		schedule = append(schedule, 100*(elapsed[3]/elapsed[0]-1))
		plain, passes, profile = append(plain, cpu[0]), append(passes, 100*(cpu[1]/cpu[0]-1)), append(profile, 100*(cpu[2]/cpu[0]-1))
		// A snapshot's figure leaves out the go command's time too, which is the same in both.
		atExit := cpu[2] - snapshots[2].ProcessCPU.Seconds() - (cpu[1] - snapshots[1].ProcessCPU.Seconds())
		beforeExit = append(beforeExit, 100*((cpu[2]-atExit)/cpu[0]-1))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(spans), "spans")
	b.ReportMetric(float64(scopes-spans), "scopes")
	b.ReportMetric(median(plain), "cpu-seconds")
	b.ReportMetric(median(passes), "%passes")
	b.ReportMetric(median(profile), "%profile")
	b.ReportMetric(median(beforeExit), "%profile-before-exit")
	b.ReportMetric(median(schedule), "%schedule-elapsed")
	b.ReportMetric(slices.Min(beforeExit), "%least")
	b.ReportMetric(slices.Max(beforeExit), "%most")
}
