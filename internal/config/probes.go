package config

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/output/tracer"
	"github.com/passtime/passtime/internal/record/marks"
	"github.com/passtime/passtime/internal/sampler"
)

// Probes are what the flags have started beside a registry: Go's profilers, and its execution
// trace. The zero value has none.
type Probes struct {
	sampler  *sampler.Sampler
	sampling sampler.Options

	schedule  output.Path
	recording *tracer.Recording // nil if the spans are marked in the program's own trace
	hostTrace string            // the file of that, if it is known
	id        string
}

// Update starts and stops the probes of r to suit v.
func (p *Probes) Update(r internal.Registry, v *Values) error {
	if err := p.updateSampler(r, v); err != nil {
		return err
	}
	p.updateSchedule(r, v)
	return nil
}

func (p *Probes) updateSampler(r internal.Registry, v *Values) (err error) {
	wanted := v.Profiling() || v.CPU && (v.Timing() || r.Recorder().Enabled())
	opts := sampler.Options{Detailed: v.Profiling(), File: v.ProfileFile.Given != "", Yield: wanted && hostFile(cpuProfileFlag) != ""}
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

func (p *Probes) updateSchedule(r internal.Registry, v *Values) {
	hostTrace := ""
	if v.Schedule.Given != "" {
		hostTrace = hostFile(traceFlag)
	}
	if v.Schedule == p.schedule && hostTrace == p.hostTrace {
		return
	}
	if p.recording != nil {
		p.recording.Stop()
	}
	p.schedule, p.hostTrace, p.recording, p.id = v.Schedule, hostTrace, nil, r.Recorder().ID()
	if path := v.Schedule.String(); path != "" && hostTrace == "" {
		var err error
		p.recording, err = tracer.Start(p.id, func() (*os.File, error) { return output.CreateSchedule(path, os.Stderr) }, tracer.Limit)
		if errors.Is(err, tracer.ErrTracing) {
			tracer.Identify(p.id)
		}
	}
	r.Configure(func(s *internal.Settings) { s.Schedule = v.Schedule.Given != "" })
}

// SyncSchedule brings the schedule up to now, if there is one. It prints any error to stderr as
// well as returning it.
func (p *Probes) SyncSchedule(stderr io.Writer) error {
	switch {
	case p.schedule.Given == "":
	case p.recording == nil:
		tracer.Identify(p.id)
		marks.Flush()
		where := ""
		if p.hostTrace != "" {
			where = ", " + p.hostTrace + ","
		}
		output.Warn(stderr, fmt.Errorf("passtime: %w, so the spans are marked in its trace%s and %s is not written", tracer.ErrTracing, where, p.schedule.Given))
	default:
		if err := p.recording.Sync(); err != nil {
			output.Warn(stderr, err)
			return err
		}
	}
	return nil
}

// Profile returns what writes the CPU profile up to the last snapshot, or nil if none is kept.
func (p *Probes) Profile() func(w io.Writer, fresh bool) error {
	if p.sampler == nil || !p.sampling.File {
		return nil
	}
	return p.sampler.WriteProfile
}
