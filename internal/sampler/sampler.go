package sampler

import (
	"errors"
	"io"
	"runtime"
	"sync"
	"time"

	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
)

// Options says what to sample besides CPU time.
type Options struct {
	// Detailed adds functions, allocation and the peak heap.
	Detailed bool
	// File keeps the CPU profile for [Sampler.WriteProfile].
	File bool
	// Yield leaves the CPU profiler to the program. Spans still set their labels.
	Yield bool
}

// takeEvery bounds the memory of the samples that wait for a snapshot.
const takeEvery = 10 * time.Second

var running atomic.Bool

// A Sampler samples the process for one registry.
type Sampler struct {
	opts     Options
	registry internal.Registry
	recorder *stacks.Recorder
	stopOnce sync.Once
	stopped  chan struct{}
	asked    chan internal.Reading
	answers  chan *internal.Samples
	file     *file // nil unless it is wanted

	// These are used only by serve.
	cpu     cpuReader
	heap    *heapReader // nil unless opts.Detailed
	symbols symbols
	placer  placer
	pending map[stacks.PendingInput]*pendingInput
	aged    time.Time
	// doubt says that some span has lacked its labels since the last whole window. A sample without
	// any then says nothing about whose code it is in.
	doubt bool
}

// Start switches r's timing and labels on, and samples the process until Stop is called.
func Start(r internal.Registry, opts Options) (*Sampler, error) {
	if running.Swap(true) {
		return nil, errors.New("passtime: a profile is running already, and Go has only one CPU profiler")
	}
	s := &Sampler{
		opts: opts, registry: r, recorder: r.Recorder(), stopped: make(chan struct{}), asked: make(chan internal.Reading), answers: make(chan *internal.Samples),
		symbols: newSymbols(), placer: newPlacer(), pending: map[stacks.PendingInput]*pendingInput{}, aged: time.Now(),
	}
	if opts.File {
		s.file = &file{since: time.Now()}
	}
	pause := s.recorder.Pause()
	go s.serve()
	<-s.answers
	pause.Resume()
	r.Configure(func(set *internal.Settings) { set.Sampler, set.On = s, true })
	return s, nil
}

// Sample is for the registry.
func (s *Sampler) Sample(reading internal.Reading) *internal.Samples {
	s.asked <- reading
	return <-s.answers
}

// Stop takes the last samples. It may be called more than once.
func (s *Sampler) Stop() {
	s.stopOnce.Do(func() {
		close(s.stopped)
		s.registry.Configure(func(set *internal.Settings) { set.Sampler = nil })
		running.Store(false)
	})
}

// WriteProfile writes the CPU profile up to the last snapshot, which was to be kept. With fresh
// set, it leaves out what it has written before.
func (s *Sampler) WriteProfile(w io.Writer, fresh bool) error { return s.file.write(w, fresh) }

func (s *Sampler) serve() {
	goroutine.SetLabels(nil) // its work is no timer's, wherever it was started
	var collected <-chan struct{}
	if s.opts.Detailed && !s.opts.Yield {
		s.heap = newHeapReader()
		collected = s.heap.collected
	}
	s.cpu.start(s.opts.Yield)
	go s.keepTaking()
	s.answers <- nil
	for {
		select {
		case <-collected:
			s.heap.afterCollection()
		case <-s.cpu.interrupted():
			s.cpu.recover()
		case <-s.cpu.retry:
			s.cpu.resume(s.recorder)
		case reading := <-s.asked:
			samples := s.sample(reading)
			if reading == internal.Last {
				s.heap.close()
			}
			s.answers <- samples
			if reading == internal.Last {
				return
			}
		}
	}
}

func (s *Sampler) keepTaking() {
	for tick := time.Tick(max(takeEvery/time.Duration(runtime.GOMAXPROCS(0)), time.Second)); ; {
		select {
		case <-tick:
			s.registry.Read(internal.Nothing)
		case <-s.stopped:
			return
		}
	}
}

func (s *Sampler) sample(reading internal.Reading) *internal.Samples {
	// The samples come first, so that the evidence covers them.
	window := s.cpu.take(reading, s.recorder)
	if reading == internal.Arrived && window.partial && len(window.samples) == 0 {
		return &internal.Samples{} // bytes wait for the samples that place them
	}
	evidence := s.recorder.TakeEvidence()
	t := newTally(s.opts.Detailed)
	t.Sampled, t.ProcessCPU = window.sampled, window.to
	for _, kind := range window.problems {
		t.problem(kind, nil, 0)
	}
	if evidence.LabelsLost {
		t.problem(snapshot.LabelsReplaced, nil, 0)
	}
	for timer, used := range evidence.Children {
		t.problem(snapshot.Children, timer, used)
	}
	for _, x := range evidence.Extents {
		s.placer.addExtent(x.Node, s.symbols.stack(x.Start), s.symbols.stack(x.End), x.Typical)
	}
	if time.Since(s.aged) >= time.Minute {
		s.placer.age()
		s.aged = time.Now()
	}
	s.doubt = s.doubt || evidence.LabelsLost || evidence.Unlabelled
	s.addCPU(t, window)
	s.doubt = s.doubt && window.partial
	s.file.add(window)
	if s.heap != nil {
		s.addHeap(t, s.heap.take(reading >= internal.Complete), window.sampled)
	}
	return t.samples()
}
