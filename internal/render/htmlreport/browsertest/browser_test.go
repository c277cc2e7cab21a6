//go:build !wasm

package browsertest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/htmlreport"
	"github.com/passtime/passtime/report"
)

var errNoBrowser = errors.New("no Chromium: put it on the PATH or in $PASSTIME_CHROMIUM")

var stopBrowser = func() {}

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

// browser starts the one browser that all tests share.
var browser = sync.OnceValues(func() (context.Context, error) {
	path := os.Getenv("PASSTIME_CHROMIUM")
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if found, err := exec.LookPath(name); path == "" && err == nil {
			path = found
		}
	}
	if path == "" {
		return nil, errNoBrowser
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	if os.Geteuid() == 0 { // Chromium's sandbox refuses root
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	stopBrowser = func() { stop(); stopAllocator() }
	return ctx, chromedp.Do(ctx)
})

// A tab shows one report. When the test ends, it must have logged nothing,
// thrown nothing, and asked for nothing but the file itself.
type tab struct {
	t    testing.TB
	ctx  context.Context
	page []byte
}

func open(t testing.TB, s *report.Snapshot) *tab {
	t.Helper()
	return openSummary(t, &analyze.Summary{Snapshot: s})
}

func openSummary(t testing.TB, s *analyze.Summary) *tab {
	t.Helper()
	return openAt(t, s, "")
}

func openAt(t testing.TB, s *analyze.Summary, fragment string) *tab {
	t.Helper()
	var page bytes.Buffer
	check(t, htmlreport.Write(&page, s))
	return openPage(t, page.Bytes(), fragment)
}

// link opens what the tab shows in another, as whoever is sent its address would.
func (b *tab) link() *tab {
	b.t.Helper()
	return openPage(b.t, b.page, b.fragment())
}

// fragment waits for the address to catch up with the page, which it does after a
// timer of the page's own. Timers run in order.
func (b *tab) fragment() string {
	b.t.Helper()
	return eval[string](b, `new Promise(done => setTimeout(() => done(location.hash), 150))`)
}

// history goes back or forward.
func (b *tab) history(steps int) {
	b.t.Helper()
	b.fragment()
	eval[bool](b, `new Promise(done => { addEventListener("popstate", () => done(true), {once: true}); history.go(%d); })`, steps)
	b.do()
}

func openPage(t testing.TB, page []byte, fragment string) *tab {
	t.Helper()
	parent, err := browser()
	if errors.Is(err, errNoBrowser) && os.Getenv("PASSTIME_REQUIRE_TOOLS") != "1" {
		t.Skip(err)
	}
	check(t, err)
	file := filepath.Join(t.TempDir(), "report.html")
	check(t, os.WriteFile(file, page, 0o600))
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}).String()

	ctx, closeTab := chromedp.NewContext(parent)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	var mu sync.Mutex
	var complaints []string
	check(t, chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, e.ExceptionDetails.Text+" "+e.ExceptionDetails.Exception.Description)
		case *runtime.EventConsoleAPICalled:
			complaints = append(complaints, "a call of console."+string(e.Type))
		case *log.EventEntryAdded:
			if e.Entry.Level == "error" || e.Entry.Source == "security" {
				complaints = append(complaints, e.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			if e.Request.URL != address {
				complaints = append(complaints, "a request for "+e.Request.URL)
			}
		}
	}))
	t.Cleanup(func() {
		closeTab()
		cancel()
		mu.Lock()
		defer mu.Unlock()
		for _, c := range complaints {
			t.Errorf("the browser reported: %s", c)
		}
	})
	b := &tab{t, ctx, page}
	b.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(address+fragment))
	return b
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// do runs the steps and waits until their effect is drawn.
func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	check(b.t, chromedp.Do(b.ctx, steps...))
	eval[bool](b, `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`)
}

func eval[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	check(b.t, err)
	return result
}

func (b *tab) press(keys ...string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// search reaches the search box by its shortcut. The driver, unlike a keyboard,
// types a key whose default was prevented.
func (b *tab) search(query string) {
	b.t.Helper()
	eval[bool](b, `document.activeElement.blur(), true`)
	b.press("/", kb.Backspace, query)
}

func (b *tab) focus(selector string) {
	b.t.Helper()
	eval[bool](b, `document.querySelector(%q).focus(), true`, selector)
	b.do() // focus may scroll
}

// at scrolls to an element and returns the point that is a fraction of the way
// across it and y pixels down. The page hears of a scroll only at the next frame,
// which a click must not overtake.
func (b *tab) at(selector string, across, y float64) (float64, float64) {
	b.t.Helper()
	eval[bool](b, `document.querySelector(%q).scrollIntoView({block: "center"}), true`, selector)
	b.do()
	p := eval[[]float64](b, `{
		const r = document.querySelector(%q).getBoundingClientRect();
		[r.left + r.width * %v, r.top + %v]
	}`, selector, across, y)
	return p[0], p[1]
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.at(selector, 0.5, 8)))
}

// choose picks from a menu by typing.
func (b *tab) choose(selector, text string) {
	b.t.Helper()
	b.focus(selector)
	b.press(text)
}

func (b *tab) point(x, y float64) {
	b.t.Helper()
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

// has checks that the text of the visible elements that match holds part.
func (b *tab) has(selector, part string) {
	b.t.Helper()
	if got := b.text(selector); !strings.Contains(got, part) {
		b.t.Errorf("%s:\n  got %q\nwhich lacks %q", selector, got, part)
	}
}

// want checks the text of the visible elements that match, joined by "|".
func (b *tab) want(selector, want string) {
	b.t.Helper()
	if got := b.text(selector); got != want {
		b.t.Errorf("%s:\n got %q\nwant %q", selector, got, want)
	}
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return eval[string](b, `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())
		.map(e => { e = e.cloneNode(true); e.querySelectorAll(".copy").forEach(c => c.remove()); return e.textContent; })
		.join("|")`, selector)
}

func (b *tab) prefer(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	check(b.t, err)
	b.do()
}

// fitsPhone checks that the page itself does not scroll sideways at that width.
func (b *tab) fitsPhone() {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(360, 740))
	if width := eval[int](b, "document.documentElement.scrollWidth"); width > 360 {
		b.t.Errorf("at phone width, the page is %dpx wide", width)
	}
}

// A painting is what the charts drew.
type painting struct {
	Boxes int      `json:"boxes"`
	Text  []string `json:"text"`
}

func (b *tab) painted(action func()) painting {
	b.t.Helper()
	eval[bool](b, `{
		const proto = CanvasRenderingContext2D.prototype;
		const real = window.real ??= {fillRect: proto.fillRect, fillText: proto.fillText};
		window.painting = {boxes: 0, text: []};
		proto.fillRect = function (...args) { painting.boxes++; real.fillRect.apply(this, args); };
		proto.fillText = function (...args) { painting.text.push(args[0]); real.fillText.apply(this, args); };
		true
	}`)
	action()
	return eval[painting](b, "painting")
}
