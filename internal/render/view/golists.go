package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// A testRow is a test's timer, and its row in the schedule if it has one.
type testRow struct {
	snapshot.Row
	scheduled *schedule.Row
}

func (r testRow) time() time.Duration { return r.Sums.Time(snapshot.Self) }

// saving returns -1 if that is unknown.
func (r testRow) saving() time.Duration {
	if r.scheduled == nil || r.scheduled.Saving == nil {
		return -1
	}
	return *r.scheduled.Saving
}

func (v *View) testRows() (rows listRows[testRow]) {
	scheduled := map[snapshot.Key]*schedule.Row{}
	if s := v.opts.Schedule; s != nil {
		for i := range s.Rows {
			scheduled[s.Rows[i].Key()] = &s.Rows[i]
		}
	}
	for _, r := range v.Timers(snapshot.Wall).All() {
		if r.Group == verdict.TestGroup && !r.IsOther() {
			rows = append(rows, testRow{r, scheduled[snapshot.ByName(r.Key)]})
		}
	}
	slices.SortStableFunc(rows, func(a, b testRow) int { return cmp.Compare(b.saving(), a.saving()) })
	return rows[:min(len(rows), longestList)]
}

func (v *View) testList() List {
	found := v.verdict()
	if found.Go == nil {
		return List{}
	}
	rows := v.testRows()
	if len(rows) == 0 {
		return List{}
	}
	l := List{ID: "tests", Title: "Tests", About: "A test's time leaves out its subtests, and its pause for a turn to run in parallel."}
	l.Columns = []ListColumn{rows.text("Test", "", func(r testRow) string { return r.Name })}
	first := rows[0]
	if first.saving() >= 0 {
		l.Columns = append(l.Columns,
			rows.time("Saving", "How much sooner the run would end if it took half as long", testRow.saving),
			rows.share(found.Go.Elapsed, testRow.saving))
	}
	l.Columns = append(l.Columns, rows.time("Time", "", testRow.time))

	lead := fmt.Sprintf("The slowest test is %s, at %s.", goName(first.Name), units.Duration(first.time()))
	if first.saving() > 0 {
		lead = fmt.Sprintf("Of the tests, look at %s: if it took half as long, the run would end %s (%s) sooner.",
			goName(first.Name), units.Duration(first.saving()), units.Share(first.saving(), found.Go.Elapsed))
	}
	l.Answer = []string{lead, sayGoCaveats(found.Go)}
	for _, c := range found.Go.Changes {
		if c.Kind != schedule.DropImport {
			l.Answer = append(l.Answer, sayChange(c, found.Go.Elapsed))
		}
	}
	l.Answer = nonEmpty(append(l.Answer, sayInside(found.Go))...)
	return l
}

func (v *View) importList() List {
	s := v.opts.Schedule
	if s == nil {
		return List{}
	}
	rows := listRows[schedule.Change](slices.Clone(s.Changes))
	rows = slices.DeleteFunc(rows, func(c schedule.Change) bool { return c.Kind != schedule.DropImport })
	if len(rows) == 0 {
		return List{}
	}
	saving := func(c schedule.Change) time.Duration { return c.Saving }
	return List{
		ID: "imports", Title: "Imports", Answer: []string{sayChange(rows[0], s.Elapsed)},
		About: "How much sooner the build would end without an import.",
		Columns: []ListColumn{
			rows.text("Import", "", func(c schedule.Change) string { return c.Name }),
			rows.time("Saving", "", saving),
			rows.share(s.Elapsed, saving),
			rows.time("Work", "What only it brings in, summed over workers", func(c schedule.Change) time.Duration { return c.Work }),
			figureColumn(rows, "Packages", "Those that only it brings in", func(c schedule.Change) int { return c.Packages }, strconv.Itoa),
			rows.text("Imported by", "", func(c schedule.Change) string { return strings.Join(c.By, ", ") }),
		},
	}
}

func (v *View) rootList() List {
	g := v.opts.Go
	if g == nil {
		return List{}
	}
	rows := listRows[verdict.Root](g.Roots)
	return List{
		ID: "rebuilt", Title: "Rebuilt", Answer: nonEmpty(sayRebuilds(g)),
		About: "A root was rebuilt though nothing that it imports was. A package may follow from several.",
		Columns: []ListColumn{
			rows.text("Root", "", func(r verdict.Root) string { return r.Package }),
			rows.time("Compiling", "Of it and all that followed from it", func(r verdict.Root) time.Duration { return r.Time }),
			figureColumn(rows, "Packages", "", func(r verdict.Root) int { return r.Packages }, strconv.Itoa),
		},
	}
}
