package sampler

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"

	"github.com/google/pprof/profile"

	"github.com/passtime/passtime/internal/record/labels"
	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/internal/sampler/place"
)

// mostSamples bounds the memory of a profile that is kept for hours.
const mostSamples = 100_000

// A file is the CPU profile for -time-profile-file.
type file struct {
	mu      sync.Mutex
	sampled bool
	written *profile.Profile // nil until the first write
	fresh   *profile.Profile // since then
	// Merging copies the sum, so windows wait until they are enough to pay for that.
	recent []cpuSample
	since  time.Time
}

// add adds a window, unless f is nil.
func (f *file) add(w window) {
	if f == nil || !w.sampled {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sampled = true
	f.recent = append(f.recent, w.samples...)
	if len(f.recent) > mostSamples/4 {
		f.gather()
	}
}

// gather moves the recent samples to fresh.
func (f *file) gather() {
	p := profileOf(f.recent)
	p.TimeNanos = f.since.UnixNano()
	p.DurationNanos = int64(time.Since(f.since))
	f.fresh = sum(f.fresh, p)
	f.recent = nil
	f.since = time.Now()
}

func (f *file) write(w io.Writer, fresh bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.sampled {
		return errors.New("there are no samples, as the program has the CPU profiler")
	}
	f.gather()
	if fresh {
		f.written = nil
	}
	f.written = sum(f.written, f.fresh)
	f.fresh = nil
	return f.written.Write(w)
}

// sum returns the sum of two profiles, of which the first may be nil.
func sum(a, b *profile.Profile) *profile.Profile {
	all := []*profile.Profile{b}
	if a != nil {
		all = append(all, a)
	}
	p, err := profile.Merge(all)
	if err != nil { // one process's profiles always merge
		return b
	}
	if len(p.Sample) <= mostSamples {
		return p
	}
	// Samples are made alike, first by dropping their inputs and then their outer frames.
	p.Comments = []string{"To bound this profile's size, early samples have lost their input labels, and perhaps outer frames."}
	p.RemoveLabel(labels.InputKey)
	p = p.Compact()
	for depth := 32; depth > 0 && len(p.Sample) > mostSamples/2; depth /= 2 {
		for _, s := range p.Sample {
			s.Location = s.Location[:min(depth, len(s.Location))]
		}
		p = p.Compact()
	}
	return p
}

// mappings returns where the program's code lies, as any of the runtime's profiles says.
func mappings() []*profile.Mapping {
	var b bytes.Buffer
	_ = pprof.Lookup("threadcreate").WriteTo(&b, 0) // a Buffer does not fail
	p, err := profile.Parse(&b)
	if err != nil {
		return nil
	}
	return p.Mapping
}

// profileOf builds the profile that package pprof would have.
func profileOf(samples []cpuSample) *profile.Profile {
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	b := builder{
		Profile: &profile.Profile{
			SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu}, PeriodType: cpu, Period: int64(evidence.SamplePeriod),
			Mapping: mappings(),
		},
		locations: map[uintptr]*profile.Location{}, functions: map[string]*profile.Function{},
	}
	for _, s := range samples {
		out := &profile.Sample{Value: []int64{int64(s.cpu / evidence.SamplePeriod), int64(s.cpu)}, Label: map[string][]string{}}
		for _, l := range s.labels.All() {
			if l.Key != labels.PlaceKey { // it means nothing outside this process
				out.Label[l.Key] = []string{l.Value}
			}
		}
		for rest := s.stack; len(rest) > 0; {
			l := b.location(rest)
			out.Location = append(out.Location, l)
			rest = rest[min(len(rest), len(l.Line)):]
		}
		b.Sample = append(b.Sample, out)
	}
	return b.Profile
}

type builder struct {
	*profile.Profile
	locations map[uintptr]*profile.Location
	functions map[string]*profile.Function
}

// location returns that of the first entry of a call stack, with a line for each call that it is inlined into.
func (b *builder) location(stack []uintptr) *profile.Location {
	l := b.locations[stack[0]]
	if l != nil {
		return l
	}
	l = &profile.Location{ID: uint64(len(b.Location) + 1), Address: uint64(stack[0] - 1)}
	for _, m := range b.Mapping {
		if m.Start <= l.Address && l.Address < m.Limit {
			l.Mapping = m
			m.HasFunctions = true
		}
	}
	entry := frameAt(stack[0]).Entry
	for _, pc := range stack {
		at := frameAt(pc)
		if at.Entry != entry {
			break
		}
		l.Line = append(l.Line, profile.Line{Function: b.function(pc), Line: int64(at.Line)})
		if at.Func != nil || entry == 0 { // it was not inlined
			break
		}
	}
	b.locations[stack[0]] = l
	b.Location = append(b.Location, l)
	return l
}

func (b *builder) function(pc uintptr) *profile.Function {
	at := place.FrameAt(pc)
	f := b.functions[at.Function]
	if f == nil {
		f = &profile.Function{ID: uint64(len(b.Function) + 1), Name: at.Function, SystemName: at.Function, Filename: at.File}
		f.StartLine = int64(at.StartLine)
		b.functions[at.Function] = f
		b.Function = append(b.Function, f)
	}
	return f
}

func frameAt(pc uintptr) runtime.Frame {
	f, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	return f
}
