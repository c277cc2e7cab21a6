package debughttp_test

import (
	"regexp"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/passtime/passtime/profile"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

func TestSummaryStartsWithAHungPass(t *testing.T) {
	p := newProgram(registry.Options{})
	p.run("parse", "a.go", time.Hour)
	p.run("link", "small", 10*ms)
	defer p.Start("request").End()
	defer p.Start("link").Detail("large").End()
	p.advance(3 * time.Second)
	want := regexp.MustCompile(`(?s)^Elapsed[^\n]*\nlink may hang: it has been running on large for 3.00s.*\n  name [^\n]*\n  link `)
	if got := p.get("summary").Body.String(); !want.MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}

//go:noinline
func grow(held [][]byte) [][]byte { return append(held, make([]byte, 4<<20)) }

func TestPeakOfAGrowingHeapHasItsParts(t *testing.T) {
	p := &program{Registry: registry.New(registry.Options{})}
	stop, err := profile.Start(p.Registry)
	if err != nil {
		t.Skip(err)
	}
	defer stop()
	var held [][]byte
	for _, target := range []string{"json?metric=peak", "json?metric=peak&lifetime=1", "json?metric=peak&seconds=0.01"} {
		span := p.Start("cache")
		for range 12 {
			held = grow(held)
		}
		span.End()
		s := decode(t, p.get(target).Body)
		isHolder := func(f report.Function) bool { return f.Name == "cache" && 10*f.Peak >= 8*s.PeakHeap }
		if s.PeakHeap < int64(len(held))<<22*9/10 || !slices.ContainsFunc(s.Functions, isHolder) {
			t.Errorf("%s: a peak of %d, in %+v", target, s.PeakHeap, s.Functions)
		}
	}
	runtime.KeepAlive(held)
}
