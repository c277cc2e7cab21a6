package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/units"
)

// A List answers one question in sentences, and has a table that bears them out.
type List struct {
	// ID is a word for it, and About says what its first figure means.
	ID, Title, About string
	// Answer is safe to print. The cells are not.
	Answer []string
	// Leads says that it has the verdict's fix, and so comes before the passes.
	Leads bool
	// Columns has the rows' names first.
	Columns []ListColumn
}

// A ListColumn has a cell for each row of a [List].
type ListColumn struct {
	Title, Hint string
	Texts       []string
	// Values is for sorting, and only a column of figures has it. One that is unknown is negative.
	Values []int64
}

// longestList is the most rows that one has.
const longestList = 1000

// Lists returns those that the run has any rows for.
func (v *View) Lists() []List {
	all := []List{v.functionList(), v.testList(), v.importList(), v.rootList()}
	return slices.DeleteFunc(all, func(l List) bool { return len(l.Columns) == 0 || len(l.Columns[0].Texts) == 0 })
}

// listRows makes the columns of a list.
type listRows[T any] []T

func (rows listRows[T]) text(title, hint string, text func(T) string) ListColumn {
	c := ListColumn{Title: title, Hint: hint}
	for _, row := range rows {
		c.Texts = append(c.Texts, text(row))
	}
	return c
}

func figureColumn[T any, N ~int | ~int64](rows []T, title, hint string, value func(T) N, format func(N) string) ListColumn {
	c := ListColumn{Title: title, Hint: hint}
	for _, row := range rows {
		n := value(row)
		text := "?"
		if n >= 0 {
			text = format(n)
		}
		c.Texts = append(c.Texts, text)
		c.Values = append(c.Values, int64(n))
	}
	return c
}

func (rows listRows[T]) time(title, hint string, value func(T) time.Duration) ListColumn {
	return figureColumn(rows, title, hint, value, units.Duration)
}

func (rows listRows[T]) share(elapsed time.Duration, value func(T) time.Duration) ListColumn {
	return figureColumn(rows, "Of run", "Of the elapsed time", value, func(d time.Duration) string { return units.Share(d, elapsed) })
}

// functionList has the tree of the program's own functions. If none of those matters, it has all the functions that there are.
func (v *View) functionList() List {
	s := v.opts.Schedule
	if s == nil {
		return List{}
	}
	found := v.verdict()
	rows := listRows[verdict.Branch](v.evidence.Tree(&found, longestList))
	if len(rows) == 0 {
		for i := range s.Functions {
			rows = append(rows, verdict.Branch{Function: &s.Functions[i]})
		}
	}
	savings := rows.time("Saving", "It is unknown where it would rest on too few samples", verdict.Branch.Rank)
	shares := rows.share(s.Elapsed, verdict.Branch.Rank)
	for i, f := range rows {
		if f.Range != nil { // its rank is never shown
			savings.Texts[i] = f.SavingText()
			shares.Texts[i] = "?"
		}
	}
	return List{
		ID: "functions", Title: "Functions", Answer: []string{sayBestFunction(found.Fix, s)},
		Leads: found.Fix != nil && found.Fix.Culprit != nil,
		About: "How much sooner the run would end if a function, with all that it calls, took half as long.",
		Columns: []ListColumn{
			rows.text("Function", "Each is beneath the one that mostly calls it", func(f verdict.Branch) string {
				return strings.Repeat("    ", f.Depth) + schedule.ShortName(f.Name)
			}),
			savings,
			shares,
			rows.time("Time", "With all that it called, and its sleeps and I/O", func(f verdict.Branch) time.Duration { return f.Time }),
			rows.text("Source", "", func(f verdict.Branch) string { return f.Source }),
		},
	}
}

// sayBestFunction repeats the verdict if that names a function.
func sayBestFunction(fix *verdict.Fix, s *schedule.Schedule) string {
	if fix != nil && (fix.Culprit != nil || fix.Unclear) {
		return sayFix(fix)
	}
	if !slices.ContainsFunc(s.Functions, func(f schedule.Function) bool { return f.Rank() >= 0 }) {
		return "No function's saving can be forecast for this run, so only their times are known."
	}
	f := verdict.BestFunction(s)
	if f == nil {
		return "None of the program's own functions is known to save much."
	}
	saving := f.SavingText()
	if f.Saving != nil {
		saving += " (" + units.Share(*f.Saving, s.Elapsed) + ")"
	}
	return fmt.Sprintf("Of the program's own functions, look at %s: if it took half as long, the run would end %s sooner.",
		clean.Printable(schedule.ShortName(f.Name)), saving)
}
