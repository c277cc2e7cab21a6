package sampler

import (
	"testing"
	"time"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
)

// A fakeProfiler holds some samples back until it stops, as the runtime does.
type fakeProfiler struct {
	arrived, buffered []cpuSample
	stopped           bool
}

func (p *fakeProfiler) ended() <-chan struct{} { return nil }

func (p *fakeProfiler) stop() { p.stopped, p.arrived = true, append(p.arrived, p.buffered...) }

func (p *fakeProfiler) take() (samples []cpuSample) {
	samples, p.arrived = p.arrived, nil
	return samples
}

func TestUnaskedReadingLeavesTheProfilerRunning(t *testing.T) {
	if !goroutine.ReadsLabels() || handsOverAtOnce() || clock.ProcessCPU() == 0 {
		t.Skip("this build has no partial windows")
	}
	const each = time.Microsecond
	p := &fakeProfiler{arrived: []cpuSample{{cpu: each}, {cpu: each}}, buffered: []cpuSample{{cpu: each}}}
	c := cpuReader{current: p, started: true, restarts: spareRestarts, lastTake: time.Now()}
	first := c.take(record.Arrived, nil)
	if p.stopped || !first.partial || len(first.samples) != 2 || first.used != 2*each {
		t.Errorf("got %+v from %+v", first, p)
	}
	last := c.take(record.Last, nil)
	if last.partial || len(last.samples) != 1 || first.used+last.used != last.to {
		t.Errorf("got %+v after %+v", last, first)
	}
}
