package report_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/passtime/passtime/report"
)

func TestMergeOfOneIsACopy(t *testing.T) {
	s := sample()
	got := report.Merge(nil, s)
	if !reflect.DeepEqual(got, s) {
		t.Errorf("got %+v", got)
	}
	got.Rows[0].Count = 9
	got.Tree[0].Count = 9
	got.Processes[0].Events[0].Name = ""
	got.Processes[0].Open[0].Name = ""
	if !reflect.DeepEqual(s, sample()) {
		t.Error("the result shares memory with the argument")
	}
}

func TestMergeTwoProcesses(t *testing.T) {
	other := sample()
	other.Processes[0].ID = "p2"
	other.Stats[0].Value = 5
	other.Rows[1].Max = 9 * ms
	other.Rows[1].Slowest = "slower"
	got := report.Merge(sample(), other)
	want := report.Row{
		Group: "legacy", Name: "ra", Label: "RegAlloc #2", Instance: 2, Count: 80,
		Self: 60 * ms, Total: 60 * ms, Elapsed: 60 * ms, Max: 9 * ms, User: 50 * ms, System: 2 * ms, Slowest: "slower",
	}
	if got.Rows[1] != want || got.Stats[0].Value != 5 || got.Stats[1].Value != 2468 || got.Tree[1].Count != 80 ||
		got.Problems[0].Count != 4 || len(got.Processes) != 2 || got.Elapsed != 20*ms {
		t.Errorf("got %+v", got)
	}
}

func TestTieGoesToTheSnapshotTakenFirst(t *testing.T) {
	// A full drain can begin before an earlier drain of one group.
	group := &report.Snapshot{Start: epoch.Add(1), Elapsed: 3, Rows: []report.Row{{Max: 3, Slowest: "z"}}}
	full := &report.Snapshot{Start: epoch, Elapsed: 7, Rows: []report.Row{{Max: 3, Slowest: "a"}}}
	if got := report.Merge(full, group).Rows[0].Slowest; got != "z" {
		t.Errorf("Slowest = %q", got)
	}
}

func TestMergeTakesTheUnionOfIntervals(t *testing.T) {
	at := func(from, to time.Duration) *report.Snapshot {
		return &report.Snapshot{Start: epoch.Add(from), Elapsed: to - from}
	}
	withGap := report.Merge(at(20, 30), at(0, 10), at(5, 12))
	filled := report.Merge(withGap, at(10, 25))
	unplaced := report.Merge(report.Merge(filled, &report.Snapshot{Elapsed: 7}), &report.Snapshot{Elapsed: 7})
	if withGap.Elapsed != 22 || filled.Elapsed != 30 || filled.Intervals != nil || unplaced.Elapsed != 44 || !unplaced.Start.Equal(epoch) {
		t.Errorf("got %+v\n%+v\n%+v", withGap, filled, unplaced)
	}
}
