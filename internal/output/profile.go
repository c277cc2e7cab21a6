package output

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// profileName is this process's file in a folder. Process ids repeat in a long build.
var profileName = fmt.Sprintf("%s.%d.%08x.pprof", Program(), os.Getpid(), rand.Uint32())

// Profile replaces the file at path, unless that is empty. It prints any error to stderr as
// well as returning it.
func Profile(path string, write func(io.Writer) error, stdout, stderr io.Writer) error {
	if path == "" {
		return nil
	}
	// A profile drops the error of closing its gzip stream, so it must not write to the file itself.
	var data bytes.Buffer
	err := write(&data)
	if err == nil {
		err = saveProfile(path, func(w io.Writer) error { _, err := data.WriteTo(w); return err }, stdout)
	}
	if err != nil {
		err = fmt.Errorf("passtime: writing the CPU profile: %w", err)
		Warn(stderr, err)
	}
	return err
}

func saveProfile(path string, write func(io.Writer) error, stdout io.Writer) error {
	switch {
	case path == "-":
		return write(stdout)
	case isFolder(path):
		if err := os.MkdirAll(path, 0o777); err != nil {
			return err
		}
		return replace(filepath.Join(path, profileName), write)
	case isStream(path):
		return writeTo(path, os.O_APPEND, write)
	}
	return replace(path, write)
}
