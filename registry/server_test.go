package registry_test

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/passtime/passtime/legacy"
	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

type instance struct{ name string }

func (p *instance) Name() string { return p.name }

// request runs n instances of a pass, and releases them.
func (r *rig) request(n int) {
	timers := legacy.New(r.Registry)
	defer r.Start("request").End()
	for range n {
		p := &instance{"LICM"}
		span := timers.Timer(p).Start().Detail("f")
		r.run("analysis", 1*ms)
		span.End()
		timers.Release(p)
	}
}

func TestDrainedInstancesGiveTheirRoomBack(t *testing.T) {
	r, undrained := newRig(registry.Options{Limits: registry.Limits{Names: 5, Nodes: 8}}), newRig(registry.Options{})
	var drains []*report.Snapshot
	for range 50 {
		r.request(3)
		undrained.request(3)
		drains = append(drains, r.Drain())
	}
	got, want := report.Merge(drains...), undrained.Snapshot()
	wantProblems(t, got)
	if !reflect.DeepEqual(got.Rows, want.Rows) || !reflect.DeepEqual(got.Tree, want.Tree) || !reflect.DeepEqual(got.Inputs, want.Inputs) {
		t.Errorf("got %+v\nwant %+v", got.Rows, want.Rows)
	}
	wantRows(t, r.Lifetime(), "analysis 150 150 150 150 0 1", "request 50 0 150 150 0 3", "LICM 50 0 50 50 0 1",
		"LICM #2 50 0 50 50 0 1", "LICM #3 50 0 50 50 0 1")
	r.run("a new name", 1*ms)
	wantRows(t, r.Drain(), "a new name 1 1 1 1 0 1")
}

func TestReleasedInstanceThatIsStillRunningKeepsItsRow(t *testing.T) {
	r := newRig(registry.Options{})
	timers, first := legacy.New(r.Registry), &instance{"LICM"}
	span := timers.Timer(first).Start()
	timers.Release(first)
	r.Drain()
	timers.Timer(&instance{"LICM"}).Start().End()
	r.Advance(1 * ms)
	span.End()
	wantRows(t, r.Drain(), "LICM 1 1 1 1 0 1", "LICM #2 1 0 0 0 0 0")
}

func TestDrainCostsWhatHappenedSince(t *testing.T) {
	cost := func(history int) int64 {
		r := newRig(registry.Options{})
		r.request(history)
		for i := range history {
			r.run(strconv.Itoa(i), 1*ms)
		}
		for range 3 {
			r.request(2)
			r.Drain()
		}
		before := allocatedBytes()
		for range 20 {
			r.request(2)
			r.Drain()
		}
		return allocatedBytes() - before
	}
	if young, old := cost(10), cost(scale(t, 20_000)); old > young+young/4 {
		t.Errorf("%d bytes after a long history, and %d after a short one", old, young)
	}
}

func TestPrintListsProblemsOnce(t *testing.T) {
	var (
		out       strings.Builder
		callbacks npm.Callbacks
	)
	r := newRig(registry.Options{Output: &out})
	handler, timers := npm.NewHandler(r.Registry), legacy.New(r.Registry)
	handler.Register(&callbacks)
	callbacks.AfterPass("unmatched")
	twice := timers.Timer(&instance{"LICM"}).Start()
	twice.End()
	twice.End()
	callbacks.BeforePass("leak", "f")
	for _, c := range []struct {
		print      func() error
		has, lacks []string
	}{
		{handler.Print, []string{"unmatched: an After", "leak [f], open for"}, []string{"LICM"}},
		{func() error { return timers.ReportAndReset(nil) }, []string{"LICM: End was called"}, []string{"unmatched", "leak"}},
		{handler.Print, nil, []string{"Problems"}},
	} {
		out.Reset()
		if err := c.print(); err != nil {
			t.Fatal(err)
		}
		for _, s := range c.has {
			if !strings.Contains(out.String(), s) {
				t.Errorf("no %q in\n%s", s, &out)
			}
		}
		for _, s := range c.lacks {
			if strings.Contains(out.String(), s) {
				t.Errorf("%q in\n%s", s, &out)
			}
		}
	}
}

// Every method is called with zero arguments, on both a nil and a zero receiver.
func TestNilAndZeroValuesAreHarmless(t *testing.T) {
	var noContext context.Context
	for _, zero := range []any{
		new(registry.Registry), new(registry.Group), new(registry.Timer), new(registry.Counter), new(registry.Maximum),
		new(npm.Callbacks), new(npm.Handler), new(npm.VisitCounter), new(legacy.Timers), stack.Span{}, stack.FromContext(noContext),
		npm.NewHandler(nil), npm.NewVisitCounter(nil), legacy.New(nil), legacy.New(new(registry.Registry)),
	} {
		receivers := []reflect.Value{reflect.ValueOf(zero)}
		if typ := reflect.TypeOf(zero); typ.Kind() == reflect.Pointer {
			receivers = append(receivers, reflect.Zero(typ))
		}
		for _, receiver := range receivers {
			for method, call := range receiver.Methods() {
				var args []reflect.Value
				for i := range call.Type().NumIn() {
					switch in := call.Type().In(i); {
					case in == reflect.TypeFor[io.Writer]():
						args = append(args, reflect.ValueOf(io.Discard))
					case in == reflect.TypeFor[legacy.Pass]():
						args = append(args, reflect.ValueOf(&instance{"p"}))
					case in.Kind() == reflect.Int64:
						args = append(args, reflect.ValueOf(int64(1)))
					case !call.Type().IsVariadic():
						args = append(args, reflect.Zero(in))
					}
				}
				for _, result := range call.Call(args) {
					if got := fmt.Sprint(result); !result.IsZero() && method.Name != "BeforePass" &&
						got != fmt.Sprint(new(report.Snapshot)) {
						t.Errorf("%T.%s returned %s", zero, method.Name, got)
					}
				}
			}
		}
	}
	if len(npm.MostVisited(-1, nil, new(npm.VisitCounter))) > 0 || stack.NewContext(noContext, stack.Span{}) == nil {
		t.Error("something came of nothing")
	}
}
