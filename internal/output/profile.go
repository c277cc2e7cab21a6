package output

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// A Profile is the file of a CPU profile that is written again and again. The zero value is ready.
type Profile struct {
	own  string      // its name in a folder
	last fs.FileInfo // as it was left, or nil
	sent bool        // the last write succeeded
}

// Write replaces the file at path, unless that is empty. If what was written last is no longer
// there, as when files are rotated, write is told to start afresh. It prints any error to stderr
// as well as returning it.
func (p *Profile) Write(path string, write func(w io.Writer, fresh bool) error, stdout, stderr io.Writer) error {
	if path == "" {
		return nil
	}
	err := p.write(path, write, stdout)
	p.sent = err == nil
	if err != nil {
		err = fmt.Errorf("passtime: writing the CPU profile: %w", err)
		Warn(stderr, err)
	}
	return err
}

func (p *Profile) write(path string, write func(io.Writer, bool) error, stdout io.Writer) error {
	if isFolder(path) {
		if err := os.MkdirAll(path, 0o777); err != nil {
			return err
		}
		if p.own == "" {
			p.own = UniqueName(".pprof")
		}
		path += p.own
	}
	now, err := os.Stat(path)
	stays := err == nil && p.last != nil && os.SameFile(now, p.last) && now.Size() == p.last.Size()
	// A profile drops the error of closing its gzip stream, so it must not write to the file itself.
	var data bytes.Buffer
	if err := write(&data, p.sent && !stays); err != nil {
		return err
	}
	save := func(w io.Writer) error { _, err := data.WriteTo(w); return err }
	p.last = nil
	switch {
	case path == "-":
		return save(stdout)
	case isStream(path):
		return writeTo(path, os.O_APPEND, save)
	}
	if err := replace(path, save); err != nil {
		return err
	}
	p.last, _ = os.Stat(path) // it may have been taken away at once
	return nil
}
