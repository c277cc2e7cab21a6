package bench

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/passtime/passtime/registry"
)

const loopVariable = "PASSTIME_BENCH_LOOP"

// TestMain runs just one loop, if this is the process whose instructions are counted.
func TestMain(m *testing.M) {
	var (
		want string
		n    int
	)
	if _, err := fmt.Sscan(os.Getenv(loopVariable), &want, &n); err != nil {
		os.Exit(m.Run())
	}
	spanCases(func(name string, opts registry.Options, setUp func(*registry.Registry) func(int)) {
		if name == want {
			setUp(registry.New(opts))(n)
		}
	})
}

var collectedRE = regexp.MustCompile(`Collected : (\d+)`)

// BenchmarkInstructions counts what BenchmarkSpan times, the calling loop included, as
// the difference between a long loop and a short one. Unlike a time, that repeats.
func BenchmarkInstructions(b *testing.B) {
	if _, err := exec.LookPath("valgrind"); err != nil {
		b.Skip(err)
	}
	count := func(b *testing.B, name string, n int) float64 {
		cmd := exec.Command("valgrind", "--tool=callgrind", "--callgrind-out-file="+os.DevNull, os.Args[0])
		cmd.Env = append(os.Environ(), "GOGC=off", "GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1",
			fmt.Sprintf("%s=%s %d", loopVariable, name, n))
		out, err := cmd.CombinedOutput()
		m := collectedRE.FindSubmatch(out)
		if err != nil || m == nil {
			b.Fatalf("%v\n%s", err, out)
		}
		total, _ := strconv.ParseFloat(string(m[1]), 64) // it is all digits
		return total
	}
	spanCases(func(name string, _ registry.Options, _ func(*registry.Registry) func(int)) {
		b.Run(name, func(b *testing.B) {
			const n = 200_000
			for b.Loop() {
				b.ReportMetric((count(b, name, n+batch)-count(b, name, batch))/n, "instructions")
			}
			b.ReportMetric(0, "ns/op")
		})
	})
}
