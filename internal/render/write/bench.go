package write

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
)

// procsSuffix is what benchstat takes for GOMAXPROCS at the end of a name.
var procsSuffix = regexp.MustCompile(`-(\d+)$`)

// writeBench writes one line of Go's benchmark format for each row. The whole
// input is one iteration, and its ns/op is the row's Self. If they were measured, its
// CPU time is cpu-ns/op its allocation B/op, and its part of the peak heap peak-B/op.
func writeBench(w io.Writer, s *analyze.Summary) error {
	b := bufio.NewWriter(w)
	uses := map[string]int{}
	hasCPU, hasBytes := analyze.CheckMetric(s.Snapshot, snapshot.CPU) == nil, analyze.CheckMetric(s.Snapshot, snapshot.Memory) == nil
	for _, r := range s.Snapshot.Rows {
		base := "BenchmarkTime/" + benchWord(r.Group) + "/" + benchWord(cmp.Or(r.Label, r.Name))
		// benchstat would pool two rows of one name as repeated runs.
		name := base
		for uses[name] > 0 {
			uses[base]++
			name = fmt.Sprintf("%s~%d", base, uses[base])
		}
		uses[name]++
		fmt.Fprintf(b, "%s\t1\t%d ns/op\t%d total-ns/op\t%d runs/op", name, r.Self.Nanoseconds(), r.Total.Nanoseconds(), r.Count)
		if hasCPU {
			fmt.Fprintf(b, "\t%d cpu-ns/op", analyze.Rows.Get(&r).CPU().Nanoseconds())
		}
		if hasBytes {
			fmt.Fprintf(b, "\t%d B/op", r.Allocated)
		}
		if s.Snapshot.PeakHeap > 0 {
			fmt.Fprintf(b, "\t%d peak-B/op", r.Peak)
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
