//go:build !wasm

package browsertest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/write"
	"github.com/passtime/passtime/report"
)

// inCommand is scheduled as a command of 100ms, whose process started after 20ms.
func inCommand() *analyze.Summary {
	s := scheduled()
	s.Command = &verdict.Command{Elapsed: 100 * ms, CPU: 120 * ms, Runs: 1}
	s.Schedule = schedule.Compose([]*schedule.Schedule{s.Schedule}, s.Snapshot.Start.Add(-20*ms), 100*ms)
	return s
}

func textOf(t *testing.T, s *analyze.Summary, writer write.Writer) string {
	t.Helper()
	var text bytes.Buffer
	check(t, writer(&text, s))
	return text.String()
}

// saysInText checks that the text report has a line that starts with the same cells as each row that matches.
// Columns gives their order in the text, counted from 0.
func (b *tab) saysInText(text, rows string, columns ...int) {
	b.t.Helper()
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.Join(strings.Fields(line), " ")+" ")
	}
	count := eval[int](b, `document.querySelectorAll(%q).length`, rows)
	if count == 0 {
		b.t.Errorf("there is no %s", rows)
	}
	for row := range count {
		cells := strings.Split(b.text(fmt.Sprintf("%s:nth-child(%d) td", rows, row+1)), "|")
		want := ""
		for _, column := range columns {
			want += cells[column] + " "
		}
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, want) }) {
			b.t.Errorf("%s has %q, and the text has not:\n%s", rows, want, text)
		}
	}
}

func TestPanelsSayWhatTheTextSays(t *testing.T) {
	s := inCommand()
	s.Schedule.Rows[1].Saving = nil
	s.Schedule.Rows[1].Range = &schedule.Range{Least: ms, Likely: 10 * ms, Most: 12 * ms, Why: "A join was inferred."}
	s.Schedule.Path[2].Name = schedule.Name{Name: "liveness", Group: "analysis"} // the text folds a short wait for a core
	s.Schedule.Waits[0].Cost = 10 * ms
	text := textOf(t, s, write.Named("table").Write)
	b := openSummary(t, s)
	b.saysInText(text, "#waits tbody tr", 0, 2, 1, 3, 4, 5)
	b.saysInText(text, "#savings tbody tr", 0, 1, 2, 3, 4, 5, 6)
	b.saysInText(text, "#path tbody tr", 0, 3, 1, 2)
	b.saysInText(text, "#cores tbody tr", 0, 2, 1, 3)
	b.has("#savings", "1.00ms to 12.0ms")
	b.has("#notes", "A join was inferred.")
}

func TestTiesRoundAsInTheText(t *testing.T) {
	s := scheduled()
	s.Schedule.Path[1] = schedule.Step{Name: schedule.Name{Name: "parse"}, Duration: 1125 * time.Microsecond}
	s.Schedule.Path[3].Duration = 5 * ms // 6.25%
	openSummary(t, s).saysInText(textOf(t, s, write.Named("table").Write), "#path tbody tr", 0, 3, 1, 2)
}

func TestThereIsOneElapsedTime(t *testing.T) {
	s := inCommand()
	b := openSummary(t, s)
	b.has("#verdict", "Elapsed time 100ms")
	b.want("#summary dt", "Wall time in rows|Runs|Started")
	b.want("#path tbody td:nth-child(2)", "50.0ms|20.0ms|20.0ms|8.00ms|2.00ms")
	b.want("#path tfoot td", "Elapsed time|100ms|100.0%||")
	b.has("#cores svg", "100ms on 2 cores")
	b.search("big")
	b.want("#path td:nth-child(-n+2)", "regalloc|50.0ms|4 other steps|50.0ms|Elapsed time|100ms")
}

func TestRowsPartOfThePathAddsUp(t *testing.T) {
	s := scheduled()
	s.Schedule.Rows[0].OnPath += 2 * ms // in steps too brief to list
	s.Schedule.Path[1].Name.Name = schedule.Brief
	b := openAt(t, s, "#open=pass/regalloc")
	b.want(".path td", "big|50.0ms|Its other steps|2.00ms|In all|52.0ms")
	b.want("#savings tr:first-child td:nth-child(4)", "52.0ms")
}

