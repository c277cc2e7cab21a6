package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/internal/text"
)

// WriteTable writes one table for each group that has rows, costliest first: by CPU time
// if there is any, and otherwise by Self. It shows count, self, total, share, mean,
// percentiles, max and the slowest input, and any CPU time and allocation. With samples,
// the hottest functions of the costliest rows follow.
//
// The share is of the group, or with samples of all rows. The mean is the Self of an
// ended run.
func WriteTable(w io.Writer, s *Snapshot) error {
	s = s.orEmpty()
	view, sum := rules.ViewOf(w), sumOf(s.Rows)
	if view.OnlyCautions {
		_, err := io.WriteString(w, cmp.Or(view.Caution, caution(s, sum)))
		return err
	}
	b := bufio.NewWriter(w)
	writeCaution(b, cmp.Or(view.Caution, caution(s, sum)))
	t := tabulator{s: s, sum: sum, inputs: inputList.byTimer(s), distributions: map[timerKey]*Distribution{}, open: openRuns(s)}
	for i := range s.Distributions {
		t.distributions[s.Distributions[i].timer()] = &s.Distributions[i]
	}
	for _, sec := range sections(s, view.Metric) {
		b.WriteString(sec.title + "\n")
		t.write(b, sec)
		b.WriteByte('\n')
	}
	writeFunctions(b, s, rankingOf(view.Metric, sum, s.Sampled))
	if t.doubted {
		b.WriteString("An input marked (?) has under five samples, so it may lead by chance.\n")
	}
	writeNotes(b, s, sum)
	return b.Flush()
}

type tabulator struct {
	s             *Snapshot
	sum           *Row
	inputs        map[timerKey][]*Input
	distributions map[timerKey]*Distribution
	open          map[rowLabel]*openRun
	doubted       bool // an input has been marked (?)
}

// A column is empty in the line of sums unless it adds up.
type column struct {
	heading string
	cell    func(*Row) string
	addsUp  bool
}

func (t *tabulator) columns(sec *section) []column {
	times := func(heading string, of func(*Row) time.Duration, addsUp bool) column {
		return column{heading, func(r *Row) string { return text.Duration(of(r)) }, addsUp}
	}
	percentile := func(heading string, of func(*Distribution) time.Duration) column {
		return column{heading: heading, cell: func(r *Row) string {
			if d := t.distribution(r); d != nil {
				return text.Duration(of(d))
			}
			return "-"
		}}
	}
	whole := &sec.sum
	if t.s.Sampled {
		whole = t.sum
	}
	var (
		count = column{"count", func(r *Row) string { return strconv.FormatInt(r.Count, 10) }, true}
		self  = times("self", func(r *Row) time.Duration { return r.Self }, true)
		cpu   = times("cpu", (*Row).cpu, true)
		total = times("total", func(r *Row) time.Duration { return r.Total }, false)
		share = column{"share", func(r *Row) string { return text.Share(r.cost(sec.by), whole.cost(sec.by)) }, true}
		alloc = column{"alloc", func(r *Row) string { return text.Bytes(r.Allocated) }, true}
		mean  = column{heading: "mean", cell: t.mean}
	)
	columns := []column{count, self, total, share, mean}
	switch {
	case t.s.Sampled && sec.sum.Self == 0 && sec.sum.Count == 0: // the runtime's rows
		return []column{cpu, share, alloc}
	case t.s.Sampled: // there is no room for the rest, which the tree has
		self.heading = "wall"
		columns = []column{cpu, share, alloc, count, self}
	case sec.sum.cpu() != 0:
		columns = slices.Insert(columns, 2, cpu)
	}
	if slices.ContainsFunc(sec.rows, func(r *Row) bool { return t.distribution(r) != nil }) {
		columns = append(columns,
			percentile("p50", func(d *Distribution) time.Duration { return d.P50 }),
			percentile("p90", func(d *Distribution) time.Duration { return d.P90 }),
			percentile("p99", func(d *Distribution) time.Duration { return d.P99 }))
	}
	return append(columns, column{heading: "max", cell: func(r *Row) string { return orDash(r.Max) }})
}

