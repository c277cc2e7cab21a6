//go:build !wasm

package child

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSupervisor(t *testing.T) *Supervisor {
	s := Supervise()
	t.Cleanup(s.Close)
	return s
}

func newInput(t *testing.T, source io.Reader, runs int) *Input {
	in, err := newSupervisor(t).Input(source, runs)
	must(t, err)
	t.Cleanup(func() { _ = in.Close() })
	return in
}

// expectRun reads as much as it wants of the next run's input, and returns the rest.
func expectRun(t *testing.T, in *Input, want string) io.Reader {
	t.Helper()
	r, err := in.Next()
	must(t, err)
	got := make([]byte, len(want))
	if _, err := io.ReadFull(r, got); err != nil || string(got) != want {
		t.Fatalf("got %.40q and %v, want %.40q", got, err, want)
	}
	return r
}

func expectEnd(t *testing.T, r io.Reader) {
	t.Helper()
	if rest, err := io.ReadAll(r); err != nil || len(rest) > 0 {
		t.Fatalf("got %.40q and %v, want the end", rest, err)
	}
}

func TestFileIsReadFromWhereItStood(t *testing.T) {
	path := filepath.Join(t.TempDir(), "input")
	must(t, os.WriteFile(path, []byte("header body"), 0o666))
	file, err := os.Open(path)
	must(t, err)
	defer closeAll(file)
	_, err = file.Seek(int64(len("header ")), io.SeekStart)
	must(t, err)
	in := newInput(t, file, 3)
	expectRun(t, in, "bo")
	expectEnd(t, expectRun(t, in, "body"))
	expectEnd(t, expectRun(t, in, "body"))
}

func TestStreamIsRepeated(t *testing.T) {
	content := strings.Repeat("0123456", 100_000)
	in := newInput(t, iotest.DataErrReader(strings.NewReader(content)), 4)
	expectRun(t, in, "")
	expectRun(t, in, content[:100_000])
	expectEnd(t, expectRun(t, in, content))
	expectEnd(t, expectRun(t, in, content))
	must(t, in.Close())
}

func TestPipeThatStaysOpen(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(t, err)
	defer closeAll(reader, writer)
	in := newInput(t, reader, 5)
	sent := ""
	for _, more := range []string{"", "one ", "", "two"} {
		_, err := writer.WriteString(more)
		must(t, err)
		sent += more
		expectRun(t, in, sent)
	}
	must(t, in.Close())
}

func TestInputThatIsPassedThrough(t *testing.T) {
	device, err := os.Open(os.DevNull)
	must(t, err)
	defer closeAll(device)
	for source, runs := range map[io.Reader]int{device: 3, strings.NewReader("once"): 1, nil: 3} {
		if got, err := newInput(t, source, runs).Next(); err != nil || got != source {
			t.Errorf("for %d runs of %v, got %v and %v", runs, source, got, err)
		}
	}
}

func TestInputThatFails(t *testing.T) {
	failure := errors.New("bad medium")
	in := newInput(t, io.MultiReader(strings.NewReader("part"), iotest.ErrReader(failure)), 2)
	expectEnd(t, expectRun(t, in, "part"))
	if _, err := in.Next(); !errors.Is(err, failure) {
		t.Errorf("Next gave %v", err)
	}
	if err := in.Close(); !errors.Is(err, failure) {
		t.Errorf("Close gave %v", err)
	}
}
