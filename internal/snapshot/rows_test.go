package snapshot

import (
	"slices"
	"testing"
)

func TestSumRuns(t *testing.T) {
	a, second, b := Key{"g", "a", 0}, Key{"g", "a", 2}, Key{"g", "b", 0}
	rows := ListOf([]Row{
		{Key: b, Run: 1, Label: "b #1", Sums: Sums{Self: 1}, Longest: Slowest{1, "x"}},
		{Key: a, Label: "A", Sums: Sums{Self: 2}},
		{Key: second, Label: "A #2", Sums: Sums{Self: 4}},
		{Key: b, Run: 2, Label: "b #2", Builtin: true, Sums: Sums{Self: 8}, Longest: Slowest{8, "y"}},
	})
	sumOfB := Row{Key: b, Builtin: true, Sums: Sums{Self: 9}, Longest: Slowest{8, "y"}}
	if got, want := rows.SumRuns(ByInstance), []Row{sumOfB, rows.At(1), rows.At(2)}; !slices.Equal(got, want) {
		t.Errorf("by instance: got %+v, want %+v", got, want)
	}
	if got, want := rows.SumRuns(ByName), []Row{sumOfB, {Key: a, Label: "A", Sums: Sums{Self: 6}}}; !slices.Equal(got, want) {
		t.Errorf("by name: got %+v, want %+v", got, want)
	}
}
