package flush

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A Series writes successive drains. The zero value is ready.
type Series struct {
	last    config.Values
	trace   output.Trace
	profile output.Profile
}

// Write writes the next drain as Flush does. A trace file holds up to maxEvents from several.
// It prints any error to stderr as well as returning it.
func (o *Series) Write(v config.Values, s *report.Snapshot, maxEvents int, stdout, stderr io.Writer) error {
	var reportErr, traceErr error
	if o.last != v || hasNews(s) {
		reportErr = writeReports(v, s, stdout, stderr)
	}
	o.last = v
	if v.Trace {
		traceErr = o.writeTrace(v, s, maxEvents, stdout, stderr)
	}
	return errors.Join(reportErr, traceErr)
}

func writeReports(v config.Values, s *report.Snapshot, stdout, stderr io.Writer) error {
	writers := v.Writers()
	if len(writers) == 0 {
		return nil
	}
	to := v.Output()
	switch v.OutputFile.Given {
	case "":
		to = stderr
	case "-":
		to = stdout
	}
	opts := view.Options{Color: output.WantsColor(to)}
	if v.Schedule.Given != "" {
		opts.More = "passtime report " + v.Schedule.Given
		opts.Scheduled = true
	}
	return output.Deliver(to, stderr, func(w io.Writer) (err error) {
		for _, write := range writers {
			err = cmp.Or(err, write(w, s, opts))
		}
		return err
	})
}

func (o *Series) writeTrace(v config.Values, s *report.Snapshot, maxEvents int, stdout, stderr io.Writer) error {
	for _, p := range s.Problems {
		// With no report to hold them, a timeline would be silently incomplete.
		if !v.Reporting() && p.Kind != report.NeverEnded {
			output.Warn(stderr, errors.New("passtime: "+p.String()))
		}
	}
	o.trace.Stderr = stderr
	err := o.trace.Add(v.TraceFile, s, maxEvents, stdout)
	if err != nil {
		err = fmt.Errorf("passtime: writing the time trace: %w", err)
		output.Warn(stderr, err)
	}
	return err
}

// hasNews reports whether a drain is worth another report.
func hasNews(s *report.Snapshot) bool {
	// The profiler always finds something outside any timer, such as the last Flush.
	timed := func(r report.Row) bool {
		outside := r.Builtin && snapshot.IsOutside(r.Group, r.Name)
		return !s.Sampled || !outside && r.Count+int64(r.Total+r.Wait+r.User) > 0
	}
	return len(s.Stats) > 0 || slices.ContainsFunc(s.Rows, timed) || slices.ContainsFunc(s.Problems, isNews)
}

// isNews is false for what a sampler says at every reading.
func isNews(p report.Problem) bool {
	return p.Kind != report.ProfilerBusy && p.Kind != snapshot.ProfilerYielded
}

// WriteProfile writes the CPU profile, unless write is nil.
func (o *Series) WriteProfile(v config.Values, write func(w io.Writer, fresh bool) error, stdout, stderr io.Writer) error {
	if write == nil {
		return nil
	}
	return o.profile.Write(v.ProfileFile.String(), write, stdout, stderr)
}
