package config

import (
	"io"

	"errors"
	"time"

	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/output/recording/spans"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/sampler"
)

// Probes are what the flags have started beside a registry: Go's profilers, and its execution
// trace. The zero value has none.
type Probes struct {
	sampler  *sampler.Sampler
	sampling sampler.Options

	recording *spans.Recording
	recorded  spans.Options
}

// Update starts and stops the probes of r to suit v.
func (p *Probes) Update(r *record.Registry, v *Values) error {
	opts := spans.Options{Schedule: v.Schedule.String(), Run: v.Run}
	if opts != p.recorded && opts.Run == "" && inBubble() {
		return errors.New("-time-schedule cannot change inside a testing/synctest bubble")
	}
	if err := p.updateSampler(r, v); err != nil {
		return err
	}
	p.updateRecording(r, opts)
	return nil
}

// inBubble reports whether the caller is in one, where the time has no monotonic reading.
func inBubble() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal would ignore that reading
}

func (p *Probes) updateSampler(r *record.Registry, v *Values) (err error) {
	wanted := v.Profiling() || v.CPU && (v.Timing() || r.Wanted())
	opts := sampler.Options{Detailed: v.Profiling(), File: v.ProfileFile.Given != "", AtFirstSpan: true}
	if p.sampler != nil && (!wanted || opts != p.sampling) {
		p.sampler.Stop()
		p.sampler = nil
	}
	if wanted && p.sampler == nil {
		p.sampling = opts
		p.sampler, err = sampler.Start(r, opts)
	}
	return err
}

func (p *Probes) updateRecording(r *record.Registry, opts spans.Options) {
	if opts == p.recorded {
		return
	}
	if p.recording != nil && opts.Run != "" && opts.Run == p.recorded.Run {
		p.recording.SetSchedule(opts.Schedule)
	} else if p.recording != nil {
		p.recording.Stop()
		p.recording = nil
	}
	p.recorded = opts
	if p.recording == nil && opts != (spans.Options{}) {
		p.recording = spans.Start(r, opts)
	}
}

// Sync brings the recording up to now, if there is one. It prints any error to stderr as well as returning it.
func (p *Probes) Sync(stderr io.Writer) error {
	if p.recording == nil {
		return nil
	}
	err := p.recording.Sync()
	if err != nil {
		output.Warn(stderr, err)
	}
	return err
}

// Profile returns what writes the CPU profile up to the last snapshot, or nil if none is kept.
func (p *Probes) Profile() func(w io.Writer, fresh bool) error {
	if p.sampler == nil || !p.sampling.File {
		return nil
	}
	return p.sampler.WriteProfile
}
