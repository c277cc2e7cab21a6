package passtimetest

import (
	"flag"
	"maps"
	"strings"
	"testing"
	"time"

	"golang.org/x/perf/benchunit"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/registry"
)

// The global registry keeps its first clock, also when the test is run again.
var clock faketime.Clock

func TestReport(t *testing.T) {
	r := registry.Default()
	r.Enable(registry.Options{Clock: clock.Now})
	r.Disable()
	if err := flag.Set("test.benchtime", "7x"); err != nil {
		t.Fatal(err)
	}
	op := func() {
		defer passtime.Start("parse").End()
		clock.Advance(30 * time.Nanosecond)
		defer r.Group("lint", "").Timer("a b/c").Start().End()
		clock.Advance(5 * time.Nanosecond)
	}
	for name, loop := range map[string]func(*testing.B){
		"b.N": func(b *testing.B) {
			for range b.N {
				op()
			}
		},
		"b.Loop": func(b *testing.B) {
			for b.Loop() {
				op()
			}
		},
	} {
		result := testing.Benchmark(func(b *testing.B) {
			op() // which is set-up
			Report(b)
			loop(b)
		})
		if want := map[string]float64{"parse-ns/op": 30, "lint.a_b_c-ns/op": 5}; !maps.Equal(result.Extra, want) || result.N != 7 ||
			passtime.Enabled() {
			t.Errorf("%s: got %v in %d", name, result.Extra, result.N)
		}
	}
}

// benchstat splits a unit into words, and takes "ns" or "bytes" among those for the unit's own.
func TestUnitsMeanTimeToBenchstat(t *testing.T) {
	for _, name := range []string{"resolve-ns", "emit-bytes", "read/B", "size*MB", "two ns"} {
		value, tidied := benchunit.Tidy(1e9, unit("pass", name))
		if value != 1 || benchunit.ClassOf(tidied) != benchunit.Decimal || !strings.HasSuffix(tidied, "-sec/op") {
			t.Errorf("a second in %s is %v %s", name, value, tidied)
		}
	}
}
