package schedule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/snapshot"
)

// NameOf returns the name of a timer's row.
func NameOf(group, name string) Name {
	if group == snapshot.PassGroup {
		group = ""
	}
	return Name{name, group}
}

// Key returns the key of the row's timer.
func (n Name) Key() snapshot.Key {
	return snapshot.Key{Group: cmp.Or(n.Group, snapshot.PassGroup), Name: n.Name}
}

// Label returns the name with its group, safe to print.
func (n Name) Label() string { return snapshot.Qualify(n.Group, n.Name) }

// BehindLabel returns that of the row that was waited for, or "".
func (w *Wait) BehindLabel() string { return Name{w.Behind, w.BehindGroup}.Label() }

// Describe returns the wait as a phrase that is safe to print, with names of at most width columns.
func (w *Wait) Describe(width int) string {
	s := layout.Shorten(w.Label(), width) + " " + phrases[w.Reason]
	if w.Behind != "" {
		s += ", behind " + layout.Shorten(w.BehindLabel(), width)
	}
	if w.At != "" {
		s += ", at " + clean.Printable(w.At)
	}
	return s
}

var phrases = map[Reason]string{
	Lock: "waits on a lock", Channel: "waits on a channel", Group: "waits on a group", Sleep: "sleeps",
	IO: "waits for I/O", GC: "waits for the collector", Other: "waits for another reason",
}

// AllNotes returns the notes, after one on whose schedule it is if there were several, and one for each cause of a range.
func (s *Schedule) AllNotes() (notes []string) {
	if s.Others > 0 {
		whose := ""
		if s.Process != "" {
			whose = ", " + layout.Shorten(clean.Printable(s.Process), 40)
		}
		notes = append(notes, fmt.Sprintf("The schedule is that of the longest of %d processes%s.", s.Others+1, whose))
	}
	var doubts []string
	explain := func(r *Range) {
		if r != nil && !slices.Contains(doubts, r.Why) {
			doubts = append(doubts, r.Why)
			notes = append(notes, "Some savings are ranges. "+clean.Printable(r.Why))
		}
	}
	for _, r := range s.Rows {
		explain(r.Range)
	}
	for _, f := range s.Functions {
		if f.IsOwn() {
			explain(f.Range)
		}
	}
	for _, note := range s.Notes {
		notes = append(notes, clean.Printable(note))
	}
	return notes
}
