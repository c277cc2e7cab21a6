package report

import (
	"cmp"
	"slices"

	"github.com/passtime/passtime/internal/text"
)

// other names what stands in for many rows. It is printed after the rest.
const other = "(other)"

// A section is the rows of one group, in the order that they are printed.
type section struct {
	title string
	rows  []*Row
	sum   Row
}

// sections sorts the rows into their groups, most Self first. A group that the
// snapshot does not declare comes last, under its name.
func sections(s *Snapshot) []*section {
	var all []*section
	byName := map[string]*section{}
	declare := func(name, title string) *section {
		sec := byName[name]
		if sec == nil {
			sec = &section{title: text.Printable(cmp.Or(title, name))}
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
		sec.sum.add(r)
	}
	for _, sec := range all {
		slices.SortFunc(sec.rows, func(a, b *Row) int {
			if (a.Name == other) != (b.Name == other) {
				return compareBools(a.Name == other, b.Name == other)
			}
			if a.Self != b.Self {
				return cmp.Compare(b.Self, a.Self)
			}
			return cmp.Or(cmp.Compare(a.label(), b.label()), compareRows(a, b))
		})
	}
	return slices.DeleteFunc(all, func(sec *section) bool { return len(sec.rows) == 0 })
}

func (r *Row) label() string { return cmp.Or(r.Label, r.Name) }

// compareRows orders the rows of one group.
func compareRows(a, b *Row) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Run, b.Run))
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
