package passtime

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/passtime/passtime/internal/book"
	"github.com/passtime/passtime/internal/settings"
	"github.com/passtime/passtime/internal/tracefile"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

var flushState struct {
	sync.Mutex
	last  settings.Values // at the last Flush
	trace tracefile.File
}

type writer func(io.Writer, *report.Snapshot) error

var formats = map[string]writer{
	"llvm":  report.WriteText,
	"table": report.WriteTable,
	"tree":  report.WriteTree,
	"json":  report.WriteJSON,
}

// Flush drains the global registry and writes what the flags asked for, so calling
// it twice prints nothing twice. If they asked for nothing, it does nothing.
// Deferred calls don't run at [os.Exit], so call it before that.
//
// The report is one write. If the output file cannot be written, the report goes
// to stderr instead. Flush prints any error as well as returning it.
func Flush() error {
	v := settings.Current()
	if !v.Timing() && !v.Stats && !v.StatsJSON {
		return nil
	}
	flushState.Lock()
	defer flushState.Unlock()
	r := (*book.Registry)(registry.Default())
	s := withNeverEnded(r.Drain(nil))

	var errs []error
	if nothingNew := flushState.last == v && len(s.Rows)+len(s.Stats)+len(s.Problems) == 0; !nothingNew {
		var buf bytes.Buffer
		for _, write := range writers(&v) {
			errs = append(errs, write(&buf, s))
		}
		errs = append(errs, r.Write(v.Output(), buf.Bytes()))
	}
	flushState.last = v
	if v.Trace {
		if err := flushState.trace.Add(v.TraceFile, s, r.Engine().Limits().Events); err != nil {
			err = fmt.Errorf("passtime: writing the time trace: %w", err)
			warn(err)
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func writers(v *settings.Values) []writer {
	var list []writer
	timing := v.TimePasses || v.PerRun
	if timing {
		list = append(list, formats[v.Format])
	} else if v.Trace {
		list = append(list, writeProblems)
	}
	switch {
	case v.StatsJSON:
		list = append(list, report.WriteStatsJSON)
	case v.Stats && (!timing || v.Format != "json"): // a JSON snapshot holds them already
		list = append(list, report.WriteStats)
	}
	return list
}

// writeProblems says what a timeline cannot, such as that it is incomplete.
func writeProblems(_ io.Writer, s *report.Snapshot) error {
	for _, p := range s.Problems {
		if p.Kind != report.NeverEnded { // the timeline marks those itself
			warn(errors.New("passtime: " + p.String()))
		}
	}
	return nil
}

// withNeverEnded adds a problem for each open span. To a registry those are work
// in progress, and only Flush knows that the program considers itself done.
func withNeverEnded(s *report.Snapshot) *report.Snapshot {
	open := &report.Snapshot{Problems: s.Problems}
	for _, p := range s.Processes {
		for _, o := range p.Open {
			open.Problems = append(open.Problems, report.Problem{Kind: report.NeverEnded, Group: o.Group, Name: o.Name, Count: 1})
		}
	}
	s.Problems = report.Merge(open).Problems
	return s
}
