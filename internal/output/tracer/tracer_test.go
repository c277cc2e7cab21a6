package tracer

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

const header = "go 1.26 trace\x00\x00\x00"

func feed(in *intake, generations ...byte) (string, error) {
	_, _ = in.Write([]byte(header))
	for _, generation := range generations {
		_, _ = in.Write([]byte{'b', generation})
		_, _ = in.Write([]byte{'.'})
	}
	var got string
	err := in.take(func(b []byte) error {
		got = string(b)
		return nil
	})
	return got, err
}

func TestEachGenerationIsTakenOnce(t *testing.T) {
	var in intake
	if got, err := feed(&in, '3', '4'); got != header+"b3.b4." || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := feed(&in, '4', '5'); got != "b5." || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := feed(&in, '7'); got != "" || !errors.Is(err, ErrGap) {
		t.Errorf("after a gap: got %q, %v", got, err)
	}
}

func TestCutToWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace")
	var data []byte
	tracer, err := Start(func(generations []byte) error {
		data = append(data, generations...)
		return nil
	}, false)
	if err != nil {
		t.Skip(err)
	}
	firstErr := tracer.Write()
	first := tracer.Size()
	err = errors.Join(firstErr, tracer.Write())
	tracer.Stop()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ size, least, most int64 }{
		{tracer.Size(), tracer.Size(), tracer.Size()}, {tracer.Size() - 1, first, tracer.Size() - 2}, {first + 3, first, first},
	} {
		err := errors.Join(os.WriteFile(path, data[:c.size], 0o666), CutToWhole(path))
		if info, _ := os.Stat(path); err != nil || info.Size() < c.least || info.Size() > c.most {
			t.Errorf("%+v: got %d, %v", c, info.Size(), err)
		}
	}
	if err := errors.Join(os.Truncate(path, 20), CutToWhole(path)); !errors.Is(err, ErrEmpty) {
		t.Errorf("got %v", err)
	}
}
