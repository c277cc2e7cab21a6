package view

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/llvm"
)

// WriteText writes each group in the layout of LLVM's -time-passes, and then the notes.
func (v *View) WriteText(w io.Writer) error {
	b := bufio.NewWriter(w)
	for _, section := range v.Sections(snapshot.Wall) {
		writeLLVMTable(b, section)
	}
	writeParagraph(b, v.Caution())
	v.writeNotes(b)
	return b.Flush()
}

// An llvmColumn is no column.Column: LLVM fixes its heading, and adds its parts as floats.
type llvmColumn struct {
	heading string
	parts   []snapshot.Quantity
}

var (
	userColumn   = llvmColumn{"   ---User Time---", []snapshot.Quantity{snapshot.User}}
	systemColumn = llvmColumn{"   --System Time--", []snapshot.Quantity{snapshot.System}}
	cpuColumn    = llvmColumn{"   --User+System--", []snapshot.Quantity{snapshot.User, snapshot.System}}
	wallColumn   = llvmColumn{"   ---Wall Time---", []snapshot.Quantity{snapshot.Self}}
)

func (c llvmColumn) seconds(sums *snapshot.Sums) (seconds float64) {
	for _, q := range c.parts {
		seconds += llvm.Seconds(sums.Time(q))
	}
	return seconds
}

func writeLLVMTable(b *bufio.Writer, section *figures.Section) {
	sum := &section.Sum
	var columns []llvmColumn
	for _, c := range []llvmColumn{userColumn, systemColumn, cpuColumn} {
		if c.seconds(sum) != 0 {
			columns = append(columns, c)
		}
	}
	headline := cpuColumn
	if len(columns) == 0 {
		headline = wallColumn
	}
	columns = append(columns, wallColumn)

	title := clean.Printable(section.Title)
	b.WriteString(llvm.Banner(strings.Repeat(" ", max(0, 80-len(title))/2) + title))
	fmt.Fprintf(b, "  Total Execution Time: %.4f seconds (%.4f wall clock)\n\n", headline.seconds(sum), wallColumn.seconds(sum))
	for _, c := range columns {
		b.WriteString(c.heading)
	}
	b.WriteString("  --- Name ---\n")

	line := func(sums *snapshot.Sums, label string) {
		for _, c := range columns {
			part, total := c.seconds(sums), c.seconds(sum)
			if total < 1e-7 {
				b.WriteString("        -----     ")
			} else {
				fmt.Fprintf(b, "  %7.4f (%5.1f%%)", part, part*100/total)
			}
		}
		b.WriteString("  ")
		b.WriteString(label)
		b.WriteByte('\n')
	}
	for i := range section.Rows.Len {
		r := section.Rows.At(i)
		line(&r.Sums, clean.Printable(r.Title()))
	}
	line(sum, "Total")
	b.WriteByte('\n')
}
