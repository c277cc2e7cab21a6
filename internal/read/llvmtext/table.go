package llvmtext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/read/scan"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/llvm"
	"github.com/passtime/passtime/report"
)

// A Table is one group of timers from one process.
type Table struct {
	Title string
	Rows  []Row
	// Total is the Total line, or without one the headline's wall time.
	Total Times
	// MLIR says that rows include those nested in them.
	MLIR bool

	prefix scan.Prefix
	// It has a headline; a Total line; a line of dots in place of rows.
	headed, complete, elided bool
	dotted, hasCPU           bool
	headlineCPU              time.Duration
}

// NewTable returns a whole table.
func NewTable(title string, rows []Row, total Times) *Table {
	return &Table{Title: title, Rows: rows, Total: total, complete: true}
}

func (t *Table) title() string { return cmp.Or(t.Title, snapshot.GroupTitle(snapshot.PassGroup)) }

// Group returns the group of the table's rows.
func (t *Table) Group() report.Group { return groupTitled(t.title()) }

// Elided reports whether rows were replaced with dots.
func (t *Table) Elided() bool { return t.elided }

// Slack is how far rounding can take the sum of the rows from the total.
func (t *Table) Slack() time.Duration { return time.Duration(len(t.Rows)+1) * llvm.Rounding }

// Remainder returns what the total has beyond the listed times, if that is known
// and is more than rounding.
func (t *Table) Remainder(listed Times) (Times, bool) {
	rest := t.Total.Less(listed)
	if !t.complete && t.hasCPU { // the headline does not tell user from system time
		rest.User = max(0, t.headlineCPU-listed.User-listed.System)
	}
	return rest, t.elided && rest.Wall > 0 || rest.Wall > t.Slack()
}

// Plus returns the sum of t and u.
func (t Times) Plus(u Times) Times {
	return Times{t.User + u.User, t.System + u.System, t.Wall + u.Wall, t.Mem + u.Mem}
}

// Less returns what t has beyond u, in each column at least zero.
func (t Times) Less(u Times) Times {
	return Times{max(0, t.User-u.User), max(0, t.System-u.System), max(0, t.Wall-u.Wall), max(0, t.Mem-u.Mem)}
}

// Row returns a row with these times as its own.
func (t Times) Row(group, name string) report.Row {
	t = t.Less(Times{})
	return report.Row{Group: group, Name: name, Label: name, Self: t.Wall, Total: t.Wall, User: t.User, System: t.System, Allocated: t.Mem}
}

// Snapshot returns the rows of one of LLVM's tables, and what may mislead in them.
func (t *Table) Snapshot() (s *report.Snapshot, warnings []string) {
	group := t.Group()
	s = &report.Snapshot{Groups: []report.Group{group}}
	warn := func(format string, args ...any) {
		warnings = append(warnings, fmt.Sprintf("the table %q ", group.Title)+fmt.Sprintf(format, args...))
	}
	var (
		listed   Times
		managers []string
	)
	for _, r := range t.Rows {
		listed = listed.Plus(r.Times)
		// LLVM always has CPU columns. Without them or dots, the table is passtime's,
		// where no row includes another.
		if name, _ := llvm.CutNumber(r.Name); group.Name == snapshot.PassGroup && (t.dotted || t.hasCPU) && llvm.IsManager(name) {
			managers = append(managers, name)
		} else {
			s.Rows = append(s.Rows, r.Row(group.Name, r.Name))
		}
	}
	perRun := number(s.Rows)

	slices.Sort(managers)
	if len(managers) > 0 {
		warn("has pass managers, which include other rows; left out %s", clean.Cut(strings.Join(slices.Compact(managers), ", "), 200))
	}
	switch rest, ok := t.Remainder(listed); {
	case ok:
		unlisted := rest.Row(group.Name, snapshot.Unlisted)
		unlisted.Builtin = true
		s.Rows = append(s.Rows, unlisted)
		if t.complete && !t.elided {
			warn("lacks rows for %s of its Total; that time is in the row %s", units.Duration(rest.Wall), snapshot.Unlisted)
		}
	case !t.complete:
	case listed.Wall > t.Total.Wall+t.Slack():
		warn("has rows of %s, but a Total of %s: another table may be interleaved with it",
			units.Duration(listed.Wall), units.Duration(t.Total.Wall))
	case perRun && rest.Wall > max(time.Millisecond, t.Total.Wall/20):
		warn("has lost %s of its %s to four decimals, since runs under %s read as 0",
			units.Duration(rest.Wall), units.Duration(t.Total.Wall), units.Duration(llvm.Rounding))
	}
	return s, warnings
}

// number reads the "#N" of labels, and reports whether any numbers a run. Runs
// count from "#1". The first instance of a legacy pass has no number, and clang
// prints both kinds in one table.
func number(rows []report.Row) (perRun bool) {
	bare := map[string]bool{}
	first := map[string]bool{}
	for _, r := range rows {
		if name, n := llvm.CutNumber(r.Label); n == 0 {
			bare[name] = true
		} else if n == 1 {
			first[name] = true
		}
	}
	for i := range rows {
		r := &rows[i]
		name, n := llvm.CutNumber(r.Label)
		r.Name = name
		if n > 0 && (first[name] || len(first) > 0 && !bare[name]) {
			r.Run = n
			r.Count = 1
			r.Max = r.Self
		} else {
			r.Instance = n
		}
	}
	return len(first) > 0
}