func TestStepIsWhereItsSpanIs(t *testing.T) {
	b := openSummary(t, inCommand())
	b.point(b.at("#schedule canvas", 0.7, 183))
	b.has("#tooltip", "regallocbig50.0ms from 42ms")
	b.point(b.at("#timeline canvas", 0.7, 22+3*19+9)) // the second track of the second lane
	b.has("#tooltip", "regallocbig50.0ms from 42ms")

	const span = "regalloc · big · 50.0ms from 42ms"
	b.do(chromedp.MouseClickXY(b.at("#schedule canvas", 0.7, 183)))
	b.has("#timeline .status", span)
	b.focus("#schedule .chart")
	b.press(kb.ArrowLeft, kb.ArrowLeft)
	b.has("#timeline .status", "parse · main.go · 20.0ms from 20ms")

	b.click("#path tbody tr:first-child td:nth-child(4) button")
	b.has("#schedule .status", span)
	b.has("#timeline .status", span)
	if !b.inWindow("#timeline .status") {
		t.Error("the start of a step did not lead to the timeline")
	}
}

func TestIdleStretchesAreThoseOfTheChart(t *testing.T) {
	s := scheduled()
	s.Schedule.Slices[1].Busy = [][2]int{{0, 100}, {-1, 100}} // the collector fills the second core
	s.Schedule.Slices[2].Busy = [][2]int{{0, 200}}
	s.Schedule.FindIdle()
	b := openSummary(t, s)
	b.want("#cores td:nth-child(-n+4)", "parse|20.0ms|0|1.0|regalloc|20.0ms|60.0ms|1.0")
	for across, idle := range map[float64]bool{0.2: true, 0.4: false, 0.65: false, 0.9: true} {
		b.point(b.at("#schedule canvas", across, 60))
		tip := b.text("#tooltip")
		if strings.Contains(tip, "idle for 20.0ms") != idle || strings.Contains(tip, "1.0 of 2 cores busy") != idle {
			t.Errorf("at %v of the chart, where idle is %t: %s", across, idle, tip)
		}
	}
}

func TestSearchKeepsAPassInEveryPanel(t *testing.T) {
	s := scheduled()
	s.Snapshot = profiled()
	s.Schedule.Rows = append(s.Schedule.Rows, schedule.Row{Name: schedule.Name{Name: "liveness", Group: "analysis"}, Saving: new(ms)})
	b := openSummary(t, s)
	for query, want := range map[string][2]string{
		"regalloc":            {"regalloc", "regalloc"},
		"small":               {"regalloc", "regalloc"}, // an input that is not on the path
		"main.spill":          {"regalloc", "regalloc"},
		"liveness (analysis)": {"liveness (analysis)", "liveness"},
	} {
		b.search(query)
		b.want("#savings td:first-child", want[0])
		b.want("#timers td:first-child", want[1])
	}
}

func TestEveryColumnCanBeReadAt1280(t *testing.T) {
	s := scheduled()
	s.Snapshot = profiled()
	s.Snapshot.PeakHeap = 999e6
	for i := range s.Snapshot.Rows {
		r := &s.Snapshot.Rows[i]
		r.Peak = 99.9e6
		r.Count = 1_234_567
	}
	s.Schedule.Waits[0].Cost = 10 * ms
	s.Schedule.Rows[0].Saving = nil
	s.Schedule.Rows[0].Range = &schedule.Range{Least: 10 * ms, Likely: 25 * ms, Most: 25 * ms}
	s.Schedule.Functions = someFunctions()
	b := openAt(t, s, "#open=pass/regalloc")
	b.has("#timers th", "Peak")
	cut := eval[[]string](b, `[...document.querySelectorAll("html, .table, th, tr:not(.more) > td")]
		.filter(e => e.scrollWidth > e.clientWidth).map(e => e.localName + ": " + e.textContent.slice(0, 60))`)
	if len(cut) > 0 {
		t.Errorf("cut off: %q", cut)
	}
}

func someFunctions() []schedule.Function {
	return []schedule.Function{
		{Name: "example.com/cc/alloc.Color", Saving: new(20 * ms), Time: 60 * ms, Self: 60 * ms, Source: "color.go:7", Caller: "main.main"},
		{Name: "sort.Sort", Saving: new(10 * ms), Time: 30 * ms},
		{Name: "main.rare", Time: 5 * ms, Self: 5 * ms, Source: "main.go:3"},
	}
}

