package diff

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/llvm"
	"github.com/passtime/passtime/report"
)

// A printedForm is how the rows of a build were written down. The zero value is empty.
type printedForm struct {
	titles map[string]string // by group
	tables map[string]int    // by title, how many were read from LLVM's layout
}

// add takes the groups of a part of the build, and how many tables of each were text.
func (l *printedForm) add(groups []report.Group, printed map[string]int) {
	if l.titles == nil {
		l.titles = map[string]string{}
		l.tables = map[string]int{}
	}
	for _, g := range groups {
		if _, ok := l.titles[g.Name]; !ok {
			l.titles[g.Name] = printedTitle(cmp.Or(g.Title, g.Name))
		}
		l.tables[l.titles[g.Name]] += printed[g.Name]
	}
}

func (l *printedForm) title(group string) string {
	if title, ok := l.titles[group]; ok {
		return title
	}
	return printedTitle(group)
}

// A build is the rows of each of its runs, and their layout.
type build struct {
	runs [][]report.Row
	printedForm
}

// pairBuilds makes the rows of two builds comparable where just one of them was read
// from text, and reports whether any was.
//
// Text has titles and labels in place of names, four decimals, and no counts. So
// both builds get one row for each label, with the names of the exact build and
// the precision of the text. A run then equals its own text.
func pairBuilds(before, after *build) bool {
	older, newer := pair(before, after), pair(after, before)
	return older || newer
}

// A line is a row as text shows it.
type line struct {
	title, label string
	number       int
}

// A pairing is what the exact build says about the tables that the other has as text.
type pairing struct {
	exact, printed *build
	groups         map[string]string // by title
	// A number after a label tells instances apart only if the exact build has such
	// instances and no such runs: in text the two can look alike.
	numbered, perRun map[line]bool
	names            map[line]report.Row
}

func pair(exact, printed *build) bool {
	p := pairing{exact, printed, map[string]string{}, map[line]bool{}, map[line]bool{}, map[line]report.Row{}}
	for _, rows := range exact.runs {
		for i := range rows {
			r := &rows[i]
			if l, ok := p.split(exact, r); ok {
				p.groups[l.title] = cmp.Or(p.groups[l.title], r.Group)
				bare := line{l.title, l.label, 0}
				p.numbered[bare] = p.numbered[bare] || l.number > 0
				p.perRun[bare] = p.perRun[bare] || r.Run > 0
			}
		}
	}
	if len(p.groups) == 0 {
		return false
	}
	exactSums := p.sums(exact)
	printedSums := p.sums(printed)
	if len(exact.runs) == len(printed.runs) {
		for run := range exactSums {
			for l, e := range exactSums[run].lines {
				t := printedSums[run].lines[l]
				hasCPU := e.User+e.System > 0
				manager := l.title == snapshot.GroupTitle(snapshot.PassGroup) && llvm.IsManager(l.label)
				switch {
				case t == nil:
					// The reader of text leaves managers out. In a table with no time at all, it
					// takes a pass named Total for the end.
					e.leftOut = manager || e.Self == 0 && !hasCPU
				case manager && hasCPU:
					e.leftOut = true
					t.leftOut = true // the text has only its part in tables without CPU time
				default:
					e.absorb(t)
				}
			}
		}
	}
	for b, runs := range map[*build][]sums{exact: exactSums, printed: printedSums} {
		for run := range runs {
			b.runs[run] = runs[run].rows()
		}
	}
	return true
}

// split returns a row's line, if its table is text in the printed build alone.
func (p *pairing) split(b *build, r *report.Row) (line, bool) {
	title := b.title(r.Group)
	label, number := llvm.CutNumber(strings.TrimSpace(clean.Printable(cmp.Or(r.Label, r.Name))))
	return line{title, label, number}, p.printed.tables[title] > 0 && p.exact.tables[title] == 0
}

// sums holds one run: its lines, and the rows of the tables that need no pairing.
type sums struct {
	lines map[line]*sum
	order []*sum
	other []report.Row
}

type sum struct {
	report.Row
	// slack is how far the text can be off for having been rounded in several
	// reports, where the exact rows were added up before they were rounded.
	slack   time.Duration
	leftOut bool
}

func (p *pairing) sums(b *build) []sums {
	runs := make([]sums, len(b.runs))
	for run, rows := range b.runs {
		s := &runs[run]
		s.lines = map[line]*sum{}
		for i := range rows {
			r := &rows[i]
			l, ok := p.split(b, r)
			if !ok || p.groups[l.title] == "" && b == p.printed {
				s.other = append(s.other, *r)
				continue
			}
			name := report.Row{Group: r.Group, Name: r.Name, Instance: r.Instance, Builtin: r.Builtin}
			if b == p.printed {
				name.Group = p.groups[l.title]
			}
			bare := line{l.title, l.label, 0}
			if numbered, known := p.numbered[bare]; known && !numbered || p.perRun[bare] || r.Run > 0 && !known {
				l = bare
			}
			if _, ok := p.names[l]; !ok {
				p.names[l] = name
			}
			if s.lines[l] == nil {
				s.lines[l] = &sum{Row: p.names[l]}
				s.order = append(s.order, s.lines[l])
			}
			s.lines[l].add(r, int64((p.printed.tables[l.title]-1)/len(p.printed.runs)+1))
		}
	}
	return runs
}

// add adds a row that may have been printed in so many reports.
func (s *sum) add(r *report.Row, reports int64) {
	s.Self += round(r.Self)
	s.User += round(r.User)
	s.System += round(r.System)
	if r.Run > 0 {
		reports = min(reports, r.Count)
	}
	if reports > 1 {
		s.slack += time.Duration(reports+1) * llvm.Rounding
	}
}

// absorb takes the text's times where rounding can explain the difference.
func (s *sum) absorb(t *sum) {
	for _, d := range [...][2]*time.Duration{{&s.Self, &t.Self}, {&s.User, &t.User}, {&s.System, &t.System}} {
		if (*d[0] - *d[1]).Abs() <= s.slack {
			*d[0] = *d[1]
		}
	}
}

func (s *sums) rows() []report.Row {
	rows := s.other
	for _, line := range s.order {
		if !line.leftOut {
			rows = append(rows, line.Row)
		}
	}
	return rows
}

// round goes through the same digits as the text, which a tie may need.
func round(d time.Duration) time.Duration {
	rounded, err := time.ParseDuration(strconv.FormatFloat(float64(d)/1e9, 'f', 4, 64) + "s")
	if err != nil {
		return d // it would be rounded up past the longest Duration
	}
	return rounded
}

// printedTitle returns a title as it is read back from text.
func printedTitle(title string) string {
	title, _ = llvm.CutDots(strings.TrimSpace(clean.Printable(title)))
	return title
}
