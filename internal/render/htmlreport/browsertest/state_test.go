//go:build !wasm

package browsertest

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/report"
)

// view describes all that the reader has chosen, and all that follows from it.
func (b *tab) view() string {
	b.t.Helper()
	controls := eval[string](b, `[...document.querySelectorAll("select, input")].map(e => e.value)
		.concat([...document.querySelectorAll(".chart")].map(e => e.scrollTop + "/" + e.scrollHeight)).join("|")`)
	return controls + "\n" + b.text("td, th[aria-sort], .zoom, .status, .pager .note")
}

func TestOneStateInTheURL(t *testing.T) {
	b := open(t, profiled())
	views := []string{b.view()}
	for i, step := range []func(){
		func() { b.search("regal") },
		func() { b.choose("#group", "P") },
		func() { b.choose("#metric", "b") },
		func() { b.click(heads + ":nth-child(1) button") },
		func() { b.toggle(1) },
		func() { b.click(".inputs th button") },
		func() { b.click(".runs .link") },
		func() { b.press("+++") },
		func() { b.click(`#flame [aria-label="Zoom in"]`) },
	} {
		step()
		if slices.Contains(views, b.view()) {
			t.Fatalf("step %d changed nothing", i)
		}
		views = append(views, b.view())
	}
	same := func(how string, b *tab, step int) {
		t.Helper()
		if got := b.view(); got != views[step] {
			t.Errorf("%s, after step %d:\n got %s\nwant %s", how, step, got, views[step])
		}
	}
	last := len(views) - 1
	// The keys have no fixed order: "at" comes in when the page first scrolls, which depends on its layout.
	fragment := b.fragment()
	for _, want := range strings.Fields("q=regal& group=pass& metric=memory& " +
		"sort=name& open=pass/regalloc& open.inputs.sort=input& timeline= flame=") {
		if !strings.Contains("&"+strings.TrimPrefix(fragment, "#")+"&", "&"+want) {
			t.Errorf("the fragment %s lacks %s", fragment, want)
		}
	}
	b.do(chromedp.Reload())
	same("reloaded", b, last)
	for step := last - 1; step >= 0; step-- {
		b.history(-1)
		same("back", b, step)
	}
	for step := 1; step <= last; step++ {
		b.history(1)
		same("forward", b, step)
	}
	same("a link", b.link(), last)
}

func TestLinkToARunAmongProcesses(t *testing.T) {
	b := open(t, build())
	b.do(chromedp.EmulateViewport(1280, 600))
	b.search("needle" + kb.Enter)
	want := b.view()
	b = b.link()
	if got := b.view(); got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
	if !b.inWindow("#timeline .status") {
		t.Error("the link does not lead to the timeline")
	}
}

func TestSectionLinksKeepTheState(t *testing.T) {
	b := open(t, compile())
	b.search("big")
	b.click("nav a:last-child")
	if got := b.fragment(); got != "#q=big&at=stats" || !b.inWindow("#stats") {
		t.Errorf("the fragment is %s; the section is in the window: %v", got, b.inWindow("#stats"))
	}
}

func TestEditedFragment(t *testing.T) {
	b := open(t, profiled())
	plain := b.view()
	for _, value := range []string{
		"", "__proto__", "-", "-1", "NaN,Infinity", "-Infinity,Infinity", "1e999", "9,1", `"><img src=x>`, "\xff%",
	} {
		keys := url.Values{}
		for _, key := range strings.Fields("group metric sort page rows open at flame " +
			"flame.box flame.top timeline timeline.box timeline.top timeline.open") {
			keys.Set(key, value)
		}
		eval[bool](b, `location.hash = %q, true`, keys.Encode())
		b.do()
		if got := b.view(); got != plain {
			t.Errorf("with %q:\n got %s\nwant %s", value, got, plain)
		}
	}

	const query = `"><img src=x>&group=pass`
	eval[bool](b, `location.hash = %q, true`, url.Values{"q": {query}}.Encode())
	b.do()
	if got := eval[string](b, `document.querySelector("#search").value + document.images.length`); got != query+"0" {
		t.Errorf("the search and the number of images are %q", got)
	}
	eval[bool](b, `location.hash = "page=99&timeline.box=99&timeline=1e30,2e30", true`)
	b.do()
	b.want(names, "parse|regalloc|liveness|codegen")
}

func TestLinkFollowsTheScroll(t *testing.T) {
	b := open(t, compile())
	b.do(chromedp.EmulateViewport(1280, 400))
	b.click(`nav a[href="#at=timers"]`)
	for _, section := range []string{"timeline", "stats", "flame"} {
		eval[bool](b, `document.getElementById(%q).scrollIntoView(), true`, section)
		b.do()
		if got := b.fragment(); got != "#at="+section {
			t.Errorf("at %s, the address ends in %q", section, got)
		}
	}
	if top := eval[float64](b.link(), `document.getElementById("flame").getBoundingClientRect().top`); top < 0 || top > 400 {
		t.Errorf("the link shows the section at %v", top)
	}
}

func TestLinkToARowOnALaterPage(t *testing.T) {
	s := new(report.Snapshot)
	for i := range 40 {
		s.Rows = append(s.Rows, report.Row{Group: "pass", Name: fmt.Sprint("p", i), Self: time.Duration(100-i) * ms})
	}
	b := openAt(t, &analyze.Summary{Snapshot: s}, "#open=pass/p25")
	b.want(`#timers button[aria-expanded="true"]`, "p25")
	for _, want := range []string{"11–20 of 40", "1–10 of 40"} {
		b.click("#timers > .pager button")
		b.want("#timers > .pager .note", want)
	}
}

func TestInputsFollowTheGroup(t *testing.T) {
	s := withDetails(t, compile())
	s.Shown = 2
	b := openSummary(t, s)
	b.want("#overall td:first-child", "big|main.go")
	b.has("#overall .heading .note", "1 more left out")
	b.choose("#group", "Analyses")
	b.want("#overall td:nth-child(-n+2)", "big|5.00ms")
	if note := b.text("#overall .heading .note"); strings.Contains(note, "left out") {
		t.Error(note)
	}
}

func TestUpIsTheParentWhereverTheViewIs(t *testing.T) {
	b := openAt(t, &analyze.Summary{Snapshot: compile()}, "#flame.box=2&flame=85000000,95000000") // over parse
	b.focus("#flame .chart")
	b.press(kb.ArrowUp)
	b.has("#flame .status", "codegen")
}
