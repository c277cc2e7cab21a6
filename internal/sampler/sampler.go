package sampler

import (
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/internal/sampler/heap"
	"github.com/passtime/passtime/internal/sampler/place"
	"github.com/passtime/passtime/internal/snapshot"
)

// Options says what to sample besides CPU time, and from when.
type Options struct {
	// Detailed adds functions, allocation and the peak heap.
	Detailed bool
	// File keeps the CPU profile for [Sampler.WriteProfile].
	File bool
	// AtFirstSpan leaves the CPU profiler free until then. A program that has been told to profile
	// itself starts to before its work does, and so it is the one to get the profiler.
	AtFirstSpan bool
}

// takeEvery bounds the memory of the samples that wait for a snapshot.
const takeEvery = 10 * time.Second

var running atomic.Bool

// A Sampler samples the process for one registry.
type Sampler struct {
	opts     Options
	registry *record.Registry
	evidence *evidence.Gatherer
	stopOnce sync.Once
	stopped  chan struct{}
	file     *file // nil unless it is wanted

	// Each request to serve has an answer.
	begin   chan struct{}
	begun   chan struct{}
	asked   chan record.Extent
	answers chan *record.Samples

	// lacked reports whether a span from before the sampler has lacked its labels since the last call.
	lacked atomic.Pointer[func() bool]

	// These are used only by serve.
	cpu    cpuReader
	heap   *heap.Reader // nil unless opts.Detailed
	folder *place.Folder
	own    time.Duration // passtime's CPU time so far
	aged   time.Time
}

// Start gives r's spans labels, and samples the process until Stop is called.
func Start(r *record.Registry, opts Options) (*Sampler, error) {
	if running.Swap(true) {
		return nil, errors.New("passtime: a profile is running already, and Go has only one CPU profiler")
	}
	s := &Sampler{
		opts: opts, registry: r, evidence: evidence.NewGatherer(), stopped: make(chan struct{}),
		begin: make(chan struct{}), begun: make(chan struct{}), asked: make(chan record.Extent), answers: make(chan *record.Samples),
		folder: place.NewFolder(place.FrameAt, opts.Detailed), aged: time.Now(),
	}
	if opts.File {
		s.file = &file{since: time.Now()}
	}
	pause := r.Recorder().Pause()
	go s.serve()
	<-s.begun
	pause.Resume()

	r.Ask(record.Sampling, record.Wish{Observer: s.evidence})
	r.SetSampler(s)
	s.lacked.Store(new(r.Recorder().LabelOpenSpans()))
	if opts.AtFirstSpan {
		r.Recorder().AtFirstSpan(s.startProfiler)
	} else {
		s.startProfiler()
	}
	return s, nil
}

func (s *Sampler) startProfiler() {
	defer s.registry.Recorder().Pause().Resume()
	select {
	case s.begin <- struct{}{}:
		<-s.begun
	case <-s.stopped:
	}
}

// Sample is for the registry.
func (s *Sampler) Sample(extent record.Extent) *record.Samples {
	s.asked <- extent
	return <-s.answers
}

// Stop takes the last samples. It may be called more than once.
func (s *Sampler) Stop() {
	s.stopOnce.Do(func() {
		close(s.stopped)
		s.registry.SetSampler(nil)
		s.registry.Ask(record.Sampling, record.Wish{})
		running.Store(false)
	})
}

// WriteProfile writes the CPU profile up to the last snapshot, which was to be kept. With fresh
// set, it leaves out what it has written before.
func (s *Sampler) WriteProfile(w io.Writer, fresh bool) error { return s.file.write(w, fresh) }

func (s *Sampler) serve() {
	goroutine.SetLabels(nil) // its work is no timer's, wherever it was started
	if s.opts.Detailed {
		s.heap = heap.NewReader(heap.EachPeak)
	}
	s.cpu.wait()
	go s.keepTaking()
	s.begun <- struct{}{}
	for {
		select {
		case <-s.begin:
			s.cpu.start()
			s.begun <- struct{}{}
		case <-s.cpu.interrupted():
			s.cpu.recover()
		case <-s.cpu.retry:
			s.cpu.resume(s.evidence)
		case extent := <-s.asked:
			samples := s.sample(extent)
			if extent == record.Last {
				s.heap.Close()
			}
			s.answers <- samples
			if extent == record.Last {
				return
			}
		}
	}
}

func (s *Sampler) keepTaking() {
	for tick := time.Tick(max(takeEvery/time.Duration(runtime.GOMAXPROCS(0)), time.Second)); ; {
		select {
		case <-tick:
			s.registry.Read(record.Arrived)
		case <-s.stopped:
			return
		}
	}
}

func (s *Sampler) sample(extent record.Extent) *record.Samples {
	// The samples come first, so that the evidence covers them.
	window := s.cpu.take(extent, s.evidence)
	if extent == record.Arrived && window.partial && len(window.samples) == 0 {
		return &record.Samples{} // bytes wait for the samples that place them
	}
	recorder := s.registry.Recorder()
	folder := s.folder
	folder.AddEvidence(new(s.evidence.Take()), recorder.Node)
	for _, kind := range window.problems {
		folder.AddProblem(kind)
	}
	if time.Since(s.aged) >= time.Minute {
		folder.Age()
		s.aged = time.Now()
	}

	// The doubt lasts until the end of a whole window.
	if recorder.LabelsReplaced() {
		folder.AddProblem(snapshot.LabelsReplaced)
		folder.Doubt = true
	}
	if lacked := s.lacked.Load(); lacked != nil && (*lacked)() {
		folder.Doubt = true
	}
	owned := make([]place.Sample, len(window.samples))
	for i := range window.samples {
		sample := &window.samples[i]
		owned[i] = place.Sample{Owner: ownerOf(recorder, sample), Stack: folder.Stack(sample.stack), CPU: sample.cpu}
	}
	folder.AddEarly(window.early)
	folder.AddCPU(owned, window.used)
	folder.Doubt = folder.Doubt && window.partial
	s.file.add(window)

	if s.heap != nil {
		if reading := s.heap.Take(extent >= record.Complete); window.sampled { // or nothing would place it
			folder.AddHeap(&reading)
		}
	}
	samples, own := folder.Take()
	s.own += own
	samples.Sampled = window.sampled
	if window.to > 0 {
		samples.ProcessCPU = window.to - s.own
	}
	return samples
}
