package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
)

// WriteText writes one table for each group that has rows, in the layout of
// LLVM's -time-passes. The wall column is Self. Notes on parallelism, open
// spans and problems follow the tables.
func WriteText(w io.Writer, s *Snapshot) error { return newViewer(s, view.Options{}).WriteText(w) }

func (v *viewer) WriteText(w io.Writer) error {
	b := bufio.NewWriter(w)
	for _, sec := range sections(v.s, snapshot.Wall) {
		writeLLVMTable(b, sec)
	}
	writeParagraph(b, v.Caution())
	v.writeNotes(b)
	return b.Flush()
}

// An llvmColumn picks a number of seconds from a row.
type llvmColumn struct {
	heading string
	seconds func(*Row) float64
}

var (
	userColumn   = llvmColumn{"   ---User Time---", func(r *Row) float64 { return seconds(r.User) }}
	systemColumn = llvmColumn{"   --System Time--", func(r *Row) float64 { return seconds(r.System) }}
	cpuColumn    = llvmColumn{"   --User+System--", func(r *Row) float64 { return seconds(r.User) + seconds(r.System) }}
	wallColumn   = llvmColumn{"   ---Wall Time---", func(r *Row) float64 { return seconds(r.Self) }}
)

// seconds divides once, as LLVM does. Duration.Seconds adds two parts, which
// can round the fourth decimal the other way.
func seconds(d time.Duration) float64 { return float64(d) / 1e9 }

func writeLLVMTable(b *bufio.Writer, sec *section) {
	var sum Row
	rowFields.Set(&sum, sec.sum)
	var columns []llvmColumn
	for _, c := range []llvmColumn{userColumn, systemColumn, cpuColumn} {
		if c.seconds(&sum) != 0 {
			columns = append(columns, c)
		}
	}
	headline := cpuColumn
	if len(columns) == 0 {
		headline = wallColumn
	}
	columns = append(columns, wallColumn)

	writeBanner(b, strings.Repeat(" ", max(0, 80-len(sec.title))/2)+sec.title)
	fmt.Fprintf(b, "  Total Execution Time: %.4f seconds (%.4f wall clock)\n\n", headline.seconds(&sum), seconds(sum.Self))
	for _, c := range columns {
		b.WriteString(c.heading)
	}
	b.WriteString("  --- Name ---\n")

	line := func(r *Row, label string) {
		for _, c := range columns {
			if v, total := c.seconds(r), c.seconds(&sum); total < 1e-7 {
				b.WriteString("        -----     ")
			} else {
				fmt.Fprintf(b, "  %7.4f (%5.1f%%)", v, v*100/total)
			}
		}
		b.WriteString("  ")
		b.WriteString(label)
		b.WriteByte('\n')
	}
	for _, r := range sec.rows {
		line(r, clean.Printable(r.label()))
	}
	line(&sum, "Total")
	b.WriteByte('\n')
}

func writeBanner(b *bufio.Writer, line string) {
	rule := "===" + strings.Repeat("-", 73) + "===\n"
	b.WriteString(rule + line + "\n" + rule)
}
