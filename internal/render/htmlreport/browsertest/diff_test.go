//go:build !wasm

package browsertest

import (
	"bytes"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/diff"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/render/diffview"
	"github.com/passtime/passtime/internal/render/htmlreport/diffpage"
	"github.com/passtime/passtime/report"
)

func openDiff(t *testing.T, before, after []*analyze.Summary, top int) *tab {
	t.Helper()
	c, err := diff.Builds(before, after, diff.Options{Inputs: 100})
	check(t, err)
	var page bytes.Buffer
	check(t, diffpage.Write(&page, &diffview.Report{Comparison: c, Old: "main", New: "<b>branch", Top: top}))
	return openPage(t, page.Bytes(), "")
}

// oneRun is a build in which A took so long on its two inputs, and B so long on one.
func oneRun(t *testing.T, f, g, b time.Duration) []*analyze.Summary {
	t.Helper()
	return []*analyze.Summary{withDetails(t, &report.Snapshot{
		Rows:      []report.Row{{Group: "pass", Name: "A", Count: 2, Self: f + g}, {Group: "pass", Name: "B", Count: 1, Self: b}},
		Processes: []report.Process{{Events: []report.Event{run("A", "<f>", 0, f), run("A", "g", f, g), run("B", "h", f+g, b)}}},
	})}
}

func TestDiff(t *testing.T) {
	b := openDiff(t, oneRun(t, 100*ms, 50*ms, 10*ms), oneRun(t, 140*ms, 45*ms, 19*ms), 0)
	b.want("h2", "The whole run|By pass|By input")
	b.want("#summary dd", "main|<b>branch")
	b.has("#notes", "Any of this may be noise")
	b.want("#totals td", "Total|+44.0ms|+27.5%|160ms|204ms")
	b.want("#passes th", "Name|Delta|Change|Old self|New self|Count")
	b.want("#passes td", "A|+35.0ms|+23.3%|150ms|185ms|2|B|+9.00ms|+90.0%|10.0ms|19.0ms|1")
	b.want("#details td:first-child", "<f>|h|g")
	b.has("#legend", "too few runs to tell a change from noise")
	b.want(".slower, .faster", "")

	for column, want := range map[string]string{"2": "<f>|h|g", "3": "h|<f>|g", "4": "<f>|g|h"} {
		b.click("#details th:nth-child(" + column + ") button")
		b.want("#details td:first-child", want)
	}
	b.search("<f")
	b.click("#passes td button")
	b = b.link()
	b.want("#passes td > button[aria-expanded]", "A")
	b.want(".inputs td", "<f>|+40.0ms|+40.0%|100ms|140ms|1")

	b.do(chromedp.EmulateViewport(360, 1200))
	if !b.inWindow("#passes td:nth-child(2)") {
		t.Error("at phone width, the delta is not in the window")
	}
}

func TestDiffDoesNotColorNoise(t *testing.T) {
	var before, after []*analyze.Summary
	for i := range time.Duration(5) {
		before = append(before, oneRun(t, (100+10*i)*ms, ms, 10*ms+i)...)
		after = append(after, oneRun(t, (101+10*i)*ms, ms, 20*ms+i)...)
	}
	b := openDiff(t, before, after, 0)
	b.want("#passes td:nth-child(3)", "+100.0%|~")
	b.want("#passes td > .slower", "+100.0%")
	b.has("#passes th", "Interval")
	b.want("#legend span", "Red|green")

	b = openDiff(t, before, after, 1)
	b.want("#passes .heading .note", "The largest effect first. 1 more left out.")
}

func TestDiffWithoutInputs(t *testing.T) {
	side := func(self time.Duration) []*analyze.Summary {
		return []*analyze.Summary{{Snapshot: &report.Snapshot{Rows: []report.Row{{Group: "pass", Name: "A", Self: self}}}}}
	}
	b := openDiff(t, side(ms), side(2*ms), 0)
	b.want("h2", "The whole run|By pass")
	b.want("#passes td:nth-child(-n+2)", "A|+1.00ms")
}

func TestInputThatIsNewAmongTheTopLeads(t *testing.T) {
	side := func(last string, length time.Duration) (runs []*analyze.Summary) {
		for run := range time.Duration(5) {
			s := &report.Snapshot{InputLimit: 3, Rows: []report.Row{{Group: "pass", Name: "A", Count: 9, Self: 80*ms + length}}}
			for detail, d := range map[string]time.Duration{"f": 30*ms + length/100, "g": 20 * ms, last: length} {
				s.Inputs = append(s.Inputs, report.Input{Group: "pass", Name: "A", Detail: detail, Max: d + run})
			}
			runs = append(runs, &analyze.Summary{Snapshot: report.Merge(s)})
		}
		return runs
	}
	b := openDiff(t, side("h", 10*ms), side("grown", 510*ms), 0)
	b.want("#details tr:first-child td:nth-child(-n+2)", "grown|≥ +500ms")
	b.has("#details tr:first-child td > .slower", "at least")
}

// workers is five runs of a build that loads, sleeping for a while, and then emits on some workers.
func workers(n, sleep time.Duration) (runs []*analyze.Summary) {
	for run := range time.Duration(5) {
		emitting := (800*ms + run*ms) / n
		s := &analyze.Summary{Snapshot: &report.Snapshot{Elapsed: 100*ms + sleep + emitting, Rows: []report.Row{
			{Group: "pass", Name: "emit", Count: 8, Self: n * emitting, User: n*emitting + sleep/10},
			{Group: "pass", Name: "load", Count: 1, Self: 100*ms + sleep, User: 100 * ms},
		}}}
		s.Schedule = &schedule.Schedule{Rows: []schedule.Row{
			{Name: schedule.Name{Name: "emit"}, Running: n * emitting, OnPath: emitting},
			{Name: schedule.Name{Name: "load"}, Running: 100 * ms, Blocked: sleep, OnPath: 100*ms + sleep},
		}}
		runs = append(runs, s)
	}
	return runs
}

func TestDiffNamesThePassThatSleeps(t *testing.T) {
	b := openDiff(t, workers(4, 0), workers(4, 300*ms), 0)
	b.has("#verdict", "load waits 300ms longer")
	b.want("#passes td:first-child", "load|emit")
	b.want("#passes th:nth-child(4)", "Waiting")
	b.want("#passes tr:first-child td:nth-child(4)", "+300ms")
	b.want("#totals th", "Figure|Delta|Change|Old run|New run|Interval")
	b.want("#totals td:first-child", "Elapsed time|CPU time")
}

func TestDiffSaysLessParallel(t *testing.T) {
	b := openDiff(t, workers(4, 0), workers(1, 0), 0)
	b.has("#verdict", ": the run is less parallel, as its parallelism went from 3.0 to 1.0.")
	b.want("#passes td > .slower", "")
}
