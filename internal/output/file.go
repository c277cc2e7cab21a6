package output

import (
	"errors"
	"io"
	"os"
	"time"
)

// lockPatience is how long a report waits for another process's. It is bounded, since the
// lock may be someone else's altogether.
const lockPatience = 5 * time.Second

// A File is opened for each report, and appended to. "" is stderr and "-" stdout.
type File string

// Write appends a whole report.
func (name File) Write(report []byte) (n int, err error) {
	err = name.Append(func(w io.Writer) error { n, err = w.Write(report); return err })
	return n, err
}

// Append holds the file's lock while write runs, so that other processes' reports do not
// come between the parts of a long one. If write fails, the file is put back as it was.
func (name File) Append(write func(io.Writer) error) error {
	switch name {
	case "":
		return write(os.Stderr)
	case "-":
		return write(os.Stdout)
	}
	f, err := os.OpenFile(string(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	for until := time.Now().Add(lockPatience); !tryLock(f) && time.Now().Before(until); {
		time.Sleep(time.Millisecond)
	}
	before, statErr := f.Stat()
	counted := countingWriter{w: f}
	err = write(&counted)
	if err != nil && statErr == nil {
		// A process that takes no lock may have appended meanwhile.
		if after, err := os.Stat(string(name)); err == nil && os.SameFile(before, after) && after.Size() == before.Size()+counted.n {
			// Windows refuses this of a file that is open for appending, so it goes by name.
			_ = os.Truncate(string(name), before.Size()) // if this fails too, readers skip what is left
		}
	}
	return errors.Join(err, f.Close())
}

type countingWriter struct {
	w io.Writer
	n int64
}

func (c *countingWriter) Write(b []byte) (int, error) {
	n, err := c.w.Write(b)
	c.n += int64(n)
	return n, err
}
