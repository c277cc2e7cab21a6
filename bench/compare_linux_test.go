package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	compareUnchanged = flag.Int("unchanged", 40, "how often BenchmarkCompare compares the tool with itself")
	compareSlowed    = flag.Int("slowed", 20, "how often BenchmarkCompare compares the tool with one that is 15% slower")
	compareInput     = flag.Duration("input", 150*time.Millisecond, "BenchmarkCompare makes an input on which the tool takes this long")
	compareBudget    = flag.Duration("budget", 2*time.Minute, "the -budget of each comparison in BenchmarkCompare")
)

const (
	gofumpt = "mvdan.cc/gofumpt@v0.12.0"
	// slowFile is added to gofumpt's package format. It spends a number of steps on each byte of a file.
	slowFile = `package format

import "go/ast"

var sink uint64

//go:noinline
func needlessWork(file *ast.File) {
	x := uint64(1)
	for range int(float64(file.FileEnd-file.FileStart) * %f) {
		x ^= x<<13 + x>>7
	}
	if x == 0 {
		sink = x
	}
}
`
	slowFunction = "format.needlessWork"
)

// A compareRig has passtime, a copy of gofumpt's source, and the input, all in one folder.
type compareRig struct {
	*testing.B
	dir string
}

func (r compareRig) path(name string) string { return filepath.Join(r.dir, name) }

func (r compareRig) output(dir string, command ...string) []byte {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	must(r.B, err)
	return out
}

// build makes gofumpt, with so many needless steps for each byte unless that is 0.
func (r compareRig) build(name string, steps float64) string {
	args := []string{r.path("passtime"), "build", "-o", r.path(name)}
	if steps > 0 {
		original := r.path("source/format/format.go")
		source, err := os.ReadFile(original)
		must(r.B, err)
		changed := strings.Replace(string(source), "\tsimplify(file)\n", "\tsimplify(file)\n\tneedlessWork(file)\n", 1)
		overlay, err := json.Marshal(map[string]map[string]string{
			"Replace": {original: r.path("format.go"), r.path("source/format/slow.go"): r.path("slow.go")},
		})
		must(r.B, err)
		files := map[string]string{"format.go": changed, "slow.go": fmt.Sprintf(slowFile, steps), "overlay": string(overlay)}
		for file, text := range files {
			must(r.B, os.WriteFile(r.path(file), []byte(text), 0o666))
		}
		args = append(args, "-overlay="+r.path("overlay"))
	}
	r.output(r.path("source"), args...)
	return r.path(name)
}

// A comparison is the part of passtime compare's JSON that is scored.
type comparison struct {
	Answer string
	Gate   struct{ Outcome string }
	Cause  struct{ Function string }
	Old    struct{ Runs int }
	Whole  []struct{ Old, New struct{ Cost float64 } }
}

func (r compareRig) compare(before, after string, flags ...string) (c comparison) {
	cmd := exec.Command(r.path("passtime"), slices.Concat([]string{"compare", "-format=json"}, flags)...)
	cmd.Args = append(cmd.Args, "'"+before+"' -l input", "'"+after+"' -l input")
	cmd.Dir = r.dir
	out, err := cmd.Output() // its status is in the JSON
	if json.Unmarshal(out, &c) != nil {
		r.Fatalf("%v\n%s", err, out)
	}
	return c
}

// growInput adds files of the standard library, as often as it takes, until the tool takes long enough on them.
func (r compareRig) growInput(tool string) {
	goroot := strings.TrimSpace(string(r.output("", "go", "env", "GOROOT")))
	files, err := filepath.Glob(filepath.Join(goroot, "src", "go", "types", "*.go"))
	must(r.B, err)
	must(r.B, os.Mkdir(r.path("input"), 0o777))
	for have, want := 0, 20; have < want; {
		for ; have < want; have++ {
			source, err := os.ReadFile(files[have%len(files)])
			must(r.B, err)
			must(r.B, os.WriteFile(r.path(fmt.Sprintf("input/%d.go", have)), source, 0o666))
		}
		if ratio := float64(*compareInput) / r.compare(tool, tool, "-n=1").Whole[0].Old.Cost; ratio > 1.1 {
			want = int(math.Ceil(ratio * float64(have)))
		}
	}
}

// BenchmarkCompare scores passtime compare -fail-over=5% on gofumpt, which has no spans: how often
// it passes the tool against itself, and how often it catches a slowdown of 15% and names its function.
func BenchmarkCompare(b *testing.B) {
	r := compareRig{b, b.TempDir()}
	var module struct{ Dir string }
	must(b, json.Unmarshal(r.output(r.dir, "go", "mod", "download", "-json", gofumpt), &module))
	must(b, os.CopyFS(r.path("source"), os.DirFS(module.Dir))) // an overlay cannot change the module cache
	r.output("", "go", "build", "-o", r.path("passtime"), "../cmd/passtime")
	plain := r.build("plain", 0)
	r.growInput(plain)

	// A large slowdown is measured well, and is in proportion to the steps.
	const trialSteps = 400
	trial := r.compare(plain, r.build("slow", trialSteps), "-n=6").Whole[0]
	slow := r.build("slow", trialSteps*0.15/(trial.New.Cost/trial.Old.Cost-1))

	score := func(name, tool string, trials int, isRight func(comparison) bool) {
		var right, pairs int
		var slowdowns, seconds []float64
		for range trials {
			start := time.Now()
			c := r.compare(plain, tool, "-fail-over=5%", "-budget="+compareBudget.String())
			seconds = append(seconds, time.Since(start).Seconds())
			slowdowns = append(slowdowns, 100*(c.Whole[0].New.Cost/c.Whole[0].Old.Cost-1))
			pairs += c.Old.Runs
			if isRight(c) {
				right++
			} else {
				b.Logf("%s, %s: %s", name, c.Gate.Outcome, c.Answer)
			}
		}
		if trials > 0 {
			b.ReportMetric(float64(right), name+"-right")
			b.ReportMetric(median(slowdowns), name+"-%slower")
			b.ReportMetric(float64(pairs)/float64(trials), name+"-pairs")
			b.ReportMetric(median(seconds), name+"-s/answer")
		}
	}
	score("unchanged", plain, *compareUnchanged, func(c comparison) bool { return c.Gate.Outcome == "passed" })
	score("slowed", slow, *compareSlowed, func(c comparison) bool {
		return c.Gate.Outcome == "failed" && strings.HasSuffix(c.Cause.Function, slowFunction)
	})
	b.ReportMetric(trial.Old.Cost/1e9, "s/run")
	b.ReportMetric(0, "ns/op")
}
