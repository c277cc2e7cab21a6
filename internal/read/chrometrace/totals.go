package chrometrace

import (
	"cmp"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
	"github.com/passtime/passtime/report"
)

const totalPrefix = "Total "

// A summary is one of LLVM's "Total NAME" events.
type summary struct {
	report.Total
	process int32
}

// addSummary takes an event that has a summary's name, and reports whether it was
// one. Without arguments it may also be a span, which only the other names tell.
func (r *Reader) addSummary(e *event, length time.Duration) bool {
	if !e.average && e.figure == nil {
		r.doubtful = append(r.doubtful, r.spans.len())
		return false
	}
	count, _ := micros(e.figure)
	total := report.Total{Name: string(e.name[len(totalPrefix):]), Count: count.Microseconds(), Duration: length}
	r.summaries = append(r.summaries, summary{total, r.process(e)})
	r.text += len(e.name)
	r.ownTotals = r.ownTotals || string(e.category) == tracefmt.Total
	return true
}

// settleSummaries drops the doubtful spans that are named after another.
func (r *Reader) settleSummaries() {
	if len(r.doubtful) == 0 {
		return
	}
	names := map[string]bool{}
	for _, l := range r.labels {
		names[l.name] = true
	}
	for _, i := range r.doubtful {
		s := &r.trace.Spans[i]
		if name := strings.TrimPrefix(r.labels[s.Timer].name, totalPrefix); names[name] {
			r.summaries = append(r.summaries, summary{report.Total{Name: name, Duration: s.End - s.Start}, r.trace.Lanes[s.Lane]})
			s.Lane = dropped
		}
	}
}

// totals returns the summaries by process, if the events are wanted.
func (r *Reader) totals() map[int32][]report.Total {
	if !r.opts.Events {
		return nil
	}
	totals := map[int32][]report.Total{}
	for _, s := range r.summaries {
		totals[s.process] = append(totals[s.process], s.Total)
	}
	return totals
}

// missing compares the rows with the totals, which also count the runs that were
// too short or too many to keep. The rows cannot be mended, since nothing says
// which spans were given the time of those.
func (r *Reader) missing(result *timeline.Result) (problems []report.Problem) {
	if len(r.summaries) == 0 {
		return nil
	}
	type gap struct {
		report.Problem
		outermost, nested int64
		noTimer           bool
	}
	gaps := make([]gap, 0, len(r.summaries))
	index := make(map[string]int, len(r.summaries))
	for _, t := range r.summaries {
		i, ok := index[t.Name]
		if !ok {
			i = len(gaps)
			index[t.Name] = len(gaps)
			gaps = append(gaps, gap{Problem: report.Problem{Kind: tracefmt.MissingRuns, Group: snapshot.PassGroup, Name: t.Name}})
		}
		gaps[i].Count += t.Count
		gaps[i].Duration += t.Duration
	}
	for i := range result.Rows {
		row := &result.Rows[i]
		if at, ok := index[cmp.Or(r.renamed[row.Name], row.Name)]; ok {
			g := &gaps[at]
			outermost := result.Outermost[i]
			g.Group = row.Group
			g.Count -= outermost
			g.Duration -= row.Elapsed
			g.outermost += outermost
			g.nested += row.Count - outermost
		}
	}
	for _, t := range r.trace.Timers {
		if t.Group == "" { // a scope or a wait
			if at, ok := index[t.Name]; ok {
				gaps[at].noTimer = true
			}
		}
	}
	problems = make([]report.Problem, 0, len(gaps))
	for _, g := range gaps {
		// A total counts only the outermost runs. An empty one may have been taken for
		// nested, and each span has been rounded to the microsecond.
		beyondDoubt := g.Count > g.nested || g.Count > 0 && g.Duration > time.Duration(g.outermost)*time.Microsecond
		g.Duration = max(0, g.Duration)
		if beyondDoubt && !g.noTimer && g.Name != timeline.WaitName {
			problems = append(problems, g.Problem)
		}
	}
	return problems
}
