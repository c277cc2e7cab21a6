//go:build linux || darwin

package output

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestProfileGoesIntoAPipeAndDoesNotReplaceIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Skip(err)
	}
	pipe, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = pipe.Close() }()
	err = new(Profile).Write(path, func(w io.Writer, _ bool) error { _, err := io.WriteString(w, "profile"); return err }, io.Discard,
		io.Discard)
	if got, _ := io.ReadAll(pipe); err != nil || string(got) != "profile" {
		t.Errorf("the pipe has %q: %v", got, err)
	}
}
