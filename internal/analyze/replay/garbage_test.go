package replay

import "testing"

func TestCollectorShrinksWithTheGarbage(t *testing.T) {
	r := newRun(1)
	parse := r.work("parse", 0, 40)
	collect := r.Add(Task{Begin: 40 * ms, Length: 20 * ms, Label: None, Cause: parse})
	r.Depend(collect, parse)
	check := r.work("check", 60, 100, collect)
	emit := r.work("emit", 100, 140, check)
	r.Allocate(parse, 1000)
	r.Allocate(check, 1000)
	r.Allocate(parse, 2000)
	if got, want := savings(r.Analyze(emit)), "parse 27.5ms, check 22.5ms, emit 20ms"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
