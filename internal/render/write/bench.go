package write

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/column"
)

// procsSuffix is what benchstat takes for GOMAXPROCS at the end of a name.
var procsSuffix = regexp.MustCompile(`-(\d+)$`)

// writeBench writes one line of Go's benchmark format for each row. The whole
// input is one iteration, and its ns/op is the row's Self. If they were measured, its
// CPU time is cpu-ns/op, its allocation B/op, and its part of the peak heap peak-B/op.
func writeBench(w io.Writer, s *analyze.Summary) error {
	b := bufio.NewWriter(w)
	uses := map[string]int{}
	columns := []column.Column{column.Self, column.Total, column.Count}
	for _, c := range []column.Column{column.CPU, column.Alloc} {
		if analyze.CheckMetric(s.Snapshot, c.Metric) == nil {
			columns = append(columns, c)
		}
	}
	if s.Snapshot.PeakHeap > 0 {
		columns = append(columns, column.Peak)
	}
	for _, r := range analyze.Describe(s.Snapshot.Rows).All() {
		base := "BenchmarkTime/" + benchWord(r.Group) + "/" + benchWord(r.Title())
		// benchstat would pool two rows of one name as repeated runs.
		name := base
		for uses[name] > 0 {
			uses[base]++
			name = fmt.Sprintf("%s~%d", base, uses[base])
		}
		uses[name]++
		b.WriteString(name + "\t1")
		l := figures.Line{Row: r}
		for _, c := range columns {
			n, _ := c.Value(&l)
			fmt.Fprintf(b, "\t%d %s", n, c.Bench)
		}
		b.WriteByte('\n')
	}
	return b.Flush()
}

// benchWord replaces what has a meaning in a benchmark's name.
func benchWord(s string) string {
	return procsSuffix.ReplaceAllString(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '/' || r == '=' {
			return '_'
		}
		return r
	}, clean.Printable(s)), "_$1")
}
