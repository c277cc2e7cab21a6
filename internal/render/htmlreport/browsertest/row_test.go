//go:build !wasm

package browsertest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/logscale"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
	"github.com/passtime/passtime/report"
)

// toggle opens or closes a row, counted from 1.
func (b *tab) toggle(row int) {
	b.t.Helper()
	b.click(fmt.Sprintf("%s:nth-child(%d of :not(.more)) > td > button", rows, row))
}

func TestGoesByCPUTime(t *testing.T) {
	b := open(t, profiled())
	b.want(heads, "Name|CPU|CPU%|Alloc|Wall|Wait|Group|Count|Total|Mean|Max|Costliest input")
	b.want(names, "parse|regalloc|liveness|codegen")
	b.want(rows+":nth-child(2) td", "regalloc|400ms|20.0%|2.00kB|65.0ms|0|pass|2|70.0ms|32.5ms|50.0ms|small")
	b.has("#summary", "CPU in rows2.00sWall time in rows100ms")
	b.has("#verdict", "25.0 cores kept busy")

	for _, by := range []struct{ menu, names, root string }{
		{"bytes", "liveness|parse|regalloc|codegen", "all  3.00GB"},
		{"wall", "regalloc|parse|codegen|liveness", "all  100ms"},
		{"CPU", "parse|regalloc|liveness|codegen", "all  2.00s"},
	} {
		b = b.link() // a menu remembers what was typed a moment ago
		if drawn := b.painted(func() { b.choose("#metric", by.menu) }); !slices.Contains(drawn.Text, by.root) {
			t.Errorf("by %s, the flame graph shows %q", by.menu, drawn.Text)
		}
		b.want(names, by.names)
	}

	byMemory := &analyze.Summary{Snapshot: profiled(), Options: view.Options{Metric: snapshot.Memory}}
	openSummary(t, byMemory).want(names, "liveness|parse|regalloc|codegen")

	pinned := compile()
	pinned.Rows[3].System = ms
	open(t, pinned).want(names, "liveness|regalloc|parse|codegen")
}

func TestNotesAndCautions(t *testing.T) {
	s := compile()
	s.ProcessCPU = 10 * ms
	b := openSummary(t, &analyze.Summary{Snapshot: s, Notes: []string{"Timing is <off>."}})
	b.want("#notes p", "Timing is <off>.|"+view.Of(report.Describe(s), view.Options{}).Caution())
	b.has("#notes", "-time-profile")
}

func TestStillRunning(t *testing.T) {
	s := compile()
	s.Rows[1].Self += 70 * ms
	s.Processes[0].Open = []report.OpenSpan{{Group: "pass", Name: "parse", Label: "parse", Detail: "stuck.go", Age: 70 * ms, Self: 70 * ms}}
	b := open(t, s)
	b.want(rows+":first-child > :nth-last-child(-n+3)", "20.0ms|70.0ms open|stuck.go")
	b.toggle(1)
	b.want(".more .warning", "Still running on stuck.go, for 70.0ms: longer than any run that ended.")
}

