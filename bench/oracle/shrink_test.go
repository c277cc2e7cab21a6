package oracle

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkShrink makes each program of -seeds in -folder as small as it can be while a forecast still misses.
func BenchmarkShrink(b *testing.B) {
	seeds := chosenSeeds(b)
	r := newRecorder(b)
	for b.Loop() {
		for _, seed := range seeds {
			shrink(b, r, seed)
		}
	}
}

func shrink(b *testing.B, r *recorder, seed uint64) {
	dir := dirOf(*folder, seed)
	smallest, missed, err := scoreOf(dir)
	must(b, err)
	if missed.worst <= tolerance {
		fmt.Printf("\nseed %d has no wrong forecast\n", seed)
		return
	}
	// A much smaller error would likely be another fault, or noise.
	least := max(tolerance, missed.worst/2)
	for shrunk := true; shrunk; {
		shrunk = false
		for p := range smallest.Program.Smaller() {
			trial := b.TempDir()
			if err := r.record(p, trial); err != nil {
				must(b, unlessBusy(err))
				continue
			}
			rec, s, err := scoreOf(trial)
			must(b, err)
			if s.worst > least {
				smallest = rec
				missed = s
				dir = trial
				shrunk = true
				break
			}
		}
	}
	kept := dirOf(filepath.Join(*folder, "shrunk"), seed)
	must(b, os.RemoveAll(kept))
	must(b, os.CopyFS(kept, os.DirFS(dir)))
	fmt.Printf("\n%s:\n%v", kept, smallest.Program)
	for _, miss := range missed.misses {
		fmt.Println(miss)
	}
}
