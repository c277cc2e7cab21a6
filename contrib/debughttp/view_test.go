package debughttp_test

import (
	"encoding/json"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/record/labels"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/registry"
)

// A profiled is a program with made-up samples.
type profiled struct {
	*program
	samples record.Samples
}

func (p *profiled) Sample(record.Extent) *record.Samples {
	taken := p.samples
	taken.Sampled, p.samples = true, record.Samples{}
	return &taken
}

// newProfiled returns one in which each pass leads by one metric.
func newProfiled(t *testing.T) *profiled {
	if !goroutine.ReadsLabels() {
		t.Skip("this build cannot read labels")
	}
	p := &profiled{program: newProgram(registry.Options{Trace: true})}
	(*record.Registry)(p.Registry).SetSampler(p)
	p.sample("sleeps", "a.go", 9*time.Second, 1*time.Second, 2e6)
	p.sample("computes", "b.go", 4*time.Second, 3*time.Second, 1e6)
	p.sample("allocates", "c.go", 2*time.Second, 2*time.Second, 7e6)
	return p
}

func (p *profiled) sample(name, detail string, wall, cpu time.Duration, bytes int64) {
	defer p.Start(name).Detail(detail).End()
	p.advance(wall)
	at := record.Place{Node: labels.TagOf[stacks.Place](goroutine.CurrentLabels()).Place.Node}
	function := snapshot.Cost{Name: "main." + name, CPU: cpu, Allocated: bytes}
	p.samples.Costs = append(p.samples.Costs, record.PlacedCost{Place: at, Cost: function})
	p.samples.Inputs = append(p.samples.Inputs, record.PlacedCost{Place: at, Cost: snapshot.Cost{Name: detail, CPU: cpu}})
}

func TestMetricAndBy(t *testing.T) {
	p := newProfiled(t)
	for target, want := range map[string]string{
		"table":                           `timing report[^.]*computes +3.00s .*allocates.*sleeps`,
		"table?metric=wall":               `timing report[^.]*sleeps.*computes.*allocates`,
		"table?metric=memory&lifetime=1":  `timing report[^.]*allocates .*7.00MB.*sleeps.*computes`,
		"tree?metric=memory":              `allocates.*sleeps.*computes`,
		"table?by=detail":                 `^computes: 3.00s cpu.*b\.go.*c\.go.*a\.go.*over all passes`,
		"table?by=function&metric=memory": `main\.allocates.*main\.sleeps.*main\.computes`,
		"json?by=detail":                  `"overall":`,
		"json":                            `"allocated_bytes":7000000.*"function":"main\.computes"`,
	} {
		if w := p.get(target); w.Code != http.StatusOK || !regexp.MustCompile("(?s)"+want).MatchString(w.Body.String()) {
			t.Errorf("%s: status %d; want %q in:\n%s", target, w.Code, want, w.Body)
		}
	}
}

func TestIntervalHasOnlyItsOwnSamples(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProfiled(t)
		s := decode(t, p.during("json?seconds=1", func() { p.sample("sleeps", "d.go", time.Second, 20*ms, 500) }).Body)
		if len(s.Rows) != 1 || s.Rows[0].User != 20*ms || s.Rows[0].Allocated != 500 ||
			len(s.Functions) != 1 || s.Functions[0].CPU != 20*ms || len(s.Inputs) != 1 || s.Inputs[0].Detail != "d.go" {
			t.Errorf("rows %+v\nfunctions %+v\ninputs %+v", s.Rows, s.Functions, s.Inputs)
		}
	})
}

func TestIndexPassesOnItsIntervalAndMetric(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProfiled(t)
		index := html.UnescapeString(p.get("?seconds=2.5&metric=memory").Body.String())
		for _, want := range []string{`value="2.5"`, "<option selected>memory", `"table?by=function&metric=memory&seconds=2.5"`,
			`"workers"`} {
			if !strings.Contains(index, want) {
				t.Errorf("no %s in:\n%s", want, index)
			}
		}
		for _, link := range regexp.MustCompile(`href="(.*?)"`).FindAllStringSubmatch(index, -1) {
			if w := p.get(link[1]); w.Code != http.StatusOK {
				t.Errorf("%s: %d %s", link[1], w.Code, w.Body)
			}
		}
	})
}

func TestSaysWhenTracingIsOff(t *testing.T) {
	p := newProgram(registry.Options{Trace: true})
	check := func(indexSays, traceSays bool) {
		t.Helper()
		index, trace := p.get("").Body.String(), p.get("trace")
		if strings.Contains(index, "Tracing is off") != indexSays || strings.Contains(trace.Body.String(), "Tracing is off") != traceSays ||
			(trace.Header().Get("Content-Disposition") == "") != traceSays || !json.Valid(trace.Body.Bytes()) {
			t.Errorf("the index:\n%s\nthe trace: %v\n%s", index, trace.Header(), trace.Body)
		}
	}
	check(false, false)
	p.run("parse", "", ms)
	p.Enable(registry.Options{})
	check(true, false) // what was traced is still there
	p.Drain()
	check(true, true)
}