func TestOpenRow(t *testing.T) {
	b := openSummary(t, withDetails(t, profiled()))
	b.toggle(2)
	b.want(".more h3", "Costliest inputs|Hottest functions|Length of a run|Wall time against size|Longest runs")
	b.want(".inputs th", "Input|CPU|Elapsed|Self|Runs|Max|Size")
	b.want(".inputs td", "small|300ms|20.0ms|20.0ms|1|20.0ms|10|big|100ms|50.0ms|45.0ms|1|50.0ms|1,000")
	b.want(".functions td", "main.color|300ms|75.0%|500B|main.spill|100ms|25.0%|1.50kB")
	b.want(".runs td", "big|50.0ms|small|20.0ms")

	d := profiled().Distributions[0]
	b.has(".distribution .note",
		fmt.Sprintf("p50 %s, p90 %s, p99 %s.", units.Duration(d.P50), units.Duration(d.P90), units.Duration(d.P99)))
	runs := eval[int](b, `[...document.querySelectorAll(".distribution rect")].reduce((n, bar) => n + parseInt(bar.textContent), 0)`)
	if runs != 100 {
		t.Errorf("the bars hold %d runs, want 100", runs)
	}

	b.has(".growth .note", "about size^2.0")
	// The fitted line ends on the dot of the largest sizes, and rises twice as far as linear growth.
	got := eval[[]float64](b, `{
		const at = (selector, name) => Number([...document.querySelectorAll(".growth " + selector)].at(-1).getAttribute(name));
		[at(".line", "x2") - at(".mark", "cx"), at(".line", "y2") - at(".mark", "cy"),
			(at(".line", "y2") - at(".line", "y1")) / (at(".guide", "y2") - at(".guide", "y1"))]
	}`)
	if math.Hypot(got[0], got[1]) > 1 || math.Abs(got[2]-2) > 0.05 {
		t.Errorf("the line misses by %.1f and %.1f, and rises %.2f times as far", got[0], got[1], got[2])
	}

	b.choose("#metric", "bytes")
	b.want(".functions td:first-child", "main.spill|main.color")

	b.click(".inputs .link")
	b.want("#timeline .chart:focus + .status", "regalloc · small · 20.0ms from 22ms · lane 3")
	b.toggle(3)
	b.want(".more", "")
}

func TestInputsAreSummedOverTheBuild(t *testing.T) {
	s := &report.Snapshot{Rows: []report.Row{{Group: "pass", Name: "Source", Count: 13, Self: 65 * ms}}}
	for i := range 12 {
		s.Processes = append(s.Processes, report.Process{PID: i + 1, Events: []report.Event{
			{Kind: report.EventRun, Group: "pass", Name: "Source", Detail: "everywhere.h", Duration: 5 * ms},
		}})
	}
	s.Processes[7].Events = append(s.Processes[7].Events,
		report.Event{Kind: report.EventRun, Group: "pass", Name: "Source", Detail: "once.h", Start: 5 * ms, Duration: 9 * ms})
	b := openSummary(t, withDetails(t, s))
	b.toggle(1)
	b.want(".inputs td", "everywhere.h|60.0ms|60.0ms|12|5.00ms|once.h|9.00ms|9.00ms|1|9.00ms")
	b.search("once")
	b.want(".inputs td:first-child", "once.h")
	b.search("Source")
	b.want(".inputs td:first-child", "everywhere.h|once.h")
}

func TestLongNames(t *testing.T) {
	name := "/usr/include/" + strings.Repeat("deep/", 80) + "useful_end.h"
	s := compile()
	s.Rows[2].Slowest = name
	b := open(t, s)
	b.toggle(1)
	const cell = ".inputs td:first-child"
	// shown reports whether the i-th character is drawn where the pointer would find it.
	shown := func(i int) bool {
		return eval[bool](b, `{
			const walker = document.createTreeWalker(document.querySelector(%q), NodeFilter.SHOW_TEXT), range = new Range();
			let i = %d;
			while (i >= walker.nextNode().length) i -= walker.currentNode.length;
			range.setStart(walker.currentNode, i);
			range.setEnd(walker.currentNode, i + 1);
			const r = range.getBoundingClientRect();
			document.elementFromPoint(r.left + r.width / 2, r.top + r.height / 2) === walker.currentNode.parentElement
		}`, cell, i)
	}
	if start, middle, end := shown(1), shown(len(name)/2), shown(len(name)-1); !start || middle || !end {
		t.Errorf("start, middle and end are shown: %v, %v, %v", start, middle, end)
	}
	eval[bool](b, `document.addEventListener("copy", () => window.copied = String(getSelection())), true`)
	b.focus(cell + " .copy")
	b.press(kb.Enter)
	if got := eval[string](b, `window.copied ?? ""`); got != name || !shown(len(name)/2) {
		t.Errorf("copied %q; the middle is shown: %v", got, shown(len(name)/2))
	}
}

