package report

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
)

// A section is the rows of one group, in the order that they are printed.
type section struct {
	title string
	rows  []*Row
	sum   snapshot.Sums
	by    snapshot.Metric
}

// sections sorts the rows into their groups, costliest first. A group that the
// snapshot does not declare comes last, under its name.
func sections(s *Snapshot, metric snapshot.Metric) []*section {
	var all []*section
	byName := map[string]*section{}
	declare := func(name, title string) *section {
		sec := byName[name]
		if sec == nil {
			sec = &section{title: clean.Printable(cmp.Or(title, name))}
			byName[name] = sec
			all = append(all, sec)
		}
		return sec
	}
	for _, g := range s.Groups {
		declare(g.Name, g.Title)
	}
	for i := range s.Rows {
		r := &s.Rows[i]
		sec := declare(r.Group, "")
		sec.rows = append(sec.rows, r)
		sec.sum.Add(r.sums())
	}
	for _, sec := range all {
		sec.by = metric.Or(s.Sampled || sec.sum.CPU() > 0)
		sortRows(sec.rows, sec.by)
	}
	return slices.DeleteFunc(all, func(sec *section) bool { return len(sec.rows) == 0 })
}

func (r *Row) label() string { return cmp.Or(r.Label, r.Name) }

// sortRows sorts copies of the keys, which for a million rows is far kinder to the
// cache than following the pointers.
func sortRows(rows []*Row, by snapshot.Metric) {
	type key struct {
		cost  int64
		self  time.Duration
		label string
		row   *Row
	}
	keys := make([]key, len(rows))
	for i, r := range rows {
		keys[i] = key{r.sums().Cost(by), r.Self, r.label(), r}
		if r.Name == snapshot.Other {
			keys[i].cost = math.MinInt64
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if a.cost != b.cost || a.self != b.self {
			return cmp.Or(cmp.Compare(b.cost, a.cost), cmp.Compare(b.self, a.self))
		}
		if byLabel := strings.Compare(a.label, b.label); byLabel != 0 {
			return byLabel
		}
		return cmp.Or(a.row.key().Compare(b.row.key()), cmp.Compare(a.row.Run, b.row.Run))
	})
	for i, k := range keys {
		rows[i] = k.row
	}
}

func compareStats(a, b Stat) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name), compareBools(a.Maximum, b.Maximum))
}

// compareEvents puts each event of a lane after the ones that enclose it.
func compareEvents(a, b Event) int {
	switch {
	case a.Lane != b.Lane:
		return cmp.Compare(a.Lane, b.Lane)
	case a.Start != b.Start:
		return cmp.Compare(a.Start, b.Start)
	case a.Duration != b.Duration:
		return cmp.Compare(b.Duration, a.Duration)
	}
	return cmp.Compare(a.ID, b.ID)
}

// compareBools puts false first.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
