package oracle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/passtime/passtime/bench/oracle/internal/program"
)

const (
	// atOnce is how many programs that only sleep may run together.
	atOnce = 16
	// mostRuns bounds the tries for runs that agree.
	mostRuns = 6
)

// A recorder runs programs.
type recorder struct {
	interpreter string
	machine     *semaphore.Weighted
}

// newRecorder builds the interpreter, with a copy of its joins for each site.
func newRecorder(tb testing.TB) *recorder {
	dir := tb.TempDir()
	source, err := os.ReadFile("interpreter/joins.go")
	must(tb, err)
	copies := map[string]string{}
	for site := 1; site < program.Sites; site++ {
		name := fmt.Sprintf("joins%d.go", site)
		renamed := bytes.ReplaceAll(source, []byte("site0"), fmt.Appendf(nil, "site%d", site))
		must(tb, os.WriteFile(filepath.Join(dir, name), renamed, 0o666))
		copies[filepath.Join("interpreter", name)] = filepath.Join(dir, name)
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{copies})
	must(tb, err)
	overlayFile := filepath.Join(dir, "overlay.json")
	must(tb, os.WriteFile(overlayFile, overlay, 0o666))
	r := &recorder{interpreter: filepath.Join(dir, "interpreter.exe"), machine: semaphore.NewWeighted(atOnce)}
	if out, err := exec.Command("go", "build", "-overlay", overlayFile, "-o", r.interpreter, "./interpreter").CombinedOutput(); err != nil {
		tb.Fatalf("building the interpreter: %v\n%s", err, out)
	}
	return r
}

// errBusy is the error for a program that did not have the cores to itself. Runs on a steadily busy machine agree, and are wrong.
var errBusy = errors.New("the machine is busy")

// run runs a program until it is undisturbed. It keeps the schedule in a file, unless that is "".
func (r *recorder) run(p *program.Program, schedule string, args ...string) (elapsed time.Duration, err error) {
	for range mostRuns {
		if elapsed, err = r.runOnce(p, schedule, args...); !errors.Is(err, errBusy) {
			break
		}
	}
	return elapsed, err
}

func (r *recorder) runOnce(p *program.Program, schedule string, args ...string) (time.Duration, error) {
	description, err := json.Marshal(p)
	if err != nil {
		return 0, err
	}
	share := int64(1)
	if p.Computes() {
		share = atOnce
	}
	if err := r.machine.Acquire(context.Background(), share); err != nil {
		return 0, err
	}
	defer r.machine.Release(share)

	var stderr bytes.Buffer
	cmd := exec.Command(r.interpreter, args...)
	cmd.Stdin = bytes.NewReader(description)
	cmd.Stderr = &stderr
	cmd.Env = append(os.Environ(), "GOMAXPROCS=2", "PASSTIME=")
	if schedule != "" {
		cmd.Dir = filepath.Dir(schedule) // so that its path needs no quotes
		cmd.Env = append(cmd.Env, "PASSTIME=-time-schedule="+filepath.Base(schedule))
	}
	out, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("seed %d: %w\n%s", p.Seed, err, &stderr)
	}
	var elapsed, lost time.Duration
	if _, err := fmt.Sscan(string(out), &elapsed, &lost); err != nil {
		return 0, fmt.Errorf("seed %d: the interpreter printed %q", p.Seed, out)
	}
	if 25*lost > elapsed && !*hog {
		return 0, fmt.Errorf("seed %d: %w", p.Seed, errBusy)
	}
	return elapsed, nil
}

// measure runs a program until two runs agree.
func (r *recorder) measure(p *program.Program, halved string) (all runs, err error) {
	for !all.steady() && len(all) < mostRuns {
		elapsed, err := r.run(p, "", "-halve="+halved)
		if err != nil {
			return nil, err
		}
		all = append(all, elapsed)
	}
	return all, nil
}

// trace keeps the schedule of a run that is typical of the program, if it gets one.
func (r *recorder) trace(rec *recording, file string, args ...string) (elapsed time.Duration, err error) {
	for range mostRuns {
		elapsed, err = r.run(rec.Program, file, args...)
		if err != nil || rec.typical(elapsed) {
			break
		}
	}
	return elapsed, err
}

// record keeps a program's real savings and its schedules in a folder.
func (r *recorder) record(p *program.Program, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	rec := &recording{Program: p, Halved: map[string]runs{}}
	passes := p.Working()
	halved := make([]runs, len(passes))
	var group errgroup.Group
	for i, pass := range passes {
		group.Go(func() (err error) {
			halved[i], err = r.measure(p, pass)
			return err
		})
	}
	group.Go(func() (err error) {
		if rec.Whole, err = r.measure(p, ""); err != nil {
			return err
		}
		if rec.Traced, err = r.trace(rec, filepath.Join(dir, spansFile)); err != nil {
			return err
		}
		_, err = r.trace(rec, filepath.Join(dir, noSpansFile), "-spans=false")
		return err
	})
	if err := group.Wait(); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	for i, pass := range passes {
		rec.Halved[pass] = halved[i]
	}
	return rec.save(dir)
}

// unlessBusy only prints errBusy, so that one seed does not cost the rest.
func unlessBusy(err error) error {
	if errors.Is(err, errBusy) {
		fmt.Println("left out", err)
		return nil
	}
	return err
}

// traceBesideHog adds the schedule of a run on a busy machine to each recorded program that computes.
func (r *recorder) traceBesideHog(tb testing.TB, seeds []uint64) {
	endless, err := json.Marshal(program.Program{Steps: []program.Step{{Pass: program.Passes[0], Compute: 10 * time.Minute}}})
	must(tb, err)
	other := exec.Command(r.interpreter, "-spans=false")
	other.Stdin = bytes.NewReader(endless)
	other.Env = append(os.Environ(), "GOMAXPROCS=1", "PASSTIME=")
	must(tb, other.Start())
	defer func() {
		must(tb, other.Process.Kill())
		_ = other.Wait() // which says that it was killed
	}()
	for _, seed := range recordedSeeds(tb, *folder) {
		rec, err := load(dirOf(*folder, seed))
		must(tb, err)
		if slices.Contains(seeds, seed) && rec.Program.Computes() {
			_, err := r.runOnce(rec.Program, filepath.Join(dirOf(*folder, seed), busyFile))
			must(tb, err)
		}
	}
}

// BenchmarkRecord records the programs of -seeds in -folder.
func BenchmarkRecord(b *testing.B) {
	seeds := chosenSeeds(b)
	r := newRecorder(b)
	for b.Loop() {
		if *hog {
			r.traceBesideHog(b, seeds)
			continue
		}
		// One that computes would hold up all that sleep, so those go first.
		for _, computes := range []bool{false, true} {
			var group errgroup.Group
			group.SetLimit(atOnce)
			for _, seed := range seeds {
				if p := program.Generate(seed); p.Computes() == computes {
					group.Go(func() error { return unlessBusy(r.record(p, dirOf(*folder, seed))) })
				}
			}
			must(b, group.Wait())
		}
	}
}
