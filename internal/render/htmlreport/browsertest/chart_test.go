//go:build !wasm

package browsertest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/passtime/passtime/report"
)

// The heights of the timeline's axis and of a track, in pixels.
const (
	axis  = 22
	track = 19
)

// timelineScroll returns how far the timeline is scrolled, and how tall it is.
func (b *tab) timelineScroll() [2]int {
	b.t.Helper()
	return eval[[2]int](b, `{ const e = document.querySelector("#timeline .chart"); [e.scrollTop, e.scrollHeight] }`)
}

// inWindow reports whether all of an element is in the window.
func (b *tab) inWindow(selector string) bool {
	b.t.Helper()
	return eval[bool](b, `{
		const r = document.querySelector(%q).getBoundingClientRect();
		r.width > 0 && r.left >= 0 && r.right <= innerWidth && r.top >= 0 && r.bottom <= innerHeight
	}`, selector)
}

func TestProcessesStartFolded(t *testing.T) {
	b := open(t, build())
	folded := [2]int{0, axis + 40*track}
	if got := b.timelineScroll(); got != folded {
		t.Errorf("scroll and height %v, want %v", got, folded)
	}
	b.do(chromedp.MouseClickXY(b.at("#timeline canvas", 0.02, axis+1.5*track)))
	b.want("#timeline .status", "cc (1.json) · 1.00s from 1.0s · 30 spans")
	b.want("#timeline .zoom", "zoom 40×")
	if got, want := b.timelineScroll(), [2]int{track, folded[1] + 30*track}; got != want {
		t.Errorf("with one open, scroll and height %v, want %v", got, want)
	}
	b.press(kb.ArrowDown)
	b.has("#timeline .status", "Source · h0 · ")
	b.press(kb.ArrowUp, kb.Enter)
	if got := b.timelineScroll(); got[1] != folded[1] {
		t.Errorf("closed again, the height is %d", got[1])
	}
	b.want("#timeline .zoom", "")
}

func TestJumpShowsChildrenAndLane(t *testing.T) {
	b := open(t, build())
	b.search("needle")
	drawn := b.painted(func() { b.press(kb.Enter) })
	b.has("#timeline .chart:focus + .status", "Source · needle · ")
	for _, want := range []string{"Source  needle", "Source  h21", "Source  h29", "driver", "cc (39.json)"} {
		if !slices.Contains(drawn.Text, want) {
			t.Errorf("%q is not among %q", want, drawn.Text)
		}
	}
	if !b.inWindow("#timeline canvas") {
		t.Error("the timeline is not in the window")
	}
	b.click("#timeline .heading button:last-child")
	if got, want := b.timelineScroll(), [2]int{0, axis + 40*track}; got != want {
		t.Errorf("after Show all, scroll and height %v, want %v", got, want)
	}
}

func TestEnterGoesToTheFirstMatch(t *testing.T) {
	b := open(t, compile())
	b.search("regalloc" + kb.Enter)
	b.has("#timeline .chart:focus + .status", "regalloc · big")
	b.search("NumSpills" + kb.Enter)
	b.want("#stats td:first-child:focus-within", "NumSpills")

	s := compile()
	s.Processes = nil
	b = open(t, s)
	b.search("liveness" + kb.Enter)
	b.want("#timers td:focus-within", "liveness")
}

func TestDownFromALeafStays(t *testing.T) {
	b := open(t, compile())
	b.focus("#flame .chart")
	b.press(kb.ArrowDown, kb.ArrowDown, kb.ArrowRight, kb.ArrowDown)
	b.has("#flame .status", "parse · ")
}

func TestEscapeAfterAZoomButton(t *testing.T) {
	b := open(t, compile())
	for _, chart := range []string{"#flame", "#timeline"} {
		b.click(chart + ` [aria-label="Zoom in"]`)
		b.press(kb.Enter)
		b.want(chart+" .zoom", "zoom 4.0×")
		b.press(kb.Escape)
		b.want(chart+" .zoom", "")
	}
}

func TestTooltipFollowsAScroll(t *testing.T) {
	b := open(t, build())
	b.do(chromedp.EmulateViewport(1280, 500))
	b.point(b.at("#timeline canvas", 0.02, axis+10.5*track))
	b.want("#tooltip :first-child", "cc (10.json)")
	eval[bool](b, `document.querySelector("#timeline .chart").scrollBy(0, %d), true`, 3*track)
	b.do()
	b.want("#tooltip :first-child", "cc (13.json)")
	eval[bool](b, `scrollBy(0, %d), true`, -2*track)
	b.do()
	b.want("#tooltip :first-child", "cc (11.json)")
	eval[bool](b, `scrollTo(0, 0), true`)
	b.do()
	b.want("#tooltip", "")
}

func TestHintsAreTrue(t *testing.T) {
	b := open(t, compile())
	b.want("#timeline .status", "A lane is one worker at a time. Gray is waiting. A faded box is attached work. Click a span to zoom.")

	b = open(t, &report.Snapshot{
		Rows:      []report.Row{{Group: "pass", Name: "A", Self: ms}},
		Processes: []report.Process{{Events: []report.Event{run("A", "", 0, ms)}}},
	})
	b.toggle(1)
	b.want(".status", "A box is as wide as the wall time in and beneath a timer. Click one to zoom.|Click a span to zoom.")
	all := eval[string](b, `document.body.innerText + [...document.querySelectorAll("[title]")].map(e => e.title)`)
	if strings.Contains(strings.ToLower(all), "goroutine") {
		t.Errorf("the page speaks of goroutines: %s", all)
	}
}

