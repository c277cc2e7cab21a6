package registry_test

import (
	"fmt"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

func inputsOf(s *report.Snapshot) (list string) {
	for _, in := range s.Inputs {
		list += fmt.Sprintf("%s/%s=%d,%d,%d ", in.Name, in.Detail, in.Max/ms, in.CPU/ms, in.Size)
	}
	return list
}

func TestInputsAreDistinctAndMerge(t *testing.T) {
	r := newRig(registry.Options{Limits: registry.Limits{Inputs: 3}})
	var drains []*report.Snapshot
	for i := range 1000 {
		d, detail := time.Duration(i*7%100)*ms, strconv.Itoa(i*7%100)
		if i%10 == 0 {
			d, detail = time.Duration(1000+i)*ms, "hot"
		}
		elsewhere(func() {
			defer r.Start("a").Detail(detail).Size(i).End()
			r.Advance(d)
		})
		if i%33 == 0 {
			drains = append(drains, r.Drain())
		}
	}
	merged, lifetime := report.Merge(append(drains, r.Drain())...), r.Lifetime()
	if got, want := inputsOf(merged), "a/hot=1990,0,990 a/99=99,0,957 a/98=98,0,914 "; got != want || inputsOf(lifetime) != want {
		t.Errorf("merged %s, lifetime %s, want %s", got, inputsOf(lifetime), want)
	}
	if !reflect.DeepEqual(merged.Distributions, lifetime.Distributions) {
		t.Errorf("merged %+v\nlifetime %+v", merged.Distributions, lifetime.Distributions)
	}
}

func TestAttachedWorkKeepsItsInput(t *testing.T) {
	r := newRig(registry.Options{})
	span := r.Start("file").Detail("a.go")
	work := func(name string) {
		elsewhere(func() {
			defer span.Attach().End()
			r.run(name, 1*ms)
		})
	}
	work("first")
	span.Detail("b.go")
	work("second")
	span.End()
	work("third")
	if got, want := inputsOf(r.Snapshot()), "file/b.go=2,0,0 first/a.go=1,0,0 second/b.go=1,0,0 third/b.go=1,0,0 "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPercentilesAndGrowth(t *testing.T) {
	r := newRig(registry.Options{})
	for n := 1; n <= 1000; n++ {
		for name, d := range map[string]int{"linear": 1000 * n, "quadratic": 50*n*n + 2000} {
			span := r.Start(name).Size(n)
			r.Advance(time.Duration(d))
			span.End()
		}
	}
	all := r.Snapshot().Distributions
	near := func(got, want, tolerance float64) bool { return got > want-tolerance && got < want+tolerance }
	if d := all[0]; !near(float64(d.P50), 500e3, 35e3) || !near(float64(d.P90), 900e3, 63e3) || !near(float64(d.P99), 990e3, 69e3) ||
		!near(d.Growth, 1, 0.03) {
		t.Errorf("got %+v", d)
	}
	if d := all[1]; !near(d.Growth, 2, 0.03) {
		t.Errorf("got %+v", d)
	}
}

func TestProcessCPUIsHandedOverOnce(t *testing.T) {
	if clock.ProcessCPU() == 0 {
		t.Skip("this system does not tell")
	}
	before := clock.ProcessCPU()
	r := registry.New(registry.Options{})
	var drains []*report.Snapshot
	for range 3 {
		for start := clock.ProcessCPU(); clock.ProcessCPU()-start < 2*ms; {
			r.Start("a").End()
		}
		drains = append(drains, r.Drain())
	}
	merged, lifetime := report.Merge(drains...).ProcessCPU, r.Lifetime().ProcessCPU
	if merged < 6*ms || merged > lifetime || lifetime > clock.ProcessCPU()-before || newRig(registry.Options{}).Snapshot().ProcessCPU != 0 {
		t.Errorf("merged %v, lifetime %v", merged, lifetime)
	}
	// What is left after a group has gone would seem to be time outside any span.
	r.Start("a").End()
	if group, rest := r.Drain("pass"), r.Drain(); group.ProcessCPU+rest.ProcessCPU != 0 || r.Snapshot().ProcessCPU == 0 {
		t.Errorf("the group has %v, and the rest %v", group.ProcessCPU, rest.ProcessCPU)
	}
}
