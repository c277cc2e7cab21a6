//go:build !wasm

package browsertest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/report"
)

const (
	rows  = "#timers > .table > table > tbody > tr:not(.more)"
	names = rows + " > :first-child"
	heads = "#timers > .table > table > thead th"
)

func TestSections(t *testing.T) {
	b := open(t, compile())
	b.want("nav a", "Problems|Timers|Flame graph|Timeline|Inputs|Open spans|Statistics")
	b.want("#summary dd", "100ms|1.25|5|2026-01-02 03:04:05 UTC")
	b.has("#verdict", "Elapsed time 80.0ms")
	b.want("#timers th", "Name|Self|Self%|Wait|Group|Count|Total|Mean|Max|Slowest input")
	b.want("#timers tr:first-child td", "regalloc|65.0ms|65.0%|0|pass|2|70.0ms|32.5ms|50.0ms|big")
	b.want("#stats tr:first-child td", "NumSpills|9,223,372,036,854,775,807|regalloc|counter|Values spilled")
	b.want("#open td", "link|3.00s|a.out|7|0|waiting")
	b.want("#problems td", compile().Problems[0].String())
	b.want("#notes, #empty", "")
}

func TestSparseSnapshots(t *testing.T) {
	b := open(t, &report.Snapshot{})
	b.want("h2", "")
	b.want("#empty", "Nothing was recorded.")

	b = open(t, &report.Snapshot{Elapsed: ms, Cores: 2, Concurrent: true, Rows: []report.Row{{Name: "A", Self: 9 * ms}}})
	b.want("h2", "Timers|Flame graph")
	b.want("#timers td", "A|9.00ms|100.0%|0|0|–|–|")
	b.has("#notes", "more work than 2 core(s) can do")

	// Nothing has a length.
	b = open(t, &report.Snapshot{Rows: []report.Row{{}}, Processes: []report.Process{{Events: []report.Event{{Name: "A"}}}}})
	b.focus("#timeline .chart")
	b.press(kb.ArrowDown, kb.Enter, "+")
	b.want("#timeline .status", "A · 0 from 0 · lane 0")
}

func TestDurationsAsInTextReports(t *testing.T) {
	var s report.Snapshot
	var want []string
	for _, d := range []time.Duration{2 * time.Hour, 61 * time.Second, 999_600_000, 99_960_000, 9_996_000, 1234, 999, 1, 0} {
		s.Rows = append(s.Rows, report.Row{Self: d})
		want = append(want, units.Duration(d))
	}
	open(t, &s).want("#timers td:nth-child(2)", strings.Join(want, "|"))
}

func TestSortAndSearch(t *testing.T) {
	b := open(t, compile())
	b.want(names, "regalloc|parse|codegen|liveness")
	b.click("#timers th:nth-child(1) button")
	b.want(names, "codegen|liveness|parse|regalloc")
	b.press(kb.Enter)
	b.want(names, "regalloc|parse|liveness|codegen")
	b.press(strings.Repeat(kb.Tab, 6), kb.Enter)
	b.want(`#timers th[aria-sort="descending"]`, "Total")
	b.want(names, "codegen|regalloc|parse|liveness")

	b.search("BIG")
	b.want(names, "regalloc|liveness")
	b.want("#timers .pager .note", "1–2 of 2 (4 in all)")
	b.want("#stats .pager .note", "No match (2 in all)")
	b.want("#timeline .status", "2 found")
	b.focus("#group")
	b.press("An")
	b.want(names, "liveness")
}

func TestNamesStayText(t *testing.T) {
	for _, name := range []string{
		`</script><script>console.log(1)</script><!--<script>`,
		`"'><img src=x onerror=console.log(1)>&amp;{{.Data}}${1}`,
		"__proto__",
		"a\x00\n\u2028\u202e\xff 世界 🙂",
		strings.Repeat("long", 10_000),
	} {
		b := open(t, &report.Snapshot{
			Groups:        []report.Group{{Name: name, Title: name}},
			Rows:          []report.Row{{Group: name, Name: name, Self: ms, Slowest: name}, {Name: "plain"}},
			Inputs:        []report.Input{{Group: name, Name: name, Detail: name, Max: ms, Size: 3}},
			Functions:     []report.Function{{Group: name, Name: name, Function: name}},
			Distributions: []report.Distribution{{Group: name, Name: name, Sizes: []report.SizeClass{{Count: 1}}}},
			Stats:         []report.Stat{{Group: name, Name: name, Description: name}},
			Problems:      []report.Problem{{Name: name}},
			Processes: []report.Process{{
				Name: name, Open: []report.OpenSpan{{Label: name, Detail: name}}, Lanes: []report.Lane{{Name: name}},
				Events: []report.Event{{Kind: report.EventRun, Group: name, Name: name, Detail: name, Duration: ms}},
			}},
		})
		b.focus("#timers td button")
		b.press(kb.Enter)
		b = b.link()
		b.point(b.at("#timeline canvas", 0.5, 30))
		for _, selector := range []string{
			"#title", rows + ":first-child > :first-child", rows + ":first-child > :last-child", ".inputs td:first-child",
			".functions td:first-child", ".runs td:first-child", "#stats td:last-child", "#open td:nth-child(3)", "#tooltip :first-child",
		} {
			b.want(selector, clean.Printable(name))
		}
		b.has(".growth .input", clean.Printable(name))
		if n := eval[int](b, `document.querySelectorAll("script, img").length`); n != 2 {
			t.Errorf("%.40q: %d scripts and images, want the page's 2", name, n)
		}
		if eval[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
			t.Errorf("%.40q widens the page", name)
		}
	}
}