func TestPhoneWidth(t *testing.T) {
	s := profiled()
	s.Rows[slices.IndexFunc(s.Rows, func(r report.Row) bool { return r.Name == "parse" })].Label = strings.Repeat("long", 50)
	b := openSummary(t, withDetails(t, s))
	b.do(chromedp.EmulateViewport(360, 700))
	b.toggle(2)
	for _, table := range []string{"#timers", ".inputs", ".functions", ".runs", "#overall", "#open"} {
		for _, cell := range []string{" td:nth-child(1)", " td:nth-child(2)"} {
			eval[bool](b, `scrollBy(0, document.querySelector(%q).getBoundingClientRect().top - 100), true`, table+cell)
			if !b.inWindow(table + cell) {
				t.Errorf("%s is not in the window", table+cell)
			}
		}
	}
	if eval[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
		t.Error("the page is wider than the window")
	}
}

func TestFlameGraph(t *testing.T) {
	b := open(t, compile())
	b.focus("#flame .chart")
	b.press(kb.ArrowDown, kb.ArrowDown)
	b.want("#flame .status", "codegen · wall time 80.0ms (80.0%) · self 10.0ms · 1 run · elapsed 60.0ms")
	b.press(kb.ArrowDown, kb.ArrowDown, kb.ArrowDown)
	b.want("#flame .status", "liveness · wall time 5.00ms (5.0%) · self 5.00ms · 1 run")
	drawn := b.painted(func() { b.press(kb.Enter) })
	if want := []string{"all  100ms", "codegen  80.0ms", "regalloc  70.0ms", "liveness  5.00ms"}; !slices.Equal(drawn.Text, want) {
		t.Errorf("zoomed in, it shows %q, want %q", drawn.Text, want)
	}
	b.want("#flame .zoom", "zoom 20×")
	b.press(kb.Escape)
	b.want("#flame .zoom", "")

	x, y := b.at("#flame canvas", 0.9, 28)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	b.want("#tooltip div", "parse|wall time 20.0ms (20.0%)|self 20.0ms|1 run")
	b.do(chromedp.MouseClickXY(x, y))
	b.want("#flame .zoom", "zoom 5.0×")

	b.focus("#metric")
	drawn = b.painted(func() { b.press("wai") })
	if !slices.Contains(drawn.Text, "codegen  60.0ms") {
		t.Errorf("by wait, it shows %q", drawn.Text)
	}
}

func TestTimeline(t *testing.T) {
	b := open(t, compile())
	b.want("#events", "8 spans on 3 lanes")
	b.focus("#timeline .chart")
	for _, step := range [][2]string{
		{kb.ArrowRight, "parse · main.go · 20.0ms from 0 · main"},
		{kb.ArrowRight + kb.ArrowRight, "codegen · 60.0ms from 20ms · main"},
		{kb.ArrowDown, "(wait) · 60.0ms from 20ms · waiting, not work · main"},
		{kb.ArrowDown, "(wait) · 60.0ms from 20ms · waiting, not work · main"},
		{kb.PageDown + kb.ArrowDown, "regalloc · big · 50.0ms from 22ms · lane 2"},
		{kb.ArrowUp + kb.ArrowUp, "codegen · 60.0ms from 20ms · main"},
		{kb.PageDown + kb.PageDown, "codegen · 25.0ms from 20ms · attached work · still open · lane 3"},
	} {
		b.press(step[0])
		b.want("#timeline .status", step[1])
	}

	b.press(kb.Escape)
	x, y := b.at("#timeline canvas", 0.99, 30)
	_, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{
		Type: "mouseWheel", X: x, Y: y, DeltaX: 1, DeltaY: -300, Modifiers: int64(chromedp.ModifierCtrl),
	})
	check(t, err)
	b.do()
	b.want("#timeline .zoom", "zoom 4.0×")
	for name, pan := range map[string]chromedp.Action[chromedp.Void]{
		"keys": chromedp.KeyEvent(strings.Repeat(kb.ArrowLeft, 6), chromedp.KeyModifiers(chromedp.ModifierShift)),
		"drag": chromedp.DragAndDropXY(x-1100, y, x, y),
	} {
		b.press(kb.Escape, "+") // the middle half
		if drawn := b.painted(func() { b.do(pan) }); !slices.Contains(drawn.Text, "0") {
			t.Errorf("panning by %s does not reach the start of the axis: %q", name, drawn.Text)
		}
	}
}

func TestSeveralProcesses(t *testing.T) {
	later := compile()
	later.Processes[0].PID = 42
	later.Processes[0].Start = later.Processes[0].Start.Add(time.Second)
	b := open(t, report.Merge(compile(), later))
	b.search("small")
	b.focus("#timeline .chart")
	b.press("nn")
	b.want("#timeline .status", "regalloc · small · 20.0ms from 1.022s · cc (pid 42), lane 3")
}
