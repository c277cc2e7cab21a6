package oracle

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/passtime/passtime/bench/oracle/internal/program"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/read/gotrace"
)

// functionTolerance is how many points the saving of a function may be off.
const functionTolerance = 3

// judgeFunctions sets the savings of the passes' functions, in a run without spans, beside what really happened.
func judgeFunctions(r *recording, got *schedule.Schedule) (s score) {
	for _, pass := range r.Program.Working() {
		// A function that is not listed has too little time to matter, unless none is.
		var saving *time.Duration
		if i := slices.IndexFunc(got.Functions, func(f schedule.Function) bool { return f.Name == "main."+pass }); i >= 0 {
			saving = got.Functions[i].Saving
		} else if len(got.Functions) > 0 {
			saving = new(time.Duration)
		}
		s.forecasts.all++
		miss := fmt.Sprintf("seed %d (%s): %s saves %.1f", r.Program.Seed, r.Program.Way, pass, r.saving(pass))
		if saving == nil {
			s.forecasts.withheld++
			s.misses = append(s.misses, miss+", unknown")
			continue
		}
		off := math.Abs(r.points(*saving) - r.saving(pass))
		s.worst = max(s.worst, off)
		if off <= functionTolerance {
			s.forecasts.right++
		} else {
			s.misses = append(s.misses, fmt.Sprintf("%s, forecast %.1f", miss, r.points(*saving)))
		}
	}
	return s
}

// BenchmarkFunctions reports how true the savings of functions are for the programs in -folder, run without their spans.
// It leaves out those whose dependencies are hidden.
func BenchmarkFunctions(b *testing.B) {
	needFolder(b)
	seeds := recordedSeeds(b, *folder)
	if *seedList != "" {
		chosen := chosenSeeds(b)
		seeds = slices.DeleteFunc(seeds, func(seed uint64) bool { return !slices.Contains(chosen, seed) })
	}
	var all, computing score
	for _, seed := range seeds {
		dir := filepath.Join(*folder, strconv.FormatUint(seed, 10))
		r, err := load(dir)
		must(b, err)
		if !r.steady() || slices.Contains(program.Hidden, r.Program.Way) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, noSpansFile))
		must(b, err)
		if !gotrace.Is(data) {
			b.Fatalf("%s: %s is no execution trace", dir, noSpansFile)
		}
		t, err := gotrace.Read(bytes.NewReader(data), data, gotrace.Options{})
		must(b, err)
		s := judgeFunctions(r, t.Schedule)
		all.add(s)
		if r.Program.Computes() {
			computing.add(s)
		}
	}
	if all.forecasts.all == 0 {
		b.Fatalf("%s has no such program", *folder)
	}
	for i := 0; *listMisses && i < len(all.misses); i++ {
		fmt.Println(all.misses[i])
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(all.forecasts.all), "savings")
	b.ReportMetric(all.forecasts.percent(all.forecasts.right), "%right")
	b.ReportMetric(computing.forecasts.percent(computing.forecasts.right), "%right-computing")
	b.ReportMetric(all.forecasts.percent(all.forecasts.withheld), "%unknown")
	b.ReportMetric(all.worst, "worst-points")
}
