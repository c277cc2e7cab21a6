package registry_test

import (
	"testing"
	"time"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

type samplerFunc func() *record.Samples

func (f samplerFunc) Sample(record.Extent) *record.Samples { return f() }

func setSampler(r *registry.Registry, sampler record.Sampler) {
	(*record.Registry)(r).SetSampler(sampler)
}

// wholeProcess is a sampler that finds all of the process's CPU time outside any timer.
func wholeProcess(t *testing.T) record.Sampler {
	from := clock.ProcessCPU()
	if from == 0 {
		t.Skip("this system does not tell a process's CPU time")
	}
	return samplerFunc(func() *record.Samples {
		now := clock.ProcessCPU()
		costs := []record.PlacedCost{{Place: record.Place{Outside: snapshot.NoTimer}, Cost: snapshot.Cost{Name: "f", CPU: now - from}}}
		from = now
		return &record.Samples{Sampled: true, Costs: costs, ProcessCPU: now}
	})
}

func useCPU(d time.Duration) {
	for start := clock.ProcessCPU(); clock.ProcessCPU()-start < d; {
	}
}

func cpuOfRows(s *report.Snapshot) (cpu time.Duration) {
	for _, r := range s.Rows {
		cpu += r.User + r.System
	}
	return cpu
}

// PASSTIME starts a profile long before the program's own flags are parsed.
func TestSamplesFromBeforeTheLastEnableAreInTheProcess(t *testing.T) {
	r := registry.New(registry.Options{})
	setSampler(r, wholeProcess(t))
	useCPU(10 * time.Millisecond)
	r.Enable(registry.Options{})
	r.Start("a").End()
	for _, s := range []*report.Snapshot{r.Snapshot(), r.Drain(), r.Drain(), r.Lifetime()} {
		if cpu := cpuOfRows(s); cpu != s.ProcessCPU {
			t.Errorf("the rows have %v, and the process %v", cpu, s.ProcessCPU)
		}
	}
}

func TestLastSamplesAreChargedToNoTimer(t *testing.T) {
	var now time.Duration
	r := registry.New(registry.Options{Clock: func() time.Duration { return now }})
	span := r.Start("main")
	setSampler(r, samplerFunc(func() *record.Samples {
		now += time.Second // as for a collection
		return new(record.Samples)
	}))
	setSampler(r, nil)
	now += time.Millisecond
	span.End()
	if got := r.Snapshot().Rows[0].Self; got != time.Millisecond {
		t.Errorf("main has %v", got)
	}
}

func TestLatePartsOfAPeakLeaveOutPasstimesOwn(t *testing.T) {
	r := registry.New(registry.Options{})
	part := record.PlacedCost{Place: record.Place{Outside: snapshot.NoTimer}, Cost: snapshot.Cost{Peak: 90}}
	readings := []*record.Samples{{PeakHeap: 100}, {PeakHeap: 100, OwnPeak: 10, Peak: []record.PlacedCost{part}}}
	setSampler(r, samplerFunc(func() *record.Samples {
		next := readings[0]
		readings = readings[1:]
		return next
	}))
	r.Snapshot()
	if s := r.Snapshot(); s.PeakHeap != 90 || len(s.Rows) != 1 || s.Rows[0].Peak != 90 {
		t.Errorf("got %+v", s)
	}
}
