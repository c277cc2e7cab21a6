package write_test

import (
	"io"
	"testing"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/write"
	"github.com/passtime/passtime/report"
)

func TestEveryFormatCanBeWritten(t *testing.T) {
	for _, f := range write.Formats {
		if f.AtFlush && f.Basic == nil {
			t.Errorf("a program has no writer for -time-format=%s", f.Name)
		}
		if err := f.Write(io.Discard, &analyze.Summary{Snapshot: new(report.Snapshot)}); err != nil {
			t.Errorf("%s%s: %v", f.Name, f.Page, err)
		}
	}
}
