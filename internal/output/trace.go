package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/passtime/passtime/internal/snapshot/tracefmt"
	"github.com/passtime/passtime/report"
)

const suffix = ".time-trace.json"

// A Trace is where the timeline goes. It keeps no event that it has written.
//
// If the file cannot be written, the next drain tries again with as much of the latest as fits the limit. A file that
// something else has changed goes on in the next part, and one that was moved away is started again. The next run replaces
// all the parts. Standard output, a pipe or a device gets one whole timeline for each drain.
//
// The default name replaces the timeline of an earlier run, but not that of a process which runs at the same time. The
// timeline then goes to PROGRAM.PID.RANDOM.time-trace.json, with a warning.
type Trace struct {
	// Stderr takes warnings.
	Stderr io.Writer

	flag Path
	path string
	// claimed keeps other processes from taking the default name.
	claimed *os.File
	written bool
	// unwritten holds the drains that wait for another try, after an error.
	unwritten []*report.Snapshot

	number int   // of the current part, from 0
	part   *part // nil until it has been created
}

// A part is one file of a timeline.
type part struct {
	trace tracefmt.File
	// info is the file as it was left.
	info fs.FileInfo
	size size
}

// A size is what some drains add to a file.
type size struct{ events, rows int }

func (z size) plus(s *report.Snapshot) size {
	z.rows += len(s.Rows) + len(s.Stats) + len(s.Problems)
	for i := range s.Processes {
		z.events += len(s.Processes[i].Events)
	}
	return z
}

func (z size) over(limit int) bool { return max(z.events, z.rows) > limit }

// Add adds a drain to the file for a value of -time-trace-file. When its events
// or rows would pass limit, the timeline continues in PATH.2, PATH.3 and so on.
func (f *Trace) Add(flag Path, s *report.Snapshot, limit int, stdout io.Writer) error {
	if f.path == "" || f.flag != flag {
		f.flag = flag
		f.path = resolve(flag)
		f.written = false
		f.number = 0
		f.part = nil
	}
	if !f.written || !empty(s) {
		f.unwritten = append(f.unwritten, s)
	}
	for len(f.unwritten) > 0 {
		if err := f.write(f.unwritten[0], limit, stdout); err != nil {
			f.forget(limit)
			return err
		}
		f.written = true
		f.unwritten[0] = nil
		f.unwritten = f.unwritten[1:]
	}
	return nil
}

func empty(s *report.Snapshot) bool {
	for i := range s.Processes {
		if len(s.Processes[i].Totals) > 0 {
			return false
		}
	}
	return size{}.plus(s) == size{}
}

// maxUnwritten bounds the drains that wait, however small they are.
const maxUnwritten = 1024

// forget keeps the latest unwritten drain, and those before it that fit the limit.
func (f *Trace) forget(limit int) {
	var kept size
	for n := range len(f.unwritten) {
		i := len(f.unwritten) - 1 - n
		kept = kept.plus(f.unwritten[i])
		if n > 0 && kept.over(limit) || n == maxUnwritten {
			clear(f.unwritten[:i+1])
			f.unwritten = f.unwritten[i+1:]
			return
		}
	}
}

func (f *Trace) write(s *report.Snapshot, limit int, stdout io.Writer) error {
	whole := func(w io.Writer) error { return report.WriteTrace(w, s) }
	switch {
	case f.path == "-":
		return whole(stdout)
	case isStream(f.path):
		return writeTo(f.path, os.O_APPEND, whole)
	}
	if p := f.part; p != nil {
		switch info, err := os.Stat(f.name()); {
		case errors.Is(err, fs.ErrNotExist): // moved away, as logs are
			f.part = nil
		case err != nil:
			return err
		case !os.SameFile(info, p.info) || info.Size() != p.info.Size() || p.size.plus(s).over(limit):
			f.number++
			f.part = nil
		}
	}
	p := f.part
	if p == nil {
		p = new(part)
	}
	next := func(w io.Writer) error { return report.WriteTrace(tracefmt.Appender{Writer: w, File: &p.trace}, s) }
	var err error
	if f.part == nil {
		err = f.create(next)
		if err != nil {
			return err
		}
		if f.number == 0 && !f.written {
			for _, stale := range tracefmt.Parts(f.path) { // of the trace that this one replaces
				_ = os.Remove(stale) // if it stays, readers tell that it is another process's
			}
		}
	} else if err := replaceTail(f.name(), p.info.Size(), p.trace.Tail, next); err != nil {
		f.number++
		f.part = nil // p.trace no longer describes the file
		return err
	}
	f.part = p
	p.size = p.size.plus(s)
	p.info, err = os.Stat(f.name())
	if err != nil {
		f.part = nil // the drain was written, and the file taken away at once
	}
	return nil
}

// name returns the path of the current part.
func (f *Trace) name() string {
	if f.number == 0 {
		return f.path
	}
	return tracefmt.PartName(f.path, f.number+1)
}

func (f *Trace) create(write func(io.Writer) error) error {
	if isFolder(f.flag.Given) {
		if err := os.MkdirAll(f.flag.String(), 0o777); err != nil {
			return err
		}
	}
	// A link at the default name says where the user wants the trace.
	if _, err := os.Readlink(f.path); f.flag.Given != "" || f.name() != resolve(f.flag) || err == nil {
		return replace(f.name(), write)
	}
	return stage(f.path, write, func(temp string) error {
		if f.claimed != nil {
			_ = f.claimed.Close() // it was only read, and has been moved away
		}
		var err error
		f.claimed, err = claim(temp, f.path)
		if !errors.Is(err, errTaken) {
			return err
		}
		own := f.flag.resolve(UniqueName(suffix))
		if err := os.Rename(temp, own); err != nil {
			return err
		}
		Warn(f.Stderr, fmt.Errorf("passtime: %s is another process's trace, so this one is in %s", f.path, own))
		f.path = own
		return nil
	})
}

func isFolder(flag string) bool { return flag != "" && os.IsPathSeparator(flag[len(flag)-1]) }

func resolve(flag Path) string {
	switch {
	case flag.Given == "":
		return flag.resolve(Program() + suffix)
	case isFolder(flag.Given):
		return flag.String() + UniqueName(suffix)
	}
	return flag.String()
}
