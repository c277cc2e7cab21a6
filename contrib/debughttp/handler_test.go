package debughttp_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/passtime/passtime/contrib/debughttp"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

const ms = time.Millisecond

// A program is a registry on a clock that moves only when told to.
type program struct {
	*registry.Registry
	now atomic.Int64
}

func newProgram(o registry.Options) *program {
	p := new(program)
	o.Clock = func() time.Duration { return time.Duration(p.now.Load()) }
	p.Registry = registry.New(o)
	return p
}

func (p *program) advance(d time.Duration) { p.now.Add(int64(d)) }

func (p *program) run(name, detail string, d time.Duration) {
	defer p.Start(name).Detail(detail).End()
	p.advance(d)
}

func (p *program) get(target string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	debughttp.Handler(p.Registry).ServeHTTP(w, httptest.NewRequest("GET", "/debug/passtime/"+target, nil))
	return w
}

// during returns the response to a request whose interval covers work. It must
// be called in a synctest bubble.
func (p *program) during(target string, work func()) *httptest.ResponseRecorder {
	response := make(chan *httptest.ResponseRecorder)
	go func() { response <- p.get(target) }()
	synctest.Wait()
	work()
	return <-response
}

func decode(t *testing.T, body io.Reader) *report.Snapshot {
	t.Helper()
	s, err := report.ReadJSON(body)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestPages(t *testing.T) {
	p := newProgram(registry.Options{Trace: true})
	p.run("parse", "<main.go>", 5*ms)
	p.Counter("parser", "NumFiles", "Files parsed").Add(3)
	before := p.Snapshot()
	for page, want := range map[string]struct{ contentType, content string }{
		"":        {"text/html", `<a href="pprof?seconds=10">`},
		"html":    {"text/html", `"\u003cmain.go\u003e"`},
		"workers": {"text/plain", "No goroutine"},
		"text":    {"text/plain", "0.0050 (100.0%)  parse"},
		"table":   {"text/plain", "5.00ms  <main.go>"},
		"tree":    {"text/plain", "1  parse"},
		"stats":   {"text/plain", "3 parser - Files parsed"},
		"json":    {"application/json", `"self_ns":5000000`},
		"pprof":   {"application/octet-stream", "\x1f\x8b"},
		"trace":   {"application/json", `"name":"parse","dur":5000`},
	} {
		w := p.get(page)
		if w.Code != http.StatusOK || !strings.HasPrefix(w.Header().Get("Content-Type"), want.contentType) ||
			w.Header().Get("X-Content-Type-Options") != "nosniff" || !strings.Contains(w.Body.String(), want.content) {
			t.Errorf("%q: want %q, got %d %v\n%.2000s", page, want, w.Code, w.Header(), w.Body)
		}
	}
	if after := p.Snapshot(); !reflect.DeepEqual(after, before) {
		t.Errorf("reading changed the registry:\n%+v\n%+v", before, after)
	}
}

func TestBadRequests(t *testing.T) {
	p := newProgram(registry.Options{})
	p.run("parse", "", ms)
	for target, want := range map[string]string{
		"flame":                         `404 passtime: no page "flame"`,
		"json?seconds=":                 `400 passtime: seconds="" is not a number`,
		"json?seconds=0":                "400 passtime: seconds=",
		"json?seconds=-1":               "400 passtime: seconds=",
		"json?seconds=NaN":              "400 passtime: seconds=",
		"json?seconds=5s":               "400 passtime: seconds=",
		"json?seconds=301":              `400 passtime: seconds="301" is not a number above 0 and at most 300`,
		"json?seconds=%zz":              "400 passtime: bad query",
		"json?lifetime=yes":             "400 passtime: lifetime=",
		"json?lifetime=1&seconds=1":     "400 passtime: give seconds or lifetime, not both",
		"?seconds=301":                  "400 passtime: seconds=",
		"table?metric=heat":             `400 passtime: metric="heat" is not cpu, wall, memory or peak`,
		"table?by=line":                 `400 passtime: by="line" is not pass, detail or function`,
		"tree?by=detail":                "400 passtime: by=detail needs the page table or json",
		"table?by=detail&metric=memory": "400 passtime: by=detail cannot go by metric=memory",
		"table?metric=cpu":              "409 passtime: metric=cpu was not measured: run with -time-profile",
		"pprof?metric=memory":           "409 passtime: metric=memory was not measured",
		"table?by=function":             "409 passtime: by=function needs samples",
		"trace?seconds=1":               "400 passtime: the page trace takes neither",
		"workers?lifetime=1":            "400 passtime: the page workers takes neither",
	} {
		w := p.get(target)
		if got := fmt.Sprint(w.Code, " ", w.Body); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
	}
	w := httptest.NewRecorder()
	debughttp.Handler(p.Registry).ServeHTTP(w, httptest.NewRequest("POST", "/json", nil))
	if w.Code != http.StatusMethodNotAllowed {
		t.Errorf("POST: status %d", w.Code)
	}
}

func TestSaysWhenTimingIsOff(t *testing.T) {
	p := newProgram(registry.Options{})
	for _, off := range []bool{false, true} {
		if off {
			p.Disable()
		}
		for _, page := range []string{"", "text", "workers", "html"} {
			if body := p.get(page).Body.String(); strings.Contains(body, "Timing is off") != off {
				t.Errorf("off is %v, and %q says:\n%s", off, page, body)
			}
		}
	}
}

func TestMounting(t *testing.T) {
	registry.Default().Enable(registry.Options{})
	defer registry.Default().Disable()
	registry.Default().Start("global").End()
	w := httptest.NewRecorder()
	http.StripPrefix("/x/", debughttp.Handler(nil)).ServeHTTP(w, httptest.NewRequest("GET", "/x/json", nil))
	if rows := decode(t, w.Body).Rows; len(rows) != 1 || rows[0].Name != "global" {
		t.Errorf("a nil registry served %+v, want the default's one row", rows)
	}
	if _, pattern := http.DefaultServeMux.Handler(httptest.NewRequest("GET", "/debug/passtime/", nil)); pattern != "" {
		t.Errorf("the package registered %q", pattern)
	}
}

func TestLifetimeIgnoresDrains(t *testing.T) {
	p := newProgram(registry.Options{})
	p.run("parse", "", 5*ms)
	p.Drain()
	p.run("parse", "", 2*ms)
	for target, want := range map[string]time.Duration{"json": 2 * ms, "json?lifetime=0": 2 * ms, "json?lifetime=1": 7 * ms} {
		if got := decode(t, p.get(target).Body).Rows[0].Self; got != want {
			t.Errorf("%s: self %v, want %v", target, got, want)
		}
	}
}

func TestInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProgram(registry.Options{})
		files, idle := p.Counter("g", "files", ""), p.Counter("g", "idle", "")
		rises, stays := p.Maximum("g", "rises", ""), p.Maximum("g", "stays", "")
		outer := p.Start("outer")
		defer outer.End()
		p.run("before only", "", 1*ms)
		p.run("old record", "old", 9*ms)
		p.run("new record", "old", 2*ms)
		files.Add(10)
		idle.Add(1)
		rises.Observe(5)
		stays.Observe(5)
		misused := p.Start("misused")
		misused.End()
		misused.End()
		first := p.Lifetime()

		asked := time.Now()
		s := decode(t, p.during("json?seconds=2.5", func() {
			p.run("old record", "new", 3*ms)
			files.Add(1)
			p.Drain()
			p.run("new record", "new", 4*ms)
			p.run("fresh", "new", 5*ms)
			p.advance(6 * ms)
			files.Add(2)
			rises.Observe(6)
			stays.Observe(4)
			misused.End()
			p.Drain()
		}).Body)
		if waited := time.Since(asked); waited != 2500*ms {
			t.Errorf("waited %v", waited)
		}

		var got []string
		for _, r := range s.Rows {
			got = append(got, fmt.Sprintf("row %s %d %v %v %v %q", r.Name, r.Count, r.Self, r.Total, r.Max, r.Slowest))
		}
		for _, n := range s.Tree {
			got = append(got, fmt.Sprintf("node %d %s %v", n.Depth, n.Name, n.Total))
		}
		for _, st := range s.Stats {
			got = append(got, fmt.Sprintf("stat %s %d", st.Name, st.Value))
		}
		for _, problem := range s.Problems {
			got = append(got, fmt.Sprintf("problem %s %d", problem.Kind, problem.Count))
		}
		want := []string{
			`row fresh 1 5ms 5ms 5ms "new"`,
			`row new record 1 4ms 4ms 4ms "new"`,
			`row old record 1 3ms 3ms 3ms "new"`,
			`row outer 0 6ms 18ms 0s ""`,
			"node 0 outer 18ms", "node 1 fresh 5ms", "node 1 new record 4ms", "node 1 old record 3ms",
			"stat files 3", "stat rises 6",
			"problem ended-twice 1",
		}
		if !slices.Equal(got, want) {
			t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		if start := first.Start.Add(12 * ms); s.Elapsed != 18*ms || !s.Start.Equal(start) {
			t.Errorf("the interval is %v from %v, want 18ms from %v", s.Elapsed, s.Start, start)
		}

		// A span that is merely older than this interval's runs is no alarm.
		var open stack.Span
		table := p.during("table?seconds=1", func() {
			p.run("old record", "", ms)
			open = p.Start("old record")
			p.advance(2 * ms)
		}).Body.String()
		open.End()
		if strings.Contains(table, "old record is still running") ||
			!regexp.MustCompile(`old record +1 +3.00ms .* 1.00ms `).MatchString(table) {
			t.Errorf("got:\n%s", table)
		}
	})
}

