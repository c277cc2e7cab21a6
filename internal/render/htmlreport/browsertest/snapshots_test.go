//go:build !wasm

package browsertest

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/snapshot/logscale"
	"github.com/passtime/passtime/report"
)

const ms = time.Millisecond

// compile is a small parallel compile that has something for every section.
func compile() *report.Snapshot {
	start := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	return &report.Snapshot{
		Start: start, Elapsed: 80 * ms, Cores: 2, Concurrent: true,
		Groups: []report.Group{{Name: "pass", Title: "Passes"}, {Name: "analysis", Title: "Analyses"}},
		Rows: []report.Row{
			{Group: "pass", Name: "codegen", Count: 1, Self: 10 * ms, Total: 80 * ms, Wait: 60 * ms, Max: 60 * ms},
			{Group: "pass", Name: "parse", Count: 1, Self: 20 * ms, Total: 20 * ms, Max: 20 * ms, Slowest: "main.go"},
			{Group: "pass", Name: "regalloc", Count: 2, Self: 65 * ms, Total: 70 * ms, Max: 50 * ms, Slowest: "big"},
			{Group: "analysis", Name: "liveness", Count: 1, Self: 5 * ms, Total: 5 * ms, Max: 5 * ms, Slowest: "big"},
		},
		Tree: []report.Node{
			{Depth: 0, Group: "pass", Name: "parse", Count: 1, Self: 20 * ms},
			{Depth: 0, Group: "pass", Name: "codegen", Count: 1, Self: 10 * ms, Wait: 60 * ms, Elapsed: 60 * ms},
			{Depth: 1, Group: "pass", Name: "regalloc", Count: 2, Self: 65 * ms},
			{Depth: 2, Group: "analysis", Name: "liveness", Count: 1, Self: 5 * ms},
		},
		Stats: []report.Stat{
			{Group: "regalloc", Name: "NumSpills", Description: "Values spilled", Value: math.MaxInt64},
			{Group: "regalloc", Name: "MaxLive", Description: "Most live values", Maximum: true, Value: 9},
		},
		Problems: []report.Problem{{Kind: report.EndedTwice, Name: "parse", Count: 1}},
		Processes: []report.Process{{
			Name: "cc", Start: start,
			Open: []report.OpenSpan{{Goroutine: 7, Label: "link", Detail: "a.out", Age: 3 * time.Second, Waiting: true}},
			Events: []report.Event{
				{Kind: report.EventRun, Lane: 1, Group: "pass", Name: "parse", Detail: "main.go", Duration: 20 * ms},
				{Kind: report.EventRun, Lane: 1, Group: "pass", Name: "codegen", Start: 20 * ms, Duration: 60 * ms},
				{Kind: report.EventWait, Lane: 1, Name: "(wait)", Start: 20 * ms, Duration: 60 * ms},
				{Kind: report.EventAttach, Lane: 2, Group: "pass", Name: "codegen", Start: 20 * ms, Duration: 55 * ms},
				{Kind: report.EventRun, Lane: 2, Group: "pass", Name: "regalloc", Detail: "big", Start: 22 * ms, Duration: 50 * ms},
				{Kind: report.EventRun, Lane: 2, Group: "analysis", Name: "liveness", Detail: "big", Start: 30 * ms, Duration: 5 * ms},
				{Kind: report.EventAttach, Lane: 3, Group: "pass", Name: "codegen", Start: 20 * ms, Duration: 25 * ms, Unfinished: true},
				{Kind: report.EventRun, Lane: 3, Group: "pass", Name: "regalloc", Detail: "small", Start: 22 * ms, Duration: 20 * ms},
			},
			Lanes: []report.Lane{{Number: 1, Name: "main"}},
		}},
	}
}

