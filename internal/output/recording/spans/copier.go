package spans

import (
	"io"
	"math"
	"os"

	"github.com/passtime/passtime/internal/output"
)

// A copier serves -time-schedule under passtime run, since a process can have only one trace of passtime's.
type copier struct {
	path string
	to   *os.File
	size int64
}

// update copies what is new in the trace at from.
func (c *copier) update(path, from string) (err error) {
	if path != c.path {
		if c.to != nil {
			_ = c.to.Close() // each write has been checked
		}
		*c = copier{}
		c.to, err = output.CreateSchedule(path, os.Stderr)
		if err != nil {
			return err
		}
		c.path = path
	}
	trace, err := os.Open(from)
	if err != nil {
		return err
	}
	defer trace.Close() //nolint:errcheck // nothing was written
	n, err := io.Copy(c.to, io.NewSectionReader(trace, c.size, math.MaxInt64-c.size))
	c.size += n
	return err
}
