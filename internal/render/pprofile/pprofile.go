// Package pprofile writes a snapshot as a profile for `go tool pprof`.
package pprofile

import (
	"bytes"
	"cmp"
	"io"
	"iter"

	"github.com/google/pprof/profile"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/column"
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

// sampleTypes returns the columns that have a value in each sample.
func sampleTypes(d *snapshot.Description, by snapshot.Metric) []column.Column {
	hasCPU := by == snapshot.CPU
	hasBytes := by == snapshot.Memory || d.PeakHeap > 0
	for n := range d.Tree {
		hasCPU = hasCPU || n.Sums.CPU() != 0
		hasBytes = hasBytes || n.Sums[snapshot.Allocated] != 0
	}
	columns := []column.Column{column.Count, column.Wait}
	if hasCPU {
		columns = append(columns, column.CPU)
	}
	if hasBytes {
		columns = append(columns, column.Alloc)
	}
	if d.PeakHeap > 0 {
		columns = append(columns, column.Peak)
	}
	return append(columns, column.Self)
}

var unitNames = map[column.Unit]string{column.Number: "count", column.Nanoseconds: "nanoseconds", column.Bytes: "bytes"}

func valueType(c column.Column) *profile.ValueType {
	return &profile.ValueType{Type: c.Profile, Unit: unitNames[c.Unit]}
}

func build(sum *analyze.Summary) *profile.Profile {
	s := sum.Snapshot
	d := report.Describe(&report.Snapshot{Tree: analyze.Tree(s), PeakHeap: s.PeakHeap})
	p := &profile.Profile{
		DefaultSampleType: column.Of(sum.Ranking()).Profile,
		PeriodType:        valueType(column.Self),
		Period:            1,
		DurationNanos:     int64(s.Elapsed),
		// HasFunctions keeps pprof from looking for a binary to symbolize.
		Mapping: []*profile.Mapping{{ID: 1, File: "passtime", HasFunctions: true}},
	}
	columns := sampleTypes(d, sum.Ranking())
	for _, c := range columns {
		p.SampleType = append(p.SampleType, valueType(c))
	}
	if !s.Start.IsZero() {
		p.TimeNanos = s.Start.UnixNano()
	}
	if caution := sum.Caution(); caution != "" {
		p.Comments = append(p.Comments, caution)
	}
	for _, problem := range s.Problems {
		p.Comments = append(p.Comments, problem.String())
	}

	locations := declare(p, d.Tree)
	var path []*profile.Location // outermost first
	for n := range d.Tree {
		leaf := locations[timerOf(&n)]
		path = path[:max(0, min(n.Depth, len(path)))]
		callers := path[:min(len(path), maxFrames-1)]
		stack := append(make([]*profile.Location, 0, len(callers)+1), leaf)
		for j := len(callers) - 1; j >= 0; j-- {
			stack = append(stack, callers[j])
		}
		path = append(path, leaf)

		l := figures.Line{Row: n.Row}
		values := make([]int64, len(columns))
		for i, c := range columns {
			values[i], _ = c.Value(&l)
		}
		p.Sample = append(p.Sample, &profile.Sample{
			Location: stack,
			Value:    values,
			Label:    map[string][]string{"group": {clean.Printable(n.Group)}},
		})
	}
	return p
}

// A timer is what pprof shows as a function.
type timer struct{ group, label string }

func timerOf(n *snapshot.Node) timer { return timer{n.Group, cmp.Or(n.Title(), "(unnamed)")} }

// declare adds a function and a location to p for each timer.
func declare(p *profile.Profile, nodes iter.Seq[snapshot.Node]) map[timer]*profile.Location {
	locations := map[timer]*profile.Location{}
	groups := map[string]int{} // how many use each label
	var timers []timer
	for n := range nodes {
		if t := timerOf(&n); locations[t] == nil {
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
		p.Function = append(p.Function, fn)
		p.Location = append(p.Location, at)
	}
	return locations
}
