//go:build unix && !aix && !solaris

package output

import (
	"errors"
	"os"
	"syscall"
)

// tryLock reports whether no other process holds f. On a file system without
// locks, none does.
func tryLock(f *os.File) bool {
	return !errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// renameLocked renames temp over the locked file at path, and returns it locked.
func renameLocked(temp, path string, _ *os.File) (*os.File, error) {
	f, err := os.Open(temp)
	if err != nil {
		return nil, err
	}
	// A shared lock is enough to fail tryLock, and NFS grants no other to a reader.
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) // as in tryLock
	if err := os.Rename(temp, path); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
