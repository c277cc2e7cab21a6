package oracle

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/bench/oracle/internal/program"
)

var (
	folder   = flag.String("folder", "", "the `folder` of recorded programs")
	seedList = flag.String("seeds", "", "the `seeds`, such as 1-150 or 3,17; for scoring, all in the folder by default")
	hog      = flag.Bool("hog", false, "record or score the schedules of recorded programs that compute, beside a process that hogs a core")
)

const (
	caseFile    = "case.json"
	spansFile   = "spans.trace"
	busyFile    = "busy.trace"
	noSpansFile = "nospans.trace"
)

// A recording is a program, and how long it really took.
type recording struct {
	Program *program.Program
	// Whole has its runs as it is, and Halved those with each pass halved.
	Whole  runs
	Halved map[string]runs
	// Traced is the run whose schedule was kept.
	Traced time.Duration
}

// runs are the elapsed times of one command.
type runs []time.Duration

// agreed returns the mean of the two runs that are closest, and how far apart those are.
func (r runs) agreed() (mean, gap time.Duration) {
	sorted := slices.Sorted(slices.Values(r))
	best := 1
	for i := 2; i < len(sorted); i++ {
		if sorted[i]-sorted[i-1] < sorted[best]-sorted[best-1] {
			best = i
		}
	}
	return (sorted[best] + sorted[best-1]) / 2, sorted[best] - sorted[best-1]
}

// steady reports whether two runs are within half a point. A saving from two such pairs is good to under one.
func (r runs) steady() bool {
	if len(r) < 2 {
		return false
	}
	mean, gap := r.agreed()
	return 200*gap <= mean
}

// points returns a time in hundredths of the program's.
func (r *recording) points(d time.Duration) float64 {
	whole, _ := r.Whole.agreed()
	return 100 * float64(d) / float64(whole)
}

// typical reports whether a run took as long as the program does. If not, it was disturbed, or went another way.
func (r *recording) typical(elapsed time.Duration) bool {
	off := r.points(elapsed) - 100
	return -1.5 < off && off < 1.5
}

// saving returns what halving a pass really saved, in points. That is nothing for a row with no work to halve.
func (r *recording) saving(pass string) float64 {
	if r.Halved[pass] == nil {
		return 0
	}
	halved, _ := r.Halved[pass].agreed()
	return 100 - r.points(halved)
}

// steady reports whether the real savings are known.
func (r *recording) steady() bool {
	for _, halved := range r.Halved {
		if !halved.steady() {
			return false
		}
	}
	return r.Whole.steady() && r.typical(r.Traced)
}

func (r *recording) save(dir string) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, caseFile), data, 0o666)
}

func load(dir string) (*recording, error) {
	data, err := os.ReadFile(filepath.Join(dir, caseFile))
	if err != nil {
		return nil, err
	}
	r := new(recording)
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return r, nil
}

func dirOf(parent string, seed uint64) string {
	return filepath.Join(parent, strconv.FormatUint(seed, 10))
}

func parseSeeds(list string) (seeds []uint64, err error) {
	for part := range strings.SplitSeq(list, ",") {
		from, to, _ := strings.Cut(part, "-")
		first, errFirst := strconv.ParseUint(from, 10, 32)
		last, errLast := strconv.ParseUint(cmp.Or(to, from), 10, 32)
		if errors.Join(errFirst, errLast) != nil || last < first {
			return nil, fmt.Errorf("-seeds has %q, which is no number or range such as 1-150", part)
		}
		for seed := first; seed <= last; seed++ {
			seeds = append(seeds, seed)
		}
	}
	return seeds, nil
}

// needFolder skips a benchmark that was given none, so that -bench=. does not record.
func needFolder(b *testing.B) {
	if *folder == "" {
		b.Skip("needs -folder")
	}
}

func chosenSeeds(b *testing.B) []uint64 {
	needFolder(b)
	seeds, err := parseSeeds(*seedList)
	must(b, err)
	return seeds
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