func (t *tabulator) write(b *bufio.Writer, sec *section) {
	columns, last := t.columns(sec), "slowest"
	switch {
	case columns[len(columns)-1].addsUp:
		last = ""
	case slices.ContainsFunc(sec.rows, func(r *Row) bool { return t.costliest(r) != "" }):
		last = "costliest"
	}
	table := text.Layout{Align: "l" + strings.Repeat("r", len(columns)) + "l", Width: lineWidth}
	table.Write(b, len(sec.rows)+2, func(line int, cells []string) {
		cells[0], cells[len(cells)-1] = "name", last
		for i, c := range columns {
			switch cells[i+1] = ""; {
			case line == 0:
				cells[i+1] = c.heading
			case line <= len(sec.rows):
				cells[i+1] = c.cell(sec.rows[line-1])
			case c.addsUp:
				cells[i+1] = c.cell(&sec.sum)
			}
		}
		if line > len(sec.rows) {
			cells[0], cells[len(cells)-1] = "Total", ""
		} else if line > 0 {
			r := sec.rows[line-1]
			cells[0], cells[len(cells)-1] = text.Printable(r.label()), text.Printable(t.input(r))
		}
	})
	noted := 0
	for _, r := range sec.rows {
		run, on := t.longerRun(r), ""
		if run == nil || noted == maxNotes {
			continue
		}
		noted++
		if run.input != "" {
			on = " on " + text.Shorten(text.Printable(run.input), lineWidth/3)
		}
		fmt.Fprintf(b, "  %s is still running%s, for %s: longer than any run that ended.\n", text.Shorten(text.Printable(r.label()), lineWidth/4), on, text.Duration(run.age))
	}
}

// distribution returns that of a row, unless it lacks many of the runs, as in a merge
// with snapshots that have none.
func (t *tabulator) distribution(r *Row) *Distribution {
	if d := t.distributions[r.timer()]; d != nil && r.Run == 0 && (len(d.Buckets) == 0 || d.runs() >= 0.9*float64(r.Count)) {
		return d
	}
	return nil
}

// costliest returns the input with the most CPU time, or "".
func (t *tabulator) costliest(r *Row) string {
	if inputs := t.inputs[r.timer()]; r.Run == 0 && len(inputs) > 0 && inputs[0].CPU > 0 {
		if t.s.Sampled && len(inputs) > 1 && inputs[0].CPU < leastTelling {
			t.doubted = true
			return inputs[0].Detail + " (?)"
		}
		return inputs[0].Detail
	}
	return ""
}

// input returns the one input to name beside a row.
func (t *tabulator) input(r *Row) string {
	if run := t.longerRun(r); run != nil {
		return strings.TrimSpace(run.input + " (open)")
	}
	slowest := r.Slowest
	if inputs := t.inputs[r.timer()]; slowest == "" && r.Run == 0 && len(inputs) > 0 && inputs[0].Max == r.Max {
		slowest = inputs[0].Detail // of the span around it
	}
	return cmp.Or(t.costliest(r), slowest)
}

func (t *tabulator) mean(r *Row) string {
	if r.Count == 0 {
		return "-"
	}
	open := t.open[rowLabel{r.Group, r.label()}]
	if open == nil {
		return text.Duration(r.Self / time.Duration(r.Count))
	}
	// Work that was attached to an open run cannot be told from the rest.
	return text.Duration(min(max(0, r.Self-open.self)/time.Duration(r.Count), r.Max))
}

// longerRun returns the row's oldest open run, if that is longer than all that ended.
func (t *tabulator) longerRun(r *Row) *openRun {
	if open := t.open[rowLabel{r.Group, r.label()}]; open != nil && open.age > r.Max {
		return open
	}
	return nil
}

type rowLabel struct{ group, label string }

// An openRun is the oldest of a row's open runs, with the self time of all its open spans.
type openRun struct {
	age, self time.Duration
	input     string
}

func openRuns(s *Snapshot) map[rowLabel]*openRun {
	runs := map[rowLabel]*openRun{}
	for _, p := range s.Processes {
		var input string
		for _, o := range p.Open {
			if o.Depth == 0 || o.Attached || o.Detail != "" {
				input = o.Detail
			}
			key := rowLabel{o.Group, cmp.Or(o.Label, o.Name)}
			if runs[key] == nil {
				runs[key] = new(openRun)
			}
			run := runs[key]
			if run.self += min(o.Self, cmp.Or(s.Elapsed, o.Self)); !o.Attached && o.Age > run.age {
				run.age, run.input = o.Age, input
			}
		}
	}
	return runs
}
