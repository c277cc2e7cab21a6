package flush

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/passtime/passtime/internal/flags"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/report"
)

// A Series writes successive drains. The zero value is ready.
type Series struct {
	last  flags.Values
	trace output.Trace
}

// Write writes one snapshot as Flush does. It prints any error to stderr as well
// as returning it.
func Write(v flags.Values, s *report.Snapshot, stdout, stderr io.Writer) error {
	return new(Series).Write(v, s, 0, stdout, stderr)
}

// Write writes the next drain. A trace file holds up to maxEvents from several.
func (o *Series) Write(v flags.Values, s *report.Snapshot, maxEvents int, stdout, stderr io.Writer) error {
	var errs []error
	// The profiler always finds something outside any timer, such as the last Flush.
	timed := slices.ContainsFunc(s.Rows, func(r report.Row) bool {
		return !s.Sampled || r.Group != rules.RuntimeGroup && r.Count+int64(r.Total+r.Wait+r.User) > 0
	})
	if list := v.Writers(); len(list) > 0 && (o.last != v || timed || len(s.Stats)+len(s.Problems) > 0) {
		to := v.Output()
		switch v.OutputFile {
		case "":
			to = stderr
		case "-":
			to = stdout
		}
		errs = append(errs, output.Deliver(to, stderr, func(w io.Writer) (err error) {
			for _, write := range list {
				err = cmp.Or(err, write(w, s))
			}
			return err
		}))
	}
	o.last = v
	if !v.Trace {
		return errors.Join(errs...)
	}
	for _, p := range s.Problems {
		// With no report to hold them, a timeline would be silently incomplete.
		if !v.Reporting() && p.Kind != report.NeverEnded {
			output.Warn(stderr, errors.New("passtime: "+p.String()))
		}
	}
	o.trace.Stderr = stderr
	if err := o.trace.Add(v.TraceFile, s, maxEvents, stdout); err != nil {
		err = fmt.Errorf("passtime: writing the time trace: %w", err)
		output.Warn(stderr, err)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