// A hung compile: the outer span has no time of its own in the interval, but
// the tree needs it as the parent of the one that waits.
func TestIntervalKeepsIdleAncestors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProgram(registry.Options{})
		p.run("a finished", "", ms)
		defer p.Start("build").End()
		link := p.Start("link")
		defer link.End()
		s := decode(t, p.during("json?seconds=1", func() { link.Wait(func() { p.advance(7 * ms) }) }).Body)
		if len(s.Tree) != 2 || s.Tree[0].Name != "build" || s.Tree[1].Wait != 7*ms || len(s.Rows) != 1 {
			t.Errorf("tree %+v\nrows %+v", s.Tree, s.Rows)
		}
	})
}

func TestWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProgram(registry.Options{})
		release := make(chan struct{})
		defer close(release)
		codegen := p.Start("codegen")
		defer codegen.End()
		for _, fn := range []string{"stuck\n", "quick"} {
			p.advance(time.Second)
			go func() {
				defer codegen.Attach().End()
				defer p.Start("regalloc").Detail(fn).End()
				<-release
			}()
			synctest.Wait()
		}
		p.advance(5 * ms)
		var got string
		codegen.Wait(func() { got = p.get("workers").Body.String() })
		want := `goroutine N [working]:
    1.00s  regalloc [stuck\n]
    1.00s  codegen (attached)

goroutine N [working]:
   5.00ms  regalloc [quick]
   5.00ms  codegen (attached)

goroutine N [waiting]:
    2.00s  codegen

`
		got = regexp.MustCompile(`goroutine \d+`).ReplaceAllString(got, "goroutine N")
		if got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}

