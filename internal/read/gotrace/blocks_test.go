package gotrace

import (
	"fmt"
	"os"
	"slices"
	"testing"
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