func TestGroupAppliesToTheCharts(t *testing.T) {
	b := open(t, compile())
	b.choose("#group", "An")
	b.want(names, "liveness")
	b.want("#flame .status, #timeline .status", "1 found|1 found")
	b.focus("#timeline .chart")
	b.press("n")
	b.has("#timeline .status", "liveness · big")
}

func TestSearchKeepsRowsThatRanOnAnInput(t *testing.T) {
	b := open(t, compile())
	b.search("small") // only on the timeline
	b.want(names, "regalloc")
	b.want("#flame .status, #timeline .status", "1 found|1 found")

	s := profiled()
	s.Processes = nil
	b = open(t, s)
	for query, want := range map[string]string{"big": "regalloc|liveness", "main.spill": "regalloc"} {
		b.search(query)
		b.want(names, want)
	}
}

func run(name, detail string, start, length time.Duration) report.Event {
	return report.Event{Kind: report.EventRun, Lane: 1, Group: "pass", Name: name, Detail: detail, Start: start, Duration: length}
}

func TestLegacyRowsFindTheirRuns(t *testing.T) {
	b := open(t, &report.Snapshot{
		Rows: []report.Row{
			{Group: "pass", Name: "licm", Label: "Hoisting", Instance: 1, Count: 1, Self: ms},
			{Group: "pass", Name: "licm", Label: "Hoisting #2", Instance: 2, Count: 1, Self: 2 * ms},
		},
		Processes: []report.Process{{Events: []report.Event{run("Hoisting", "first", 0, ms), run("Hoisting", "second", ms, 2*ms)}}},
	})
	b.toggle(1)
	b.want(".runs > .note", "All its runs are on the timeline. Of all its instances.")
	b.want(".runs td:first-child", "second|first")
	b.search("second")
	b.want(names, "Hoisting #2|Hoisting")
}

func TestPerRunRowOpensToItsOwnRun(t *testing.T) {
	s := &report.Snapshot{Processes: make([]report.Process, 1)}
	for i, length := range []time.Duration{9 * ms, 5 * ms, 5 * ms, 4900_000} {
		s.Rows = append(s.Rows, report.Row{
			Group: "pass", Name: "A", Label: snapshot.Label("A", 0, i+1), Run: i + 1, Count: 1, Self: length, Max: length, Slowest: "f",
		})
		if length >= 5*ms {
			s.Processes[0].Events = append(s.Processes[0].Events, run("A", "f", time.Duration(i)*10*ms, length))
		}
	}
	s.Processes[0].Events[0].Duration += 100_000 // while passtime itself waited
	b := open(t, s)
	for i, want := range []string{"9.10ms from 0 ", "5.00ms from 10.0ms", "5.00ms from 20.0ms"} {
		b.toggle(i + 1)
		b.click(".own .link")
		b.has("#timeline .status", want)
	}
	b.toggle(4)
	b.want(".own", "This run took 4.90ms on f. It is not on the timeline, which leaves out runs shorter than the trace's granularity.")
}

func TestSaysWhyRunsAreMissing(t *testing.T) {
	s := compile()
	s.Rows[2].Count = 1500
	s.Rows = append(s.Rows, report.Row{Group: "pass", Name: "tiny", Count: 7})
	s.Problems = []report.Problem{{Kind: tracefmt.MissingRuns, Group: "pass", Name: "parse", Count: 4}}
	b := open(t, s)
	b.has("#notes", "No row counts the 4 runs that the traces left out")
	b.want("#problems", "")
	for row, want := range map[int]string{
		1: "The timeline has 2 of its 1,500 runs: it leaves out those shorter than the trace's granularity.",
		2: "The traces left out 4 more, shorter than the trace's granularity",
		5: "The timeline has none of its 7 runs: it leaves out those shorter than the trace's granularity.",
	} {
		b.toggle(row)
		b.has(".more", want)
	}

	s.Problems = []report.Problem{{Kind: report.LimitEvents, Count: 1}}
	s.Processes = append(s.Processes, report.Process{})
	s.Rows[4].Name = snapshot.Other
	s.Rows[4].Builtin = true
	b = open(t, s)
	b.toggle(1)
	b.has(".more", "granularity, or beyond its limit, or in a process with no trace.")
	b.toggle(5)
	b.want(".more", "Nothing more was recorded of this row.")
}