func fetch(t *testing.T, server *httptest.Server, target string) string {
	t.Helper()
	response, err := server.Client().Get(server.URL + "/" + target)
	if err != nil {
		t.Fatal(err)
	}
	body, err := io.ReadAll(response.Body)
	if closeErr := response.Body.Close(); err != nil || closeErr != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s, %v, %v\n%s", target, response.Status, err, closeErr, body)
	}
	return string(body)
}

func TestOnLoopbackWhileWorkersRun(t *testing.T) {
	timers := registry.New(registry.Options{Strict: true})
	server := httptest.NewServer(debughttp.Handler(timers))
	defer server.Close()

	var stop atomic.Bool
	var runs, drained atomic.Int64
	var wg sync.WaitGroup
	finish := func() { stop.Store(true); wg.Wait() }
	defer finish()
	count := func(s *report.Snapshot) (n int64) {
		for _, r := range s.Rows {
			n += r.Count
		}
		return n
	}
	for range 3 {
		wg.Go(func() {
			for i := 0; i == 0 || !stop.Load(); i++ {
				outer := timers.Start("function")
				timers.Start("regalloc").Detail("f").End()
				outer.End()
				runs.Add(2)
				if i%500 == 0 {
					drained.Add(count(timers.Drain()))
				}
			}
		})
	}
	for range 3 {
		for _, page := range []string{"", "html", "workers", "text", "table", "tree?lifetime=1", "pprof?seconds=0.01", "trace"} {
			fetch(t, server, page)
		}
		// ReadJSON refuses a negative number, or a node without a parent.
		decode(t, strings.NewReader(fetch(t, server, "json?seconds=0.01")))
	}
	finish()
	if got := count(decode(t, strings.NewReader(fetch(t, server, "json?lifetime=1")))); got != runs.Load() {
		t.Errorf("the lifetime has %d runs of %d", got, runs.Load())
	}
	if got := drained.Load() + count(timers.Drain()); got != runs.Load() {
		t.Errorf("the program's own drains saw %d runs of %d", got, runs.Load())
	}
}

