package output

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// CreateSchedule creates the file for a value of -time-schedule. If another process is writing
// that one, it creates another beside it, and says so.
func CreateSchedule(path string, stderr io.Writer) (*os.File, error) {
	const suffix = ".trace"
	switch {
	case isFolder(path):
		if err := os.MkdirAll(path, 0o777); err != nil {
			return nil, err
		}
		return os.Create(filepath.Join(path, UniqueName(suffix)))
	case isStream(path):
		return os.OpenFile(path, os.O_WRONLY, 0)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if tryLock(f) {
		return f, f.Truncate(0)
	}
	_ = f.Close() // nothing was written
	own := filepath.Join(filepath.Dir(path), UniqueName(suffix))
	Warn(stderr, fmt.Errorf("passtime: %s is another process's schedule, so this one is in %s", path, own))
	return os.Create(own)
}
