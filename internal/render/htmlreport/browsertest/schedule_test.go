//go:build !wasm

package browsertest

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/passtime/passtime/contrib/debughttp"
	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/registry"
)

// scheduled is compile with its schedule, in which regalloc on "big" decides the end.
func scheduled() *analyze.Summary {
	parse := schedule.Name{Name: "parse"}
	codegen := schedule.Name{Name: "codegen"}
	regalloc := schedule.Name{Name: "regalloc"}
	s := &analyze.Summary{Snapshot: compile()}
	s.Schedule = &schedule.Schedule{
		Start: s.Snapshot.Start, Elapsed: 80 * ms, Cores: 2, Running: 100 * ms,
		Rows: []schedule.Row{
			{Name: regalloc, Running: 70 * ms, Queued: 2 * ms, Saving: new(25 * ms), OnPath: 50 * ms, Detail: "big", DetailOnPath: 50 * ms},
			{Name: parse, Running: 20 * ms, Saving: new(10 * ms), OnPath: 20 * ms},
			{Name: codegen, Running: 10 * ms, Blocked: 50 * ms, Saving: new(4 * ms), OnPath: 8 * ms},
		},
		Forecast: []schedule.Forecast{{Cores: 1, Elapsed: 100 * ms}, {Cores: 2, Elapsed: 80 * ms}, {Cores: 64, Elapsed: 78 * ms}},
		Waits:    []schedule.Wait{{Name: codegen, Reason: schedule.Group, Behind: "regalloc", Blocked: 50 * ms, At: "<gen>.go:9"}},
		Path: []schedule.Step{
			{Name: parse, Detail: "main.go", Duration: 20 * ms}, {Name: schedule.Name{Name: schedule.Queued}, Duration: 2 * ms},
			{Name: regalloc, Detail: "big", Duration: 50 * ms}, {Name: codegen, Duration: 8 * ms},
		},
		Idle: []schedule.Stretch{{Duration: 20 * ms, Busy: 1, Name: parse, Detail: "main.go"}},
		Slices: []schedule.Slice{
			{Busy: [][2]int{{1, 100}}},
			{Busy: [][2]int{{0, 190}, {-1, 10}}, Heap: 5e6},
			{Busy: [][2]int{{0, 100}}, Heap: 9e6},
			{Busy: [][2]int{{0, 60}, {2, 40}}, Heap: 2e6},
		},
	}
	return s
}

func TestSchedule(t *testing.T) {
	s := scheduled()
	b := openSummary(t, s)
	b.want("#verdict p", strings.Join(s.View().Verdict(), "|"))
	b.has("#verdict", "Fix regalloc first")
	b.want("#savings tr:first-child td", "regalloc|25.0ms|31.2%|50.0ms|70.0ms|2.00ms|0||big")
	b.want("#waits td", "codegen|50.0ms|group|regalloc|<gen>.go:9")
	const forecast = "100ms on 1 core, 80.0ms on 2 cores, 78.0ms on 64 cores"
	if got := eval[string](b, `document.querySelector("#cores svg").ariaLabel`); got != forecast {
		t.Errorf("the plot is of %s", got)
	}
	b.want("#cores td", "parse|20.0ms|0|1.0|main.go")

	b.point(b.at("#schedule canvas", 0.4, 60))
	b.has("#tooltip", "2.0 of 2 cores busy1.90 regalloc")
	b.has("#tooltip", "live heap 5.00MB")
	dark := b.painted(func() { b.prefer("dark") })
	for _, want := range []string{"Busy cores", "to 9.00MB", "Critical path", "regalloc  big"} {
		if !slices.Contains(dark.Text, want) {
			t.Errorf("no %q among %q", want, dark.Text)
		}
	}
	b.fitsPhone()
}

func TestStepLeadsToItsPassAndInput(t *testing.T) {
	b := openSummary(t, scheduled())
	b.focus("#schedule .chart")
	b.press(kb.ArrowRight, kb.ArrowRight, kb.ArrowRight)
	b.has("#schedule .status", "regalloc · big · 50.0ms from 22ms, 62.5% of the run")
	b.press(kb.Enter)
	b = b.link()
	b.want(`#timers button[aria-expanded="true"]`, "regalloc")
	b.want("tr[aria-current] td", "big|50.0ms")
	b.has(".path .note", "25.0ms sooner")

	b.do(chromedp.MouseClickXY(b.at("#schedule canvas", 0.15, 183)))
	b.want("tr[aria-current] td", "main.go|20.0ms")
	b.click("#waits td button")
	b.want(".waits td", "50.0ms|group|regalloc|<gen>.go:9")
}

func TestTimelineHighlightsThePath(t *testing.T) {
	b := openSummary(t, scheduled())
	b.click("#timeline button[aria-pressed]")
	// The last step fits codegen on two lanes, so it marks neither.
	b.want("#timeline .status", "2 found")
	b.focus("#timeline .chart")
	b.press("nn")
	b.has("#timeline .status", "regalloc · big")
}

func TestScheduleWithoutForecasts(t *testing.T) {
	s := scheduled()
	s.Schedule.Forecast = nil
	s.Schedule.Slices = nil
	s.Schedule.Withheld = "The machine was busy."
	for i := range s.Schedule.Rows {
		s.Schedule.Rows[i].Saving = nil
	}
	b := openSummary(t, s)
	b.has("#notes", "The machine was busy.")
	b.want("#savings th:nth-child(-n+3)", "Name|On path|Of run")
	b.want("#cores h3", "Idle stretches")
}

func TestIndexOfTheLivePagesFitsAPhone(t *testing.T) {
	w := httptest.NewRecorder()
	debughttp.Handler(registry.New(registry.Options{})).ServeHTTP(w, httptest.NewRequest("GET", "/", nil))
	b := openPage(t, w.Body.Bytes(), "")
	b.has("body", "summary")
	b.fitsPhone()
}
