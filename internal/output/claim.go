package output

import (
	"errors"
	"os"
	"time"
)

var (
	started  = time.Now()
	errTaken = errors.New("the name is another process's")
)

// claim renames temp to path, unless the file there belongs to a process that is
// still running, or was written while this one ran. Anything else is the trace of
// an earlier run. The name stays claimed until the result is closed, which may be
// nil where files cannot be locked.
func claim(temp, path string) (*os.File, error) {
	// Creating the file gives processes that come at once the same one to lock.
	old, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, errTaken // by another user, say
	}
	defer old.Close() //nolint:errcheck // nothing was written
	if !tryLock(old) {
		return nil, errTaken
	}
	info, err := old.Stat()
	if err != nil {
		return nil, err
	}
	current, err := os.Stat(path)
	now := time.Now()
	if err != nil || !os.SameFile(info, current) || info.Size() > 0 && info.ModTime().After(started) && !info.ModTime().After(now) {
		return nil, errTaken
	}
	// The file system's clock may be coarse, or another machine's.
	_ = os.Chtimes(temp, now, now) // if this fails, that clock has to do
	return renameLocked(temp, path, old)
}
