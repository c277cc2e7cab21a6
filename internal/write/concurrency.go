package write

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/internal/text"
)

// writeConcurrency writes the parallelism reached on the timelines, if there
// were any, and the timers that ran alone for longest.
func writeConcurrency(w io.Writer, s *analyze.Summary) error {
	c, n := &s.Concurrency, s.Shown
	busy, work := c.Sums()
	if busy <= 0 {
		return nil
	}
	b := bufio.NewWriter(w)
	what := "Parallelism within a process"
	if analyze.CheckMetric(s.Snapshot, rules.CPU) == nil { // then the parallelism goes by that
		what = "Spans running at once in a process, on a core or not"
	}
	if len(c.Levels) == 1 {
		b.WriteString(what + ": 1.00 (every pass ran alone)\n")
		return b.Flush()
	}
	fmt.Fprintf(b, "%s: %.2f on average, %d at most (%s of work in %s)\n\n",
		what, float64(work)/float64(busy), len(c.Levels), text.Duration(work), text.Duration(busy))
	fmt.Fprintf(b, "Ran alone: %s, %s of that time\n", text.Duration(c.Levels[0]), text.Share(c.Levels[0], busy))
	alone := slices.SortedStableFunc(slices.Values(c.Alone), func(a, b timeline.Alone) int { return cmp.Compare(b.Time, a.Time) })
	if len(alone) == 0 {
		return b.Flush()
	}
	t := text.NewTable("lrr")
	t.Add("name", "alone", "share")
	var rest time.Duration
	for i, a := range alone {
		if i < n {
			t.Add(shortName(a.Timer), text.Duration(a.Time), text.Share(a.Time, busy))
		} else {
			rest += a.Time
		}
	}
	if rest > 0 {
		t.Add(text.Others(len(alone)-n), text.Duration(rest), text.Share(rest, busy))
	}
	t.Write(b)
	return b.Flush()
}
