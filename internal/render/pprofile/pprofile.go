// Package pprofile writes a snapshot as a profile for `go tool pprof`.
package pprofile

import (
	"bytes"
	"cmp"
	"io"

	"github.com/google/pprof/profile"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// maxFrames bounds a sample's stack. The format spells out every path, so a
// very deep tree would otherwise take space in the square of its depth.
const maxFrames = 512

// Write writes s as a gzipped profile with one sample for each node of the call
// tree or, if there is no tree, for each row. The sample types are "runs",
// "wait", "cpu", "alloc_space" and "peak_space" if they were measured, and "work", which is Self.
// The default is the metric's. In "work", pprof's flat column is a row's Self, and
// its cum column the row's Total.
func Write(w io.Writer, s *analyze.Summary) error {
	// The profile package drops the error of closing its gzip stream, which is
	// when most of a small profile is written.
	var b bytes.Buffer
	if err := build(s).Write(&b); err != nil {
		return err
	}
	_, err := b.WriteTo(w)
	return err
}

// sampleTypes holds the type of each metric.
var sampleTypes = map[snapshot.Metric]string{snapshot.CPU: "cpu", snapshot.Memory: "alloc_space", snapshot.PeakMemory: "peak_space", snapshot.Wall: "work"}

func build(sum *analyze.Summary) *profile.Profile {
	s := sum.Snapshot
	nodes := analyze.Tree(s)
	hasCPU, hasBytes := sum.Ranking() == snapshot.CPU, s.PeakHeap > 0 || sum.Ranking() == snapshot.Memory
	for i := range nodes {
		hasCPU, hasBytes = hasCPU || analyze.Nodes.Get(&nodes[i]).CPU() != 0, hasBytes || nodes[i].Allocated != 0
	}

	p := &profile.Profile{
		SampleType:        []*profile.ValueType{{Type: "runs", Unit: "count"}, {Type: "wait", Unit: "nanoseconds"}},
		DefaultSampleType: sampleTypes[sum.Ranking()],
		PeriodType:        &profile.ValueType{Type: "work", Unit: "nanoseconds"},
		Period:            1,
		DurationNanos:     int64(s.Elapsed),
		// HasFunctions keeps pprof from looking for a binary to symbolize.
		Mapping: []*profile.Mapping{{ID: 1, File: "passtime", HasFunctions: true}},
	}
	if hasCPU {
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: "cpu", Unit: "nanoseconds"})
	}
	if hasBytes {
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: "alloc_space", Unit: "bytes"})
	}
	if s.PeakHeap > 0 {
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: "peak_space", Unit: "bytes"})
	}
	p.SampleType = append(p.SampleType, p.PeriodType)
	if !s.Start.IsZero() {
		p.TimeNanos = s.Start.UnixNano()
	}
	if caution := sum.Caution(); caution != "" {
		p.Comments = append(p.Comments, caution)
	}
	for _, problem := range s.Problems {
		p.Comments = append(p.Comments, problem.String())
	}

	locations := declare(p, nodes)
	var path []*profile.Location // outermost first
	for i := range nodes {
		n := &nodes[i]
		leaf := locations[timerOf(n)]
		path = path[:max(0, min(n.Depth, len(path)))]
		callers := path[:min(len(path), maxFrames-1)]
		stack := append(make([]*profile.Location, 0, len(callers)+1), leaf)
		for j := len(callers) - 1; j >= 0; j-- {
			stack = append(stack, callers[j])
		}
		path = append(path, leaf)

		values := []int64{n.Count, int64(n.Wait)}
		if hasCPU {
			values = append(values, int64(analyze.Nodes.Get(n).CPU()))
		}
		if hasBytes {
			values = append(values, n.Allocated)
		}
		if s.PeakHeap > 0 {
			values = append(values, n.Peak)
		}
		p.Sample = append(p.Sample, &profile.Sample{
			Location: stack,
			Value:    append(values, int64(n.Self)),
			Label:    map[string][]string{"group": {clean.Printable(n.Group)}},
		})
	}
	return p
}

// A timer is what pprof shows as a function.
type timer struct{ group, label string }

func timerOf(n *report.Node) timer { return timer{n.Group, cmp.Or(n.Label, n.Name, "(unnamed)")} }

// declare adds a function and a location to p for each timer.
func declare(p *profile.Profile, nodes []report.Node) map[timer]*profile.Location {
	locations := map[timer]*profile.Location{}
	groups := map[string]int{} // how many use each label
	var timers []timer
	for i := range nodes {
		if t := timerOf(&nodes[i]); locations[t] == nil {
			locations[t] = &profile.Location{ID: uint64(len(timers) + 1), Mapping: p.Mapping[0]}
			groups[t.label]++
			timers = append(timers, t)
		}
	}
	for _, t := range timers {
		name := t.label
		if groups[name] > 1 { // pprof joins functions by name
			name += " (" + t.group + ")"
		}
		at := locations[t]
		// Without a SystemName, pprof does not demangle the name or drop its <...>.
		fn := &profile.Function{ID: at.ID, Name: clean.Printable(name)}
		at.Line = []profile.Line{{Function: fn}}
		p.Function, p.Location = append(p.Function, fn), append(p.Location, at)
	}
	return locations
}
