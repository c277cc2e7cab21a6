package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
)

// Names in the verdict are cut to these widths, which keep each sentence within two lines.
const passWidth, inputWidth, functionWidth = 40, 50, 64

func (v *viewer) Verdict() []string {
	return slices.DeleteFunc([]string{v.totals(), v.advice(), v.cores(), v.holder()}, func(s string) bool { return s == "" })
}

func (v *viewer) WriteVerdict(b *bufio.Writer) {
	verdict := v.Verdict()
	for _, sentence := range verdict {
		b.WriteString(v.bold(layout.Wrap(sentence, summaryWidth)) + "\n")
	}
	if len(verdict) > 0 {
		b.WriteByte('\n')
	}
}

func (v *viewer) bold(s string) string { return layout.Bold(s, v.Color) }

// totals gives the figures of the whole run.
func (v *viewer) totals() string {
	s, elapsed, cpu, cores := v.s, v.s.Elapsed, v.s.ProcessCPU, v.s.Cores
	if cpu == 0 && s.Sampled && !v.Partial {
		cpu = v.sum.CPU()
	}
	if len(s.Processes) > 1 { // they may have run on several machines
		cores = 0
	}
	if len(s.Rows) == 0 && v.Command == nil {
		return ""
	}
	if v.Schedule != nil && v.Schedule.Others == 0 && len(s.Processes) <= 1 {
		cores = v.Schedule.Cores
	}
	runs := 1
	if c := v.Command; c != nil {
		elapsed, cpu, runs = c.Elapsed, c.CPU, c.Runs
	}
	var parts []string
	if elapsed > 0 {
		parts = append(parts, "elapsed time "+units.Duration(elapsed))
	}
	if cpu > 0 {
		parts = append(parts, "CPU time "+units.Duration(cpu))
	}
	switch busy := float64(cpu) / float64(elapsed); {
	case cpu == 0 || elapsed < samplePeriod: // the two clocks are not read at one instant
	case cores > 0 && busy < float64(cores)+0.05:
		parts = append(parts, fmt.Sprintf("%.1f of %s kept busy", busy, phrase.Plural(cores, "core")))
	default:
		parts = append(parts, fmt.Sprintf("%.1f cores kept busy", busy))
	}
	if s.PeakHeap > 0 {
		parts = append(parts, "peak heap "+units.Bytes(s.PeakHeap))
	} else if v.Command != nil && v.Command.Resident > 0 {
		parts = append(parts, "peak resident memory "+units.Bytes(v.Command.Resident))
	}
	if len(parts) == 0 {
		return ""
	}
	line := strings.Join(parts, ", ") + "."
	if runs > 1 {
		return fmt.Sprintf("Over %d runs: %s", runs, line)
	}
	if v.Command != nil && v.Command.Among != "" {
		line += " " + v.Command.Among
	}
	return strings.ToUpper(line[:1]) + line[1:]
}

