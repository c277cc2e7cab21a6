package record

import (
	"io"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/record/stacks"
)

// An Asker is someone who may want a registry to record. Each has a [Wish] of its own, and the
// registry records all that any asks for, so none can cancel another's.
type Asker int

// The askers. Where two give a value, that of the later holds.
const (
	Run Asker = iota // passtime run, which must not show in the program's output
	Schedule
	Benchmark
	Profile
	Sampling
	Program // through Enable
	Flags
	askers
)

// A Wish is what one asker wants recorded. The zero value asks for nothing.
type Wish struct {
	On, PerRun, Trace, Labels bool
	Granularity               time.Duration // with Trace
	// Observer and Journal may be nil.
	Observer stacks.Observer
	Journal  Journal
}

// A Journal is given every batch, with all timers' spans among its events. Calls do not overlap.
type Journal interface{ Add(*stacks.Batch) }

// Options are those of registry.Options that only the program can set.
type Options struct {
	Strict bool
	Clock  func() time.Duration
	Output io.Writer
	Limits stacks.Limits
}

// settings is guarded by Registry.settingsMu.
type settings struct {
	Options
	wishes [askers]Wish
	// disabled holds from Disable until someone asks again.
	disabled      bool
	sampler       Sampler // changed only under readMu too
	defaultOutput io.Writer
}

// Enable takes the program's wish and options.
func (r *Registry) Enable(wish Wish, opts Options) {
	r.settingsMu.Lock()
	defer r.settingsMu.Unlock()
	r.settings.Options = opts
	r.ask(Program, wish)
}

// Ask replaces an asker's wish.
func (r *Registry) Ask(who Asker, wish Wish) {
	r.settingsMu.Lock()
	defer r.settingsMu.Unlock()
	r.ask(who, wish)
}

func (r *Registry) ask(who Asker, wish Wish) {
	r.settings.wishes[who] = wish
	r.settings.disabled = r.settings.disabled && !wish.On
	r.apply()
}

// Disable stops recording new spans, whoever has asked for them.
func (r *Registry) Disable() {
	r.settingsMu.Lock()
	defer r.settingsMu.Unlock()
	r.settings.wishes[Program] = Wish{}
	r.settings.disabled = true
	r.apply()
}

// SetSampler has a sampler asked at every reading, unless it is nil. One that is replaced is asked a last time.
func (r *Registry) SetSampler(s Sampler) {
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	r.takeSamples(Last)
	r.settingsMu.Lock()
	defer r.settingsMu.Unlock()
	r.settings.sampler = s
	r.apply()
}

// Sampled reports whether there is a sampler.
func (r *Registry) Sampled() bool {
	r.settingsMu.Lock()
	defer r.settingsMu.Unlock()
	return r.settings.sampler != nil && r.recorder.Enabled()
}

// SetDefaultOutput sets where reports go when the program's options do not say.
func (r *Registry) SetDefaultOutput(w io.Writer) {
	r.settingsMu.Lock()
	defer r.settingsMu.Unlock()
	r.settings.defaultOutput = w
}

// apply brings the recorder into line.
func (r *Registry) apply() {
	s := &r.settings
	set := stacks.Settings{Clock: s.Clock, Limits: s.Limits, Dated: s.sampler != nil}
	if s.Strict {
		set.OnMisuse = func(p stacks.Problem) { panic("passtime: " + problem(p, problemSums{count: 1}).String()) }
	}
	on := false
	for _, wish := range s.wishes {
		on = on || wish.On
		set.PerRun = set.PerRun || wish.PerRun
		set.Labels = set.Labels || wish.Labels
		set.Schedule = set.Schedule || wish.Journal != nil
		set.Observer = stacks.Both(set.Observer, wish.Observer)
		if wish.Trace {
			set.Trace = true
			set.Granularity = wish.Granularity
		}
	}
	if on && !s.disabled {
		r.recorder.Enable(set)
	} else {
		r.recorder.Disable()
	}
}

func (r *Registry) journals() (all []Journal) {
	r.settingsMu.Lock()
	defer r.settingsMu.Unlock()
	for _, wish := range r.settings.wishes {
		if wish.Journal != nil {
			all = append(all, wish.Journal)
		}
	}
	return all
}

// Wanted reports whether the registry is on, and would be without passtime run.
func (r *Registry) Wanted() bool {
	r.settingsMu.Lock()
	defer r.settingsMu.Unlock()
	return !r.settings.disabled && slices.ContainsFunc(r.settings.wishes[Run+1:], func(w Wish) bool { return w.On })
}
