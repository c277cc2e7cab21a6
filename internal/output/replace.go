package output

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/passtime/passtime/internal/snapshot/tracefmt"
)

// isStream reports whether path is a device or a pipe, which cannot be replaced.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/dev/std"))
}

// replace makes the file appear whole or not at all.
func replace(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return stage(path, write, func(temp string) error { return os.Rename(temp, path) })
}

// stage writes a file beside path, under a name that the passtime command skips,
// and then has move give it its real name.
func stage(path string, write func(io.Writer) error, move func(temp string) error) error {
	temp := filepath.Join(filepath.Dir(path), fmt.Sprintf("%s%016x%s", tracefmt.TempPrefix, rand.Uint64(), tracefmt.TempSuffix))
	err := writeTo(temp, os.O_CREATE|os.O_EXCL, write)
	if err == nil {
		err = move(temp)
	}
	if err != nil {
		_ = os.Remove(temp) // it may never have been created
		if pe, ok := errors.AsType[*fs.PathError](err); ok {
			pe.Path = path // the user has never heard of the temporary name
		}
	}
	return err
}

func writeTo(path string, flags int, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}

// replaceTail replaces the last bytes of a JSON file of the given size.
//
// What would cover the old tail is held back, and goes in last, in one write. Until
// then the file is the old document, followed by fragments that mean nothing, so
// neither an error nor the end of the process loses or adds anything.
func replaceTail(path string, size int64, tail int, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	w := holdBack{head: make([]byte, 0, tail), rest: io.NewOffsetWriter(f, size)}
	err = write(&w)
	if err != nil {
		return errors.Join(err, f.Truncate(size), f.Close())
	}
	// The next tail must again be the file's last bytes, so any padding goes first.
	_, err = f.WriteAt(append(bytes.Repeat([]byte{' '}, tail-len(w.head)), w.head...), size-int64(tail))
	return errors.Join(err, f.Close())
}

// A holdBack fills head to its capacity, and passes on what follows.
type holdBack struct {
	head []byte
	rest io.Writer
}

func (w *holdBack) Write(p []byte) (int, error) {
	held := min(len(p), cap(w.head)-len(w.head))
	w.head = append(w.head, p[:held]...)
	n, err := w.rest.Write(p[held:])
	return held + n, err
}
