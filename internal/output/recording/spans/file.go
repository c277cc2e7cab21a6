package spans

import (
	"io"
	"math"
	"os"

	"github.com/passtime/passtime/internal/output"
)

// A scheduleFile is the one that -time-schedule names. It is created only when there is something
// to write, so a process that stops recording again at once leaves an older file alone.
type scheduleFile struct {
	path string
	file *os.File
	size int64
}

// moveTo starts another file, unless the path is the same.
func (f *scheduleFile) moveTo(path string) {
	if path != f.path {
		f.close()
		*f = scheduleFile{path: path}
	}
}

// add leaves the file as it was if it fails.
func (f *scheduleFile) add(from io.Reader) (err error) {
	if f.file == nil {
		f.file, err = output.CreateSchedule(f.path, os.Stderr)
		if err != nil {
			return err
		}
	}
	n, err := io.Copy(f.file, from)
	if err != nil {
		_ = f.file.Truncate(f.size) // if this fails too, a reader still gets the whole part
		_, _ = f.file.Seek(f.size, io.SeekStart)
		return err
	}
	f.size += n
	return nil
}

// copy adds what is new in a trace. It serves under passtime run, since a process can have only one trace of passtime's.
func (f *scheduleFile) copy(path string) error {
	trace, err := os.Open(path)
	if err != nil {
		return err
	}
	defer trace.Close() //nolint:errcheck // nothing was written
	return f.add(io.NewSectionReader(trace, f.size, math.MaxInt64-f.size))
}

func (f *scheduleFile) close() {
	if f.file != nil {
		_ = f.file.Close() // each write has been checked
	}
}
