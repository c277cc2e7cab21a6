package gotrace

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/record/marks"
)

func TestStoredScheduleOfVersion2(t *testing.T) {
	data, err := os.ReadFile("testdata/schedule-v2.trace")
	if err != nil {
		t.Fatal(err)
	}
	got := mustRead(t, data)
	var rows []string
	for _, r := range got.Snapshot.Rows {
		if r.Count > 0 {
			rows = append(rows, fmt.Sprintf("%s×%d %s", r.Name, r.Count, r.Slowest))
		}
	}
	slices.Sort(rows)
	if !slices.Equal(rows, []string{"parse×2 b.go", "stage×1 all"}) || len(got.Warnings) > 0 || !got.Recorded.Flushed {
		t.Errorf("got %q, and %+v", rows, got)
	}
	if first := got.Schedule.Rows[0]; first.Name.Name != "parse" || first.Detail != "b.go" {
		t.Errorf("got %+v", got.Schedule.Rows)
	}
}

func TestBlockFromAfterTheWallClockWasSetForward(t *testing.T) {
	const written = trace.Time(time.Hour)
	b := newBlocks(new(rawTrace))
	timeOf := b.calibrate(&marks.Block{Tick: 5000, Wall: int64(2 * written), NanosPerTick: 1}, written)
	if got := written.Sub(timeOf(2000)); got < 3000 || got > 3100 {
		t.Errorf("a span began %v before it was written", got)
	}
}

func TestPiecesHaveTheTimesOfTheirEvents(t *testing.T) {
	data, err := os.ReadFile("testdata/schedule-v2.trace")
	if err != nil {
		t.Fatal(err)
	}
	raw := newRawTrace(bytes.NewReader(data), newestKnown)
	r, err := trace.NewReader(raw)
	var pieces int
	for ev := (trace.Event{}); err == nil; ev, err = r.ReadEvent() {
		if ev.Kind() != trace.EventLog || !strings.HasPrefix(ev.Log().Message, string(marks.KindLastPiece)) {
			continue
		}
		next, ok := raw.nextPiece()
		for ok && next.kind != marks.KindLastPiece {
			next, ok = raw.nextPiece()
		}
		if ev.Time().Sub(next.written).Abs() > time.Microsecond {
			t.Errorf("a piece from %d has the time %d", ev.Time(), next.written)
		}
		pieces++
	}
	if pieces == 0 {
		t.Errorf("there was no block before %v", err)
	}
}