// Times on a shared machine prove nothing, so this bounds the work instead.
// BenchmarkHuge gives the times.
func TestHuge(t *testing.T) {
	b := open(t, huge())
	b.want("#events", "200,000 spans on 4 lanes")
	b.click("#timers .pager button:last-child")
	b.want("#timers .pager .note", "11–20 of 100,001")
	b.want("#timers tr:first-child td:first-child", "pass99990")
	b.click("#timers .pager button:nth-last-child(2)")
	b.click("#timers td button")
	b.want(".runs .pager .note", "1–5 of 100,000")
	if n := eval[int](b, `document.querySelectorAll("*").length`); n > 1000 {
		t.Errorf("the document has %d elements", n)
	}
	const (
		pixels = 1280
		tracks = 8
	)
	b.focus("#timeline .chart")
	if n := b.painted(func() { b.press("+") }).Boxes; n < pixels*tracks/2 || n > pixels*tracks {
		t.Errorf("a frame has %d boxes, want about one for each of %d pixels on %d tracks", n, pixels, tracks)
	}

	b.search("func77777(")
	b.want("#timeline .status", "1 found")
	b.want(names, "inner")
	if drawn := b.painted(func() { b.press(kb.Enter) }); !slices.Contains(drawn.Text, "inner  func77777()") {
		t.Errorf("zoomed to the match, it shows %q", drawn.Text)
	}
}

func TestDeepTree(t *testing.T) {
	var s report.Snapshot
	for depth := range 20_000 {
		s.Tree = append(s.Tree, report.Node{Depth: depth, Name: fmt.Sprint("level", depth), Self: 1})
	}
	b := open(t, &s)
	b.search("level19999")
	if drawn := b.painted(func() { b.press(kb.Enter) }); !slices.Contains(drawn.Text, "level19999  1ns") || len(drawn.Text) > 30 {
		t.Errorf("at the bottom, it shows %q", drawn.Text)
	}
}

func TestColorSchemes(t *testing.T) {
	b := open(t, compile())
	// The brightness of the page, of its text, and of a box of the flame graph.
	const brightness = `{
		const mean = (rgb) => (Number(rgb[0]) + Number(rgb[1]) + Number(rgb[2])) / 3;
		const style = getComputedStyle(document.body);
		const box = document.querySelector("#flame canvas").getContext("2d").getImageData(600, 28, 1, 1).data;
		[mean(style.backgroundColor.match(/\d+/g)), mean(style.color.match(/\d+/g)), mean(box)]
	}`
	for _, scheme := range []string{"dark", "light"} {
		b.prefer(scheme)
		got := eval[[]float64](b, brightness)
		if light := scheme == "light"; got[0] > 128 != light || got[1] > 128 == light || got[2] > 128 != light {
			t.Errorf("%s: page, text and box have brightness %v", scheme, got)
		}
	}
}

var (
	screenshotDir = flag.String("screenshots", "", "keep the screenshots in this `directory`")
	pageFile      = flag.String("page", "", "take the screenshots of the report in this HTML `file`, which may have a #fragment")
)

func TestScreenshots(t *testing.T) {
	b := open(t, compile())
	if file, fragment, _ := strings.Cut(*pageFile, "#"); file != "" {
		page, err := os.ReadFile(file)
		check(t, err)
		b = openPage(t, page, "#"+fragment)
	}
	if *screenshotDir != "" { // for docs/images
		b.do(chromedp.EmulateViewport(1280, 1020))
		b.prefer("light")
		png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		check(t, err)
		check(t, os.WriteFile(filepath.Join(*screenshotDir, "report.png"), png, 0o600))
	}
	for _, shot := range []struct {
		name, scheme string
		width        int64
	}{{"light", "light", 1280}, {"dark", "dark", 1280}, {"narrow", "light", 390}} {
		b.do(chromedp.EmulateViewport(shot.width, 900))
		b.prefer(shot.scheme)
		if eval[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
			t.Errorf("%s: the page is wider than the window", shot.name)
		}
		if *screenshotDir != "" {
			png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			check(t, err)
			check(t, os.WriteFile(filepath.Join(*screenshotDir, shot.name+".png"), png, 0o600))
		}
	}
}

// BenchmarkHuge times what a reader waits for, up to the second frame after it.
func BenchmarkHuge(b *testing.B) {
	page := open(b, huge())
	for _, action := range []struct {
		name, focus string
		steps       [2]chromedp.Action[chromedp.Void] // taken in turn
	}{
		{"load", "body", [2]chromedp.Action[chromedp.Void]{chromedp.Reload(), chromedp.Reload()}},
		{"zoom", "#timeline .chart", [2]chromedp.Action[chromedp.Void]{chromedp.KeyEvent("+"), chromedp.KeyEvent("-")}},
		{"open", "#timers td button", [2]chromedp.Action[chromedp.Void]{chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.Enter)}},
		{"sort", "#timers th button", [2]chromedp.Action[chromedp.Void]{chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.Enter)}},
		{"search", "#search", [2]chromedp.Action[chromedp.Void]{chromedp.KeyEvent("7"), chromedp.KeyEvent(kb.Backspace)}},
	} {
		b.Run(action.name, func(b *testing.B) {
			page := &tab{t: b, ctx: page.ctx}
			page.focus(action.focus)
			for i := 0; b.Loop(); i++ {
				page.do(action.steps[i%2])
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/op")
			b.ReportMetric(0, "ns/op")
		})
	}
}