// huge has 200,000 events on four lanes, and 100,000 rows and tree nodes.
func huge() *report.Snapshot {
	s := &report.Snapshot{
		Processes: make([]report.Process, 1), Rows: []report.Row{{Group: "pass", Name: "inner", Count: 100_000, Self: time.Minute}},
	}
	for i := range 100_000 {
		name := fmt.Sprint("pass", i)
		self := time.Duration(1000 + i)
		s.Rows = append(s.Rows, report.Row{Group: "pass", Name: name, Count: 1, Self: self, Total: self, Max: self})
		s.Tree = append(s.Tree, report.Node{Depth: i % 2, Group: "pass", Name: name, Count: 1, Self: self})
		e := report.Event{Kind: report.EventRun, Lane: 1 + i%4, Group: "pass", Name: name, Start: time.Duration(i/4) * ms, Duration: ms}
		inner := e
		inner.Name = "inner"
		inner.Detail = fmt.Sprintf("func%d()", i)
		inner.Duration = ms / 2
		s.Processes[0].Events = append(s.Processes[0].Events, e, inner)
	}
	return s
}

// profiled is compile with samples, by which parse costs most and liveness allocates most.
// Regalloc's time is the square of its size.
func profiled() *report.Snapshot {
	s := compile()
	s.Sampled = true
	s.ProcessCPU = 2 * time.Second
	for name, cost := range map[string]report.Row{
		"parse": {User: 1500 * ms, Allocated: 1e6}, "regalloc": {User: 400 * ms, Allocated: 2e3},
		"liveness": {User: 100 * ms, Allocated: 3e9},
	} {
		r := &s.Rows[slices.IndexFunc(s.Rows, func(r report.Row) bool { return r.Name == name })]
		n := &s.Tree[slices.IndexFunc(s.Tree, func(n report.Node) bool { return n.Name == name })]
		r.User = cost.User
		r.Allocated = cost.Allocated
		n.User = cost.User
		n.Allocated = cost.Allocated
	}
	s.Inputs = []report.Input{
		{Group: "pass", Name: "regalloc", Detail: "small", Max: 20 * ms, CPU: 300 * ms, Size: 10},
		{Group: "pass", Name: "regalloc", Detail: "big", Max: 50 * ms, CPU: 100 * ms, Size: 1000},
	}
	s.Functions = []report.Function{
		{Group: "pass", Name: "regalloc", Function: "main.color", CPU: 300 * ms, Allocated: 500},
		{Group: "pass", Name: "regalloc", Function: "main.spill", CPU: 100 * ms, Allocated: 1500},
	}
	var (
		lengths logscale.Histogram
		classes logscale.Classes
	)
	for size := 10; size <= 1000; size += 10 {
		lengths.Add(logscale.Bucket(float64(size*size*10)), 1)
		classes.Add(size, float64(size*size*10))
	}
	d := report.Distribution{Group: "pass", Name: "regalloc", Buckets: lengths.Pairs()}
	for _, c := range classes {
		d.Sizes = append(d.Sizes, report.SizeClass(c))
	}
	s.Distributions = []report.Distribution{d}
	return report.Merge(s)
}

// build is 40 compiles of a second each, one after another, as read from their traces. Each
// has 30 nested spans, and "needle" is in the middle of the last compile.
func build() *report.Snapshot {
	s := &report.Snapshot{Rows: []report.Row{{Group: "pass", Name: "Source", Count: 40 * 30, Self: 40 * time.Second}}}
	for i := range 40 {
		p := report.Process{
			Name: fmt.Sprintf("cc (%d.json)", i), Start: time.Unix(int64(1000+i), 0), Lanes: []report.Lane{{Number: 1, Name: "driver"}},
		}
		for depth := range time.Duration(30) {
			p.Events = append(p.Events, report.Event{
				Kind: report.EventRun, Lane: 1, Group: "pass", Name: "Source", Detail: fmt.Sprintf("h%d", depth),
				Start: depth * ms, Duration: time.Second - 2*depth*ms,
			})
		}
		s.Processes = append(s.Processes, p)
	}
	s.Processes[39].Events[20].Detail = "needle"
	return s
}

// withDetails sums up the inputs on the timelines of s, as the command does.
func withDetails(t *testing.T, s *report.Snapshot) *analyze.Summary {
	t.Helper()
	var sum analyze.Sum
	for i := range s.Processes {
		r, err := new(timeline.Drains).Analyze(new(timeline.Analyzer), &s.Processes[i], true)
		check(t, err)
		sum.Add(&analyze.Summary{Details: r.Details})
	}
	return &analyze.Summary{Snapshot: s, Details: sum.Summary().Details}
}
