package snapshot

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/render/clean"
)

// A Row is a report.Row, or the sum of several, with its quantities as one vector.
type Row struct {
	Key
	Run int
	// Label may be empty. See [Row.Title].
	Label string
	// Builtin says that passtime made the row. Only then does its name say what it holds.
	Builtin bool
	Sums    Sums
	Longest Slowest
}

// Title returns what is printed for the row.
func (r *Row) Title() string { return cmp.Or(r.Label, r.Name) }

// Qualified returns the title, safe to print, with the group if that tells it from a pass.
func (r *Row) Qualified() string {
	if r.IsOutside() {
		return clean.Printable(r.Title())
	}
	return Qualify(r.Group, r.Title())
}

// IsOther reports whether the row stands in for many.
func (r *Row) IsOther() bool { return r.Builtin && r.Name == Other }

// IsOutside reports whether the row holds samples that are no timer's.
func (r *Row) IsOutside() bool { return r.Builtin && IsOutside(r.Group, r.Name) }

// Add adds the runs of o, which came later.
func (r *Row) Add(o *Row) {
	r.Builtin = r.Builtin || o.Builtin
	r.Sums.Add(o.Sums)
	r.Longest.Observe(o.Longest.Length, o.Longest.Detail)
}

// Rows is a list of rows. There may be millions, so each is made when it is asked for.
type Rows struct {
	Len int
	At  func(i int) Row
}

// ListOf returns the list of rows that are at hand.
func ListOf(rows []Row) Rows {
	return Rows{Len: len(rows), At: func(i int) Row { return rows[i] }}
}

// All yields each row with its index.
func (rows Rows) All() iter.Seq2[int, Row] {
	return func(yield func(int, Row) bool) {
		for i := range rows.Len {
			if !yield(i, rows.At(i)) {
				return
			}
		}
	}
}

// Pick returns the rows at some indices.
func (rows Rows) Pick(indices []int) Rows {
	return Rows{Len: len(indices), At: func(i int) Row { return rows.At(indices[i]) }}
}

// ByInstance is the key for [Rows.SumRuns] that keeps the instances of a timer apart.
func ByInstance(k Key) Key { return k }

// ByName is the key for [Rows.SumRuns] that adds up the instances of a timer.
func ByName(k Key) Key { return Key{Group: k.Group, Name: k.Name} }

// SumRuns returns one row for each key, in order of first appearance. A sum has the label
// of the row that has its very key and is no single run, if there is one.
func (rows Rows) SumRuns(key func(Key) Key) []Row {
	var sums []Row
	index := map[Key]int{}
	for _, r := range rows.All() {
		k := key(r.Key)
		at, ok := index[k]
		if !ok {
			at = len(sums)
			index[k] = at
			sums = append(sums, Row{Key: k})
		}
		sums[at].Add(&r)
		if r.Run == 0 && r.Key == k {
			sums[at].Label = r.Label
		}
	}
	return sums
}

// Rank sorts indices of rows so that the costliest comes first, and [Other] last.
func (rows Rows) Rank(indices []int, by Metric) {
	// For a million rows, sorting copies of the keys is far kinder to the cache.
	type key struct {
		cost, self int64
		title      string
		index      int
	}
	keys := make([]key, len(indices))
	for i, index := range indices {
		r := rows.At(index)
		keys[i] = key{r.Sums.Cost(by), r.Sums[Self], r.Title(), index}
		if r.IsOther() {
			keys[i].cost = math.MinInt64
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if a.cost != b.cost || a.self != b.self {
			return cmp.Or(cmp.Compare(b.cost, a.cost), cmp.Compare(b.self, a.self))
		}
		if byTitle := strings.Compare(a.title, b.title); byTitle != 0 {
			return byTitle
		}
		x, y := rows.At(a.index), rows.At(b.index)
		return cmp.Or(x.Compare(y.Key), cmp.Compare(x.Run, y.Run))
	})
	for i, k := range keys {
		indices[i] = k.index
	}
}

// FalseFirst compares two bools.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
