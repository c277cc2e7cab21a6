package registry_test

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"regexp"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

func newLabelledRig(t *testing.T, opts registry.Options) *rig {
	if !goroutine.ReadsLabels() {
		t.Skip("this build cannot read labels")
	}
	opts.Labels, opts.Strict = true, true
	return newRig(opts)
}

var labelsRE = regexp.MustCompile(`# labels: (.*)\n`)

// wantLabels compares the calling goroutine's labels, as a goroutine profile shows them.
func wantLabels(t *testing.T, want string) {
	t.Helper()
	var profile bytes.Buffer
	if err := pprof.Lookup("goroutine").WriteTo(&profile, 1); err != nil {
		t.Fatal(err)
	}
	got := ""
	for entry := range strings.SplitSeq(profile.String(), "\n\n") {
		if m := labelsRE.FindStringSubmatch(entry); m != nil && strings.Contains(entry, "wantLabels") {
			got = strings.NewReplacer(`"`, "", "{", "", "}", "").Replace(m[1])
		}
	}
	if got != want {
		t.Errorf("labels = %q, want %q", got, want)
	}
}

func setLabels(pairs ...string) {
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels(pairs...)))
}

func treeOf(s *report.Snapshot) (tree string) {
	for _, n := range s.Tree {
		tree += fmt.Sprintf("%d:%s×%d=%d ", n.Depth, n.Label, n.Count, n.Total/ms)
	}
	return tree
}

func TestLabelsKeepTheProgramsOwn(t *testing.T) {
	r := newLabelledRig(t, registry.Options{})
	setLabels("request", "1", "input", "mine")
	outer := r.Start("outer")
	wantLabels(t, "input:mine, pass:outer, request:1")
	outer.Detail("a.go")
	inner := r.Start("inner")
	wantLabels(t, "input:a.go, pass:inner, request:1")
	setLabels("request", "2")
	r.Start("leaf").Detail("f").End()
	inner.End()
	wantLabels(t, "input:a.go, pass:outer, request:2")
	outer.End()
	wantLabels(t, "request:2")

	setLabels()
	r.Enable(registry.Options{})
	defer r.Start("unlabelled").End()
	wantLabels(t, "")
}

func TestGoroutinesInheritTheirPlace(t *testing.T) {
	r := newLabelledRig(t, registry.Options{PerRun: true})
	outer := r.Start("outer").Detail("a.go")
	outer.Wait(func() {
		elsewhere(func() {
			elsewhere(func() { // through one that has no span
				r.run("task", 2*ms)
				wantLabels(t, "input:a.go, pass:outer")
				own := r.Start("task")
				setLabels("mine", "1")
				own.End()
				wantLabels(t, "input:a.go, mine:1, pass:outer")
				r.run("task", 1*ms)
			})
		})
		next, stop := iter.Pull(func(yield func(int) bool) { r.run("lexer", 4*ms); yield(0) })
		next()
		stop()
	})
	outer.End()
	elsewhere(func() { r.run("task", 8*ms) })
	s := r.Snapshot()
	if got, want := treeOf(s), "0:outer×1=7 1:lexer×1=4 1:task×3=3 0:task×1=8 "; got != want {
		t.Errorf("tree = %s, want %s", got, want)
	}
	if got := rowOf(s, "outer #1").Total; got != 7*ms ||
		s.Inputs[0] != (report.Input{Group: "pass", Name: "lexer", Detail: "a.go", Max: 4 * ms}) {
		t.Errorf("the run's total is %v, and the inputs %+v", got, s.Inputs)
	}
}

func TestSpanEndedElsewhereIsNoParent(t *testing.T) {
	r := newLabelledRig(t, registry.Options{})
	setLabels("mine", "1")
	defer setLabels()
	elsewhere(r.Start("first").End)
	elsewhere(func() {}) // it inherits the stale labels, and has no span
	r.run("second", 1*ms)
	wantLabels(t, "mine:1")
	if got, want := treeOf(r.Snapshot()), "0:first×1=0 0:second×1=1 "; got != want {
		t.Errorf("tree = %s, want %s", got, want)
	}
}

func TestRegistriesDoNotInheritFromEachOther(t *testing.T) {
	a, b := newLabelledRig(t, registry.Options{}), newLabelledRig(t, registry.Options{})
	outer := a.Start("outer")
	b.run("inner", 1*ms)
	wantLabels(t, "pass:outer")
	outer.End()
	wantLabels(t, "")
	if treeOf(b.Snapshot()) != "0:inner×1=1 " {
		t.Errorf("tree = %s", treeOf(b.Snapshot()))
	}
}

func TestPortableLabelsSayWhatTheyLack(t *testing.T) {
	if goroutine.ReadsLabels() {
		t.Skip("this build can read labels")
	}
	r := newRig(registry.Options{Labels: true})
	span := r.Start("a").Detail("f")
	wantLabels(t, "input:f, pass:a")
	span.End()
	wantLabels(t, "")
	wantProblems(t, r.Snapshot(), "labels-limited  1")
}
