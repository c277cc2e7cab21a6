package legacy_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/legacy"
	"github.com/passtime/passtime/registry"
)

type pass struct {
	name, argument string
	manager        bool
}

func (p *pass) Name() string     { return p.name }
func (p *pass) Argument() string { return p.argument }
func (p *pass) IsManager() bool  { return p.manager }

// A holder is comparable or not, according to what it holds.
type holder[T any] struct{ value T }

func (holder[T]) Name() string { return "holder" }

func wantRows(t *testing.T, r *registry.Registry, want ...string) {
	t.Helper()
	var got []string
	for _, row := range r.Snapshot().Rows {
		got = append(got, fmt.Sprintf("%s/%s/%d %q ×%d", row.Group, row.Name, row.Instance, row.Label, row.Count))
	}
	if !slices.Equal(got, want) {
		t.Errorf("rows:\n got %q\nwant %q", got, want)
	}
}

func TestOneRowForEachInstance(t *testing.T) {
	r := registry.New(registry.Options{PerRun: true})
	passes := []legacy.Pass{&pass{name: "Hoist", argument: "licm"}, &pass{name: "Hoist", argument: "licm"}, &pass{name: "Bare"},
		&pass{manager: true}, nil, (*pass)(nil)}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for _, p := range passes {
				legacy.New(r).Timer(p).Start().End()
			}
		})
	}
	wg.Wait()
	wantRows(t, r, `legacy/Bare/1 "Bare" ×8`, `legacy/licm/1 "Hoist" ×8`, `legacy/licm/2 "Hoist #2" ×8`)
	r.Disable()
	if legacy.New(r).Timer(passes[0]) != nil || legacy.Timer(passes[0]) != nil {
		t.Error("a timer while timing is off")
	}
}

func TestReleaseKeepsTheTimeAndStartsANewInstance(t *testing.T) {
	for name, p := range map[string]legacy.Pass{
		"pointer": &holder[int]{}, "value": holder[int]{}, "zero size": &holder[struct{}]{},
		"slice": holder[[]int]{}, "hidden slice": holder[any]{[]int{}}, "NaN": holder[float64]{math.NaN()},
	} {
		t.Run(name, func(t *testing.T) {
			r := registry.New(registry.Options{})
			timers := legacy.New(r)
			timers.Timer(p).Start().End()
			timers.Timer(p).Start().End()
			timers.Release(p)
			timers.Release(nil)
			timers.Timer(p).Start().End()
			wantRows(t, r, `legacy/holder/1 "holder" ×2`, `legacy/holder/2 "holder #2" ×1`)
		})
	}
}

func TestAPassThatChangesIsStillOneInstance(t *testing.T) {
	r, p := registry.New(registry.Options{}), &holder[int]{}
	for p.value = range 100 {
		legacy.New(r).Timer(p).Start().End()
	}
	wantRows(t, r, `legacy/holder/1 "holder" ×100`)
}

func TestInstancesPastTheLimit(t *testing.T) {
	r := registry.New(registry.Options{Limits: registry.Limits{Names: 1}})
	for range 3 {
		legacy.New(r).Timer(&pass{name: "P"}).Start().End()
	}
	wantRows(t, r, `legacy/(other)/0 "(other)" ×2`, `legacy/P/1 "P" ×1`)
}

func TestReportAndResetLeavesOtherGroups(t *testing.T) {
	var (
		clock      faketime.Clock
		configured strings.Builder
	)
	r := registry.New(registry.Options{Clock: clock.Now, Output: &configured})
	timers := legacy.New(r)
	outer := timers.Timer(&pass{name: "Old"}).Start()
	clock.Advance(time.Second)
	inner := r.Start("New")
	clock.Advance(3 * time.Second)
	inner.End()
	outer.End()
	for range 2 {
		if err := timers.ReportAndReset(nil); err != nil {
			t.Fatal(err)
		}
	}
	if got := configured.String(); strings.Count(got, "1.0000 (100.0%)  Old\n") != 1 || strings.Contains(got, "New") {
		t.Error(got)
	}
	wantRows(t, r, `pass/New/0 "New" ×1`)
}

func TestNoAllocations(t *testing.T) {
	timers, p := legacy.New(registry.New(registry.Options{})), &pass{name: "P"}
	if n := testing.AllocsPerRun(200, func() { timers.Timer(p).Start().End() }); n != 0 && goroutine.Quick() {
		t.Errorf("%v allocations", n)
	}
}

func Example() {
	r := registry.New(registry.Options{})
	timers := legacy.New(r)
	for _, p := range []legacy.Pass{&pass{name: "Simplify"}, &pass{name: "Simplify"}} {
		span := timers.Timer(p).Start()
		// Run the pass here.
		span.End()
	}
	for _, row := range r.Snapshot().Rows {
		fmt.Println(row.Label)
	}
	// Output:
	// Simplify
	// Simplify #2
}
