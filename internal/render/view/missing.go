package view

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
)

// writeMissing says how many runs another tool's traces left out.
// Nearly every timer of a clang build has some, so only those
// with the most time are listed.
func writeMissing(b *bufio.Writer, problems []snapshot.Problem) {
	const (
		listed    = 5
		nameWidth = 60
	)
	var (
		missing []snapshot.Problem
		runs    int64
	)
	for _, p := range problems {
		if p.Kind == tracefmt.MissingRuns {
			missing = append(missing, p)
			runs += p.Count
		}
	}
	if len(missing) == 0 {
		return
	}
	slices.SortStableFunc(missing, func(a, b snapshot.Problem) int { return cmp.Compare(b.Duration, a.Duration) })
	fmt.Fprintf(b, "Missing: %d run(s) are only in the traces' totals, as they were too short or too many to keep.\n", runs)
	b.WriteString("No count, mean or percentile includes them, and their time went to the spans around them, if any.\n")
	t := layout.NewTable("lrr")
	t.Add("name", "runs", "time")
	for _, p := range missing[:min(len(missing), listed)] {
		t.Add(snapshot.Qualify(p.Group, layout.Shorten(p.Name, nameWidth)), strconv.FormatInt(p.Count, 10), units.Duration(p.Duration))
		runs -= p.Count
	}
	if len(missing) > listed { // their times may overlap, and cannot be added
		t.Add(phrase.Others(len(missing)-listed), strconv.FormatInt(runs, 10))
	}
	t.Write(b)
	b.WriteByte('\n')
}