func TestWaitEndsWhenTheClientLeaves(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	returned := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leave()
		debughttp.Handler(registry.New(registry.Options{})).ServeHTTP(w, r)
		close(returned)
	}))
	defer server.Close()
	request, err := http.NewRequestWithContext(ctx, "GET", server.URL+"/json?seconds=300", nil)
	if err != nil {
		t.Fatal(err)
	}
	if response, err := server.Client().Do(request); err == nil {
		t.Fatalf("got %s", response.Status)
	}
	select {
	case <-returned:
	case <-time.After(time.Minute):
		t.Fatal("the handler is still waiting")
	}
}

type deadlineRecorder struct {
	*httptest.ResponseRecorder
	deadline time.Time
}

func (r *deadlineRecorder) SetWriteDeadline(t time.Time) error {
	r.deadline = t
	return nil
}

func TestWaitDoesNotUseUpTheWriteTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := context.WithValue(t.Context(), http.ServerContextKey, &http.Server{WriteTimeout: 5 * time.Second})
		w := &deadlineRecorder{ResponseRecorder: httptest.NewRecorder()}
		debughttp.Handler(newProgram(registry.Options{}).Registry).ServeHTTP(w,
			httptest.NewRequestWithContext(ctx, "GET", "/json?seconds=300", nil))
		if left := time.Until(w.deadline); w.Code != http.StatusOK || left != 5*time.Second {
			t.Errorf("status %d, with %v left to write", w.Code, left)
		}
	})
}

func TestGoToolPprof(t *testing.T) {
	goTool, err := exec.LookPath("go")
	if err != nil && os.Getenv("PASSTIME_REQUIRE_TOOLS") != "1" {
		t.Skip(err)
	}
	p := newProgram(registry.Options{})
	p.run("regalloc", "", 42*ms)
	server := httptest.NewServer(debughttp.Handler(p.Registry))
	defer server.Close()
	t.Setenv("PPROF_TMPDIR", t.TempDir())
	for flag, want := range map[string]string{"-unit=ms": `42ms +100% +100% +42ms +100% +regalloc`, "-seconds=999": "at most 300"} {
		out, err := exec.Command(goTool, "tool", "pprof", "-top", flag, server.URL+"/debug/passtime/pprof").CombinedOutput()
		if !regexp.MustCompile(want).Match(out) {
			t.Errorf("pprof %s: %v; want %q in:\n%s", flag, err, want, out)
		}
	}
}
