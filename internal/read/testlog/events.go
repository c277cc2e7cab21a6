package testlog

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// An Event is a line of go test -json. Only a package's own output is of use.
type Event struct {
	// Time is the zero Time if go tool test2json was not given -t.
	Time                          time.Time
	Action, Package, Test, Output string
	// Elapsed is negative if the event has none.
	Elapsed time.Duration
}

// A Log gathers events. The zero value is empty.
type Log struct {
	packages map[string]*pending
	done     []*Binary
	last     time.Time
}

// pending has the events of a package that has not ended.
type pending struct {
	events []Event
	cached bool
}

// Add adds the next event, and reports whether it is of a kind that go test writes.
func (l *Log) Add(e Event) bool {
	switch e.Action {
	case "start", "run", "pause", "cont", "pass", "fail", "skip", "bench", "output":
	default:
		return false
	}
	if e.Time.After(l.last) {
		l.last = e.Time
	}
	if e.Action == "start" && l.packages[e.Package] != nil {
		l.close(e.Package, time.Time{}) // an earlier run was cut short
	}
	p := l.packages[e.Package]
	if p == nil {
		if l.packages == nil {
			l.packages = map[string]*pending{}
		}
		p = new(pending)
		l.packages[e.Package] = p
	}
	if e.Action == "output" {
		p.cached = p.cached || e.Test == "" && strings.HasPrefix(e.Output, "ok ") && strings.Contains(e.Output, "\t(cached)")
		return true
	}
	p.events = append(p.events, e)
	if e.Test == "" && isEnd(e.Action) {
		l.close(e.Package, time.Time{})
	}
	return true
}

func isEnd(action string) bool {
	return slices.Contains([]string{"pass", "fail", "skip", "bench"}, action)
}

// Binaries ends the log, and returns the runs of the packages that have tests. One that is cut short lasts as long as the log.
func (l *Log) Binaries() []*Binary {
	for _, pkg := range slices.Sorted(maps.Keys(l.packages)) {
		l.close(pkg, l.last)
	}
	return l.done
}

func (l *Log) close(pkg string, end time.Time) {
	p := l.packages[pkg]
	delete(l.packages, pkg)
	if p.cached { // its events have the times of their replay
		l.done = append(l.done, &Binary{Package: pkg, Cached: true})
		return
	}
	if len(p.events) == 0 {
		return
	}
	// With no test to show, a package may have no test files, or have failed to build.
	last := p.events[len(p.events)-1]
	hasTests := slices.ContainsFunc(p.events, func(e Event) bool { return e.Action == "run" && e.Test != "" })
	if !hasTests && (pkg == "" || last.Action == "skip" || last.Elapsed <= 0) {
		return
	}
	mendEnds(p.events)
	b := newBuilder(pkg, p.events[0].Time, Outside)
	for _, e := range p.events {
		b.follow(e)
	}
	b.advance(end, 0)
	l.done = append(l.done, b.finish())
}

// rounding is the most by which a test's time may exceed its Elapsed, which is in hundredths of a second.
const rounding = 5 * time.Millisecond

// mendEnds puts each test's end where its Elapsed says, and the events in order again. The converter holds
// the event back until the next line that it knows, which among parallel tests may be much later.
func mendEnds(events []Event) {
	type clock struct {
		since time.Time
		spent time.Duration
		// waits says that it has parallel subtests, whose time is not in its Elapsed.
		waits bool
	}
	clocks := map[string]*clock{}
	var now time.Time
	for i := range events {
		e := &events[i]
		timed := !e.Time.IsZero()
		if !timed {
			e.Time = now
		}
		switch c := clocks[e.Test]; {
		case e.Action == "run":
			clocks[e.Test] = &clock{since: e.Time}
		case c == nil:
		case e.Action == "pause":
			c.spent += e.Time.Sub(c.since)
			for name := e.Test; strings.Contains(name, "/"); {
				name = name[:strings.LastIndexByte(name, '/')]
				if parent := clocks[name]; parent != nil {
					parent.waits = true
					break
				}
			}
		case e.Action == "cont":
			c.since = e.Time
		case isEnd(e.Action) && e.Elapsed >= 0 && !c.waits:
			due := c.since.Add(max(0, e.Elapsed-c.spent))
			if late := e.Time.Sub(due); late > rounding || !timed {
				e.Time = due
			}
		}
		if e.Time.After(now) {
			now = e.Time
		}
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
}

func (b *builder) follow(e Event) {
	b.advance(e.Time, 0)
	switch {
	case e.Test == "":
	case e.Action == "run" && !strings.HasPrefix(e.Test, "Benchmark"): // nothing tells when a benchmark ends
		b.start(e.Test)
	case e.Action == "pause":
		b.pause(e.Test)
	case e.Action == "cont":
		b.proceed(e.Test)
	case isEnd(e.Action):
		if t := b.live[e.Test]; t != nil && e.Elapsed >= 0 {
			b.trim(t, e.Elapsed)
		}
		b.end(e.Test)
	}
}

// trim takes out of a test what its Elapsed does not have. No event tells when a function with parallel subtests
// returns, so the test has been given their wait for a place, and any delay of its last event.
func (b *builder) trim(t *test, elapsed time.Duration) {
	if len(t.body) == 0 || t.open == none {
		return
	}
	last := t.open
	excess := t.spent + b.now.Sub(t.since) - elapsed - rounding
	b.suspend(t)
	for _, i := range []int{last, t.body[0]} {
		s := &b.Stretches[i]
		if cut := min(excess, s.End.Sub(s.Start)); cut > 0 && s.Run == t.run {
			s.End = s.End.Add(-cut)
			excess -= cut
		}
	}
}