func TestFunctionsWithTheirSavings(t *testing.T) {
	s := scheduled()
	s.Schedule.Functions = someFunctions()
	b := openSummary(t, s)
	b.has("#functions .answer", "look at alloc.Color: if it took half as long, the run would end 20.0ms (25.0%) sooner.")
	b.want("#functions td", "alloc.Color|20.0ms|25.0%|60.0ms|color.go:7|main.rare|?|?|5.00ms|main.go:3")
	b.saysInText(textOf(t, s, write.Named("summary").Write), "#functions tbody tr", 0, 1, 3, 4)
	b.search("rare")
	b.want("#functions td:first-child", "main.rare")

	for i := range s.Schedule.Rows {
		s.Schedule.Rows[i].Goroutine = true // as in a program with no spans
	}
	b = openSummary(t, s)
	b.has("h2", "Schedule|Functions|What to fix")
	b.has("#functions .answer", "Fix alloc.Color first")
	b.has("#verdict", b.text("#functions .answer"))
}

func TestFunctionWithARange(t *testing.T) {
	s := scheduled()
	s.Schedule.Functions = someFunctions()
	s.Schedule.Functions[0].Saving = nil
	s.Schedule.Functions[0].Range = &schedule.Range{Least: 15 * ms, Likely: 20 * ms, Most: 25 * ms}
	b := openSummary(t, s)
	b.has("#functions .answer", "look at alloc.Color: if it took half as long, the run would end 15.0ms to 25.0ms sooner.")
	b.want("#functions tr:first-child td", "alloc.Color|15.0ms to 25.0ms|?|60.0ms|color.go:7")

	s.Schedule.Functions = someFunctions()[2:]
	openSummary(t, s).has("#functions .answer", "No function's saving can be forecast")
}

// cxx is a compile in which one header costs little by itself, and two templates differ only in the middle.
func cxx() *report.Snapshot {
	s := &report.Snapshot{Processes: make([]report.Process, 1)}
	add := func(name, detail string, start, length time.Duration) {
		e := report.Event{Kind: report.EventRun, Lane: 1, Group: "pass", Name: name, Detail: detail, Start: start, Duration: length}
		s.Processes[0].Events = append(s.Processes[0].Events, e)
	}
	pad := strings.Repeat("std::allocator<char>, ", 20)
	add("Source", "umbrella.h", 0, 50*ms)
	add("Source", "leaf.h", ms, 45*ms)
	add("InstantiateClass", "std::map<"+pad+"int, "+pad+">", 50*ms, 20*ms)
	add("InstantiateClass", "std::map<"+pad+"long, "+pad+">", 70*ms, 10*ms)
	s.Rows = []report.Row{
		{Group: "pass", Name: "Source", Count: 2, Self: 50 * ms, Total: 50 * ms},
		{Group: "pass", Name: "InstantiateClass", Count: 2, Self: 30 * ms, Total: 30 * ms},
	}
	return s
}

func TestInputsGoByTheirWholeCost(t *testing.T) {
	s := withDetails(t, cxx())
	_, text, _ := strings.Cut(textOf(t, s, write.Named("table").ByDetail), "over all passes")
	b := openSummary(t, s)
	b.want("#overall th", "Input|Whole|Self|Most|In timer")
	b.want("#overall tr:first-child td", "umbrella.h|50.0ms|5.00ms|5.00ms|Source")
	b.saysInText(text, "#overall tbody tr", 1, 2, 3, 4)
	b.want("#overall mark", "int|long")
	if !eval[bool](b, `[...document.querySelectorAll("#overall mark")].every(mark =>
		mark.getBoundingClientRect().bottom <= mark.parentElement.getBoundingClientRect().bottom)`) {
		t.Error("a difference is out of sight")
	}
	apart := strings.Contains(text, "int,") && strings.Contains(text, "long,")
	if !apart || strings.Index(text, "umbrella.h") > strings.Index(text, "leaf.h") {
		t.Errorf("the text has the templates alike, or the headers out of order:\n%s", text)
	}
}
