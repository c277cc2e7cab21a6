package debughttp_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/passtime/passtime/contrib/debughttp"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

func TestAPageCopiesOnlyWhatItShows(t *testing.T) {
	const runs = 50_000
	for options, pages := range map[*registry.Options]string{
		{Trace: true}:               "stats tree pprof workers table text json?lifetime=1",
		{Trace: true, PerRun: true}: "stats tree pprof workers table?lifetime=1",
	} {
		p := newProgram(*options)
		for range runs {
			p.run("parse", "", ms)
		}
		p.get("stats") // the first reader moves the runs into the registry
		for page := range strings.FieldsSeq(pages) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			w := p.get(page)
			runtime.ReadMemStats(&after)
			// A copy takes over 100 bytes for each. Compressing a profile takes 1 MiB.
			if n := after.TotalAlloc - before.TotalAlloc; w.Code != http.StatusOK || n > 40*runs {
				t.Errorf("%s with PerRun %v: status %d, and %d bytes allocated", page, options.PerRun, w.Code, n)
			}
		}
	}
}

func TestPagesWithoutRowsCopyNone(t *testing.T) {
	p := newProgram(registry.Options{})
	cost := func(page string) float64 { return testing.AllocsPerRun(3, func() { p.get(page) }) }
	stats, workers := cost("stats"), cost("workers")
	for i := range 1000 {
		p.run(strconv.Itoa(i), "a.go", ms)
	}
	if a, b := cost("stats"), cost("workers"); a > stats+100 || b > workers+100 {
		t.Errorf("1000 rows took the allocations of stats from %v to %v, and of workers from %v to %v", stats, a, workers, b)
	}
}

func TestPagesAreWhatTheWholeSnapshotGives(t *testing.T) {
	p := newProgram(registry.Options{Trace: true, PerRun: true})
	p.run("drained", "", ms)
	p.Drain()
	outer := p.Start("parse")
	p.run("parse", "a.go", 2*ms)
	p.run("lex", "a.go", 3*ms)
	defer outer.End()
	var table, tree strings.Builder
	if s := p.Snapshot(); report.WriteTable(&table, s) != nil || report.WriteTree(&tree, s) != nil {
		t.Fatal("writing failed")
	}
	for page, want := range map[string]string{"table": table.String(), "tree": tree.String()} {
		if got := p.get(page).Body.String(); got != want {
			t.Errorf("%s: got:\n%s\nwant:\n%s", page, got, want)
		}
	}
}

// A slowClient reads nothing until it is told to.
type slowClient struct {
	deadlineRecorder
	read <-chan struct{}
}

func (c *slowClient) Write(b []byte) (int, error) {
	<-c.read
	return c.deadlineRecorder.Write(b)
}

func TestHeavyPagesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProgram(registry.Options{Trace: true})
		p.run("early", "", ms)
		h := debughttp.Handler(p.Registry)
		serve := func(ctx context.Context, w http.ResponseWriter, page string) {
			go h.ServeHTTP(w, httptest.NewRequestWithContext(ctx, "GET", "/"+page, nil))
			synctest.Wait()
		}
		read := make(chan struct{})
		slow := &slowClient{deadlineRecorder{ResponseRecorder: httptest.NewRecorder()}, read}
		serve(t.Context(), slow, "trace")
		if left := time.Until(slow.deadline); left != 2*time.Minute {
			t.Errorf("a client that reads nothing keeps its turn for %v", left)
		}

		queued, impatient := httptest.NewRecorder(), httptest.NewRecorder()
		ctx, leave := context.WithCancel(t.Context())
		serve(t.Context(), queued, "json")
		serve(ctx, impatient, "html")
		leave()
		for _, page := range []string{"", "table", "tree", "workers", "html?lifetime=1"} {
			w := httptest.NewRecorder()
			serve(t.Context(), w, page)
			if w.Body.Len() == 0 {
				t.Errorf("%q waited for the trace", page)
			}
		}
		if queued.Body.Len() > 0 || impatient.Code != http.StatusServiceUnavailable {
			t.Errorf("out of turn, json gave %q and html status %d", queued.Body, impatient.Code)
		}

		p.run("late", "", ms)
		close(read)
		synctest.Wait()
		if events := decode(t, queued.Body).Processes[0].Events; len(events) != 2 {
			t.Errorf("the registry was read before the page's turn: %+v", events)
		}
	})
}
