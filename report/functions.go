package report

import (
	"bufio"
	"cmp"
	"slices"

	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/internal/text"
)

// writeFunctions lists the first few functions of the costliest rows.
func writeFunctions(b *bufio.Writer, s *Snapshot, by ranking) {
	const mostRows, mostFunctions = 5, 5
	functions := functionList.byTimer(s)
	var rows []*Row
	for i := range s.Rows {
		if r := &s.Rows[i]; r.Run == 0 && r.Group != rules.RuntimeGroup && len(functions[r.timer()]) > 0 {
			rows = append(rows, r)
		}
	}
	if len(rows) == 0 {
		return
	}
	sortRows(rows, by)
	t := text.NewTable("rrrl")
	t.Add("cpu", "share", "alloc", "name")
	for _, r := range rows[:min(len(rows), mostRows)] {
		t.Add(text.Duration(r.cpu()), "", text.Bytes(r.Allocated), text.Shorten(rules.Qualify(r.Group, r.label()), lineWidth-30))
		own := functions[r.timer()]
		if by == rules.Memory {
			slices.SortStableFunc(own, func(a, b *Function) int { return cmp.Compare(b.Allocated, a.Allocated) })
		}
		for _, f := range own[:min(len(own), mostFunctions)] {
			t.Add(text.Duration(f.CPU), text.Share(f.CPU, r.cpu()), text.Bytes(f.Allocated), "  "+text.Shorten(text.Printable(f.Function), lineWidth-32))
		}
	}
	b.WriteString("Hottest functions\n")
	t.Write(b)
	b.WriteByte('\n')
}
