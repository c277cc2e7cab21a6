package diff

import (
	"fmt"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A pass has its times in seconds. It sleeps, or waits behind another pass.
type pass struct {
	name                         string
	runs, sleeps, behind, onPath time.Duration
}

func scheduled(passes ...pass) []*analyze.Summary {
	s := &analyze.Summary{Snapshot: new(report.Snapshot)}
	s.Schedule = new(schedule.Schedule)
	for _, p := range passes {
		name := schedule.Name{Name: p.name}
		blocked := (p.sleeps + p.behind) * time.Second
		s.Snapshot.Elapsed += p.onPath * time.Second
		s.Snapshot.Rows = append(s.Snapshot.Rows,
			report.Row{Group: "pass", Name: p.name, Count: 1, Self: p.runs*time.Second + blocked, User: p.runs * time.Second})
		s.Schedule.Rows = append(s.Schedule.Rows,
			schedule.Row{Name: name, Running: p.runs * time.Second, Blocked: blocked, OnPath: p.onPath * time.Second})
		s.Schedule.Waits = append(s.Schedule.Waits,
			schedule.Wait{Name: name, Reason: schedule.Lock, Behind: "emit", Blocked: p.behind * time.Second})
	}
	return []*analyze.Summary{s}
}

func TestCause(t *testing.T) {
	load := pass{name: "load", runs: 1, onPath: 1}
	emit := pass{name: "emit", runs: 16, onPath: 4}
	work := func(name string, seconds int64) *Cause {
		return &Cause{Kind: Work, Timer: snapshot.Key{Group: "pass", Name: name}, Amount: seconds * 1e9, Counts: [2]float64{1, 1}}
	}
	for _, c := range []struct {
		name  string
		after []pass
		want  *Cause
		first string
	}{
		{"nothing", []pass{load, emit}, nil, "emit"},
		{"more work", []pass{load, {name: "emit", runs: 32, onPath: 8}}, work("emit", 16), "emit"},
		{"less work", []pass{load, {name: "emit", runs: 8, onPath: 2}}, work("emit", -8), "emit"},
		{
			"serial work outweighs more of it in parallel",
			[]pass{{name: "load", runs: 4, onPath: 4}, {name: "emit", runs: 20, onPath: 5}},
			work("load", 3), "load",
		},
		{"work that only costs CPU time", []pass{load, {name: "emit", runs: 20, onPath: 4}}, work("emit", 4), "emit"},
		{
			"a sleep",
			[]pass{{name: "load", runs: 1, sleeps: 3, onPath: 4}, {name: "emit", runs: 17, onPath: 4}},
			&Cause{Kind: Waiting, Timer: snapshot.Key{Group: "pass", Name: "load"}, Amount: 3e9}, "load",
		},
		{"one worker", []pass{load, {name: "emit", runs: 16, onPath: 16}}, &Cause{Kind: Parallelism, AtOnce: [2]float64{3.4, 1}}, "emit"},
		{
			"a lock around the work",
			[]pass{load, {name: "emit", runs: 16, behind: 48, onPath: 16}},
			&Cause{Kind: Parallelism, AtOnce: [2]float64{3.4, 1}}, "emit",
		},
	} {
		got := mustCompare(scheduled(load, emit), scheduled(c.after...), Options{})
		if fmt.Sprint(got.Cause) != fmt.Sprint(c.want) || got.Changes[0].Name != c.first {
			t.Errorf("%s: got %+v and %v, want %+v and %s first", c.name, got.Cause, names(got.Changes), c.want, c.first)
		}
	}
}

func TestTestThatSleepsIsNamed(t *testing.T) {
	build := func(sleeps time.Duration) []*analyze.Summary {
		runs := scheduled(pass{name: "link", runs: 2, onPath: 2}, pass{name: "TestWork", sleeps: sleeps, onPath: sleeps})
		runs[0].Go = &verdict.GoRun{RunTests: 1}
		test := &runs[0].Schedule.Rows[1]
		test.Running = test.Blocked
		test.Blocked = 0
		return runs
	}
	c := mustCompare(build(1), build(3), Options{}).Cause
	if c == nil || c.Kind != Waiting || c.Timer.Name != "TestWork" || c.Amount != 2e9 {
		t.Errorf("got %+v", c)
	}
}

func TestFunctionsStandInForSpans(t *testing.T) {
	build := func(functions ...schedule.Function) []*analyze.Summary {
		elapsed := functions[0].Time
		outside := report.Row{Group: "runtime", Name: snapshot.NoTimer, Builtin: true, User: elapsed}
		s := &analyze.Summary{Snapshot: &report.Snapshot{Elapsed: elapsed, Sampled: true, Rows: []report.Row{outside}}}
		s.Schedule = &schedule.Schedule{Elapsed: elapsed, Functions: functions}
		return []*analyze.Summary{s}
	}
	own := func(name string, self, all time.Duration) schedule.Function {
		return schedule.Function{Name: name, Source: "main.go:1", Self: self * time.Second, Time: all * time.Second}
	}
	before := build(own("main", 1, 4), own("check", 1, 3), own("a", 1, 1), own("b", 1, 1))
	for want, after := range map[string][]*analyze.Summary{
		"added": build(own("main", 1, 7), own("check", 1, 3), own("a", 1, 1), own("b", 1, 1), own("added", 3, 3)),
		"check": build(own("main", 1, 7), own("check", 2, 6), own("a", 2, 2), own("b", 2, 2)),
	} {
		c := mustCompare(before, after, Options{})
		if c.Cause == nil || c.Cause.Function != want || c.Inputs.Figure != Own || c.Inputs.Changes[0].Sure() <= 0 {
			t.Errorf("got %+v and %+v, want %s", c.Cause, c.Inputs, want)
		}
	}
}

func TestRunWithoutSamplesIsLeftOutOfFunctions(t *testing.T) {
	build := func(slow time.Duration, sampled bool) *analyze.Summary {
		s := &analyze.Summary{Snapshot: &report.Snapshot{Elapsed: time.Second + slow}}
		s.Command = &verdict.Command{CPU: time.Second + slow}
		s.Schedule = &schedule.Schedule{Elapsed: s.Snapshot.Elapsed}
		if sampled {
			s.Schedule.Functions = []schedule.Function{{Name: "slow", Source: "a.go:1", Self: time.Second + slow}}
		}
		return s
	}
	var before, after []*analyze.Summary
	for run := range 5 {
		before = append(before, build(0, true))
		after = append(after, build(time.Second, run > 1))
	}
	c := mustCompare(before, after, Options{Design: Paired})
	if c.Cause == nil || c.Cause.Function != "slow" || c.Inputs.Changes[0].Low != int64(time.Second) {
		t.Errorf("got %+v and %+v", c.Cause, c.Inputs)
	}
}

func TestValidity(t *testing.T) {
	side := func(endings ...verdict.Ending) (all []*analyze.Summary) {
		for _, e := range endings {
			s := summaries(runs(100))[0]
			if e.Status >= 0 {
				s.Command = &verdict.Command{Endings: []verdict.Ending{e}}
			}
			all = append(all, s)
		}
		return all
	}
	var (
		unknown  = verdict.Ending{Status: -1}
		success  = verdict.Ending{}
		findings = verdict.Ending{Status: 1}
		killed   = verdict.Ending{Status: 137, Signal: "killed"}
	)
	cached := side(success, success)
	cached[1].Go = &verdict.GoRun{RunTests: 3, CachedTests: 1}
	for _, c := range []struct {
		name          string
		before, after []*analyze.Summary
		comparable    bool
		want          Outcome
	}{
		{"a shared status", side(findings), side(findings, findings), true, Passed},
		{"a new failure", side(success), side(findings), false, Unjudged},
		{"a failure now and then", side(success, findings), side(success, findings), false, Unjudged},
		{"a shared signal", side(killed), side(killed), false, Unjudged},
		{"the test cache", side(success), cached, false, Unjudged},
		{"older files", side(unknown), side(success), true, Passed},
		{"older files and a failure", side(unknown), side(findings), true, Unjudged},
	} {
		got := mustCompare(c.before, c.after, Options{})
		if outcome := got.Judge(Gate{}).Outcome; got.Validity.Comparable() != c.comparable || outcome != c.want {
			t.Errorf("%s: %s, with %+v", c.name, outcome, got.Validity)
		}
	}
}

func TestGateGoesByTheWholePeak(t *testing.T) {
	build := func(parse, check int64) []*analyze.Summary {
		rows := []report.Row{{Name: "parse", Allocated: parse, Peak: parse}, {Name: "check", Allocated: check, Peak: check}}
		return []*analyze.Summary{{Snapshot: &report.Snapshot{Sampled: true, PeakHeap: parse + check, Rows: rows}}}
	}
	for want, after := range map[Outcome][]*analyze.Summary{Passed: build(900, 190), Failed: build(1050, 200)} {
		if got := mustCompare(build(900, 100), after, Options{Metric: snapshot.PeakMemory}).Judge(Gate{Percent: 20}); got.Outcome != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
