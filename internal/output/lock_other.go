//go:build !unix || aix || solaris

package output

import "os"

func tryLock(*os.File) bool { return true }

// renameLocked renames temp over old, the file at path, and holds no lock.
func renameLocked(temp, path string, old *os.File) (*os.File, error) {
	_ = old.Close() // Windows replaces no file that is open, here or in another process
	if os.Rename(temp, path) != nil {
		return nil, errTaken
	}
	return nil, nil
}