func TestWholeNumbersAreNotCut(t *testing.T) {
	s := profiled()
	for i := range s.Rows {
		s.Rows[i].Count = 888_888_888
	}
	s.Inputs[0].Size = 88_888_888
	b := openSummary(t, withDetails(t, s))
	b.toggle(2)
	b.has(".inputs td", "88,888,888")
	cut := eval[[]string](b, `[...document.querySelectorAll("td.number")]`+
		`.filter((td) => td.scrollWidth > td.clientWidth).map((td) => td.textContent)`)
	if len(cut) > 0 {
		t.Errorf("%q do not fit their cells", cut)
	}
}

func TestFunctionsIncludeTheMainAllocator(t *testing.T) {
	s := profiled()
	for i := range 30 {
		s.Functions = append(s.Functions, report.Function{
			Group: "pass", Name: "regalloc", Function: fmt.Sprint("main.busy", i), CPU: 200 * ms,
		})
	}
	s.Functions = append(s.Functions, report.Function{
		Group: "pass", Name: "regalloc", Function: "main.init.func1", Source: "a.go:7", Allocated: 9000, Peak: 800,
	})
	b := openAt(t, &analyze.Summary{Snapshot: report.Merge(s)}, "#open=pass/regalloc&metric=memory")
	b.want(".functions th", "Function|Alloc|CPU|CPU%|Peak")
	b.has(".functions tbody tr:first-child", "main.init.func1 (a.go:7)9.00kB")
}

func TestGrowthFindingIsThatOfTheText(t *testing.T) {
	for want, lengthOf := range map[string]func(size int) float64{
		"size^2.0": func(size int) float64 { return float64(size * size * 100) },
		"flat":     func(int) float64 { return 1e6 },
	} {
		var classes logscale.Classes
		for size := 10; size <= 10_000; size += 10 {
			classes.Add(size, lengthOf(size))
		}
		s := compile()
		s.Concurrent = false
		s.Distributions = []report.Distribution{{Group: "pass", Name: "regalloc"}}
		for _, c := range classes {
			s.Distributions[0].Sizes = append(s.Distributions[0].Sizes, report.SizeClass(c))
		}
		s = report.Merge(s)
		finding, _ := view.Of(report.Describe(s), view.Options{}).SayGrowth(snapshot.Key{Group: "pass", Name: "regalloc"})
		b := openAt(t, &analyze.Summary{Snapshot: s}, "#open=pass/regalloc")
		b.has(".growth .note", finding)
		b.has(".growth .note", want)
	}
}

func TestSearchForARowLeavesItsPanelsWhole(t *testing.T) {
	s := profiled()
	s.Inputs[0].Detail = "regalloc.go"
	s.Functions[0].Function = "main.regalloc"
	b := openAt(t, &analyze.Summary{Snapshot: s}, "#open=pass/regalloc&q=regalloc")
	b.want(".inputs td:first-child", "regalloc.go|big")
	b.want(".functions td:first-child", "main.regalloc|main.spill")
	b.search("spill")
	b.want(".functions td:first-child", "main.spill")
}

func TestMeanOfOneRunIsItsMax(t *testing.T) {
	b := open(t, &report.Snapshot{Rows: []report.Row{{Group: "pass", Name: "A", Count: 1, Self: 30 * ms, Total: 30 * ms, Max: 20 * ms}}})
	b.want("#timers td:nth-last-child(-n+3)", "20.0ms|20.0ms|")
}