// leader returns the costliest timer by a metric, or nil if none has any of it.
func (v *viewer) leader(by snapshot.Metric) *Row {
	var rows []*Row
	for _, r := range v.byTimer() {
		isPass := !strings.HasPrefix(r.Name, "(") || !strings.HasSuffix(r.Name, ")") // unlike (other) and (no timer)
		if isPass && r.sums().Cost(by) > 0 {
			rows = append(rows, r)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	sortRows(rows, by)
	return rows[0]
}

func labelOf(r *Row) string { return layout.Shorten(snapshot.Qualify(r.Group, r.label()), passWidth) }

// fix returns the schedule's row with the largest saving, or nil if the report does not go by that.
func (v *viewer) fix() *schedule.Row {
	if v.Schedule == nil || v.by.InBytes() || len(v.Schedule.Rows) == 0 || v.Schedule.Rows[0].Saving == nil {
		return nil
	}
	return &v.Schedule.Rows[0]
}

// advice names the pass that matters most, with its input and function where those are known.
func (v *viewer) advice() string {
	if fix := v.fix(); fix != nil {
		if 200**fix.Saving < v.Schedule.Elapsed {
			return "No one pass decides the elapsed time: halving any would save under 0.5% of it."
		}
		input := ""
		if 10*fix.DetailOnPath >= fix.OnPath {
			input = fix.Detail
		}
		// A row that mostly sleeps is not explained by where its CPU time went.
		function := v.hottest(fix.Key(), snapshot.CPU)
		if 2*fix.Running < fix.OnPath {
			function = ""
		}
		return fmt.Sprintf("Fix %s first: if it took half as long, the run would end %s (%s) sooner.%s%s",
			layout.Shorten(fix.Label(), passWidth), units.Duration(*fix.Saving), units.Share(*fix.Saving, v.Schedule.Elapsed),
			its("costliest input on the critical path", input, inputWidth), its("hottest function", function, functionWidth))
	}
	r := v.leader(v.by)
	if r == nil || v.by == snapshot.CPU && v.s.Sampled && r.User+r.System < leastTelling {
		return ""
	}
	what := map[snapshot.Metric]string{
		snapshot.CPU: "uses the most CPU time", snapshot.Wall: "has the most wall time", snapshot.Memory: "allocates the most", snapshot.PeakMemory: "holds the most of the peak heap",
	}[v.by]
	unit, cost, where := view.Nanoseconds, r.sums().Cost(v.by), ""
	if v.by.InBytes() {
		unit, where = view.Bytes, its("main allocator", v.hottest(r.key(), v.by), functionWidth)
	} else if v.by == snapshot.CPU {
		where = its("costliest input", v.line(r).Costliest, inputWidth) + its("hottest function", v.hottest(r.key(), v.by), functionWidth)
	}
	share := ""
	if !v.Partial {
		share = " (" + units.Share(cost, v.sum.Cost(v.by)) + ")"
	}
	return fmt.Sprintf("Of the passes, %s %s: %s%s.%s", labelOf(r), what, unit.Format(cost), share, where)
}

// hottest returns the first function of a timer, or "" if it has none that stands out.
func (v *viewer) hottest(k snapshot.Key, by snapshot.Metric) string {
	for _, f := range v.functions.First(k, 1, by) {
		if by.InBytes() || f.CPU >= leastTelling {
			return view.FunctionName(f.Name, f.Source)
		}
	}
	return ""
}

// its returns a sentence that names a part of a pass, or "" if the name is unknown.
func its(part, name string, width int) string {
	if name == "" {
		return ""
	}
	return " Its " + part + " is " + layout.Shorten(clean.Printable(name), width) + "."
}

// cores says whether more would help.
func (v *viewer) cores() string {
	s := v.Schedule
	if s == nil || len(s.Forecast) == 0 {
		return ""
	}
	most := s.Forecast[len(s.Forecast)-1]
	if most.Cores <= s.Cores {
		return ""
	}
	same := ""
	if s.SameWorkers {
		same = "with the same workers "
	}
	switch next := s.Forecast[slices.IndexFunc(s.Forecast, func(f schedule.Forecast) bool { return f.Cores >= min(2*s.Cores, most.Cores) })]; {
	case 10*most.Elapsed <= 9*s.Elapsed && next != most:
		return fmt.Sprintf("More cores would help: %sit would take %s on %d, and %s on %d.", same, units.Duration(next.Elapsed), next.Cores, units.Duration(most.Elapsed), most.Cores)
	case 10*most.Elapsed <= 9*s.Elapsed:
		return fmt.Sprintf("More cores would help: %sit would take %s on %d.", same, units.Duration(most.Elapsed), most.Cores)
	case s.SameWorkers && 10*s.Running >= 8*time.Duration(s.Cores)*s.Elapsed:
		return fmt.Sprintf("More cores would not help unless it runs more work at once: on %d it would take %s.", most.Cores, units.Duration(most.Elapsed))
	}
	return fmt.Sprintf("More cores would not help: %sit would still take %s on %d.", same, units.Duration(most.Elapsed), most.Cores)
}

// holder names the pass that holds much of the peak heap, unless the advice has.
func (v *viewer) holder() string {
	const worthSaying = 16 << 20
	if v.by == snapshot.PeakMemory || v.s.PeakHeap < worthSaying {
		return ""
	}
	r := v.leader(snapshot.PeakMemory)
	if r == nil || 4*r.Peak < v.s.PeakHeap {
		return ""
	}
	return fmt.Sprintf("Of the peak heap, %s holds the most: %s (%s).", labelOf(r), units.Bytes(r.Peak), units.Share(r.Peak, v.s.PeakHeap))
}
