package htmlreport

import (
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/logscale"
	"github.com/passtime/passtime/report"
)

// inputs holds the columns of each timer's [analyze.Input].
type inputs struct {
	names
	Detail  []ref           `json:"detail"`
	Count   []int64         `json:"count"`
	Self    []time.Duration `json:"self"`
	Elapsed []time.Duration `json:"elapsed"`
	Max     []time.Duration `json:"max"`
	CPU     []time.Duration `json:"cpu"`
	Open    []time.Duration `json:"open"`
	Size    []int           `json:"size"`
	// Limit is the most that a timer has, if it was cut to one.
	Limit int `json:"limit"`
}

type overall struct {
	// Lists has that of all groups first, and then each one's if there are several.
	Lists  []overallList `json:"lists"`
	ByCPU  bool          `json:"byCPU"`
	TopFew bool          `json:"topFew"`
}

type overallList struct {
	Group  ref            `json:"group"`
	Inputs []overallInput `json:"inputs"`
	// More is how many are left out.
	More int `json:"more"`
	// Nested says that some cost more as a whole than by themselves.
	Nested bool `json:"nested"`
}

type overallInput struct {
	Detail ref           `json:"detail"`
	Whole  time.Duration `json:"whole"`
	Time   time.Duration `json:"time"`
	Timer  ref           `json:"timer"`
	Part   time.Duration `json:"part"`
}

type functions struct {
	names
	Instance   []int           `json:"instance"`
	Function   []ref           `json:"detail"` // searched as an input is
	CPU        []time.Duration `json:"cpu"`
	Cumulative []time.Duration `json:"cumulative"`
	Alloc      []int64         `json:"alloc"`
	Peak       []int64         `json:"peak"`
}

type distribution struct {
	Group    ref           `json:"group"`
	Name     ref           `json:"name"`
	Instance int           `json:"instance"`
	P50      time.Duration `json:"p50"`
	P90      time.Duration `json:"p90"`
	P99      time.Duration `json:"p99"`
	// Growth is 0 unless Finding gives it.
	Finding ref         `json:"finding,omitempty"`
	Growth  float64     `json:"growth,omitempty"`
	Buckets [][2]int64  `json:"buckets,omitempty"`
	Sizes   []sizeClass `json:"sizes,omitempty"`
}

// A sizeClass has the means of its runs' logarithms to base 2.
type sizeClass struct {
	Count int64   `json:"count"`
	Size  float32 `json:"size"`
	Time  float32 `json:"time"`
}

func (d *data) addInputs(s *analyze.Summary) {
	all := s.Inputs()
	t := &d.Inputs
	for _, timer := range all.Timers {
		t.Limit = s.Shown
		for _, in := range timer.Inputs {
			d.addName(&t.names, timer.Row.Group, timer.Row.Name)
			t.Detail = append(t.Detail, d.ref(in.Detail))
			t.Count = append(t.Count, in.Count)
			t.Size = append(t.Size, in.Size)
			t.Self = append(t.Self, in.Self)
			t.Elapsed = append(t.Elapsed, in.Elapsed)
			t.Open = append(t.Open, in.Open)
			t.Max = append(t.Max, in.Max)
			t.CPU = append(t.CPU, in.CPU)
		}
	}
	if len(all.Timers) < 2 || len(all.Overall) == 0 {
		return
	}
	d.Overall = &overall{ByCPU: all.ByCPU, TopFew: all.TopFew}
	add := func(group string, inputs []analyze.OverallInput) {
		list := overallList{d.ref(group), []overallInput{}, all.Known[group] - len(inputs), analyze.Nested(inputs)}
		for _, in := range inputs {
			timer := d.ref(snapshot.Qualify(in.Group, in.Name))
			list.Inputs = append(list.Inputs, overallInput{d.ref(in.Detail), in.Whole, in.Time, timer, in.Part})
		}
		d.Overall.Lists = append(d.Overall.Lists, list)
	}
	add("", all.Overall)
	for _, group := range slices.Sorted(maps.Keys(all.ByGroup)) {
		add(group, all.ByGroup[group])
	}
}

func (d *data) addFunctions(all []report.Function) {
	t := &d.Functions
	for _, f := range all {
		d.addName(&t.names, f.Group, f.Name)
		t.Instance = append(t.Instance, f.Instance)
		t.Function = append(t.Function, d.ref(view.FunctionName(f.Function, f.Source)))
		t.CPU = append(t.CPU, f.CPU)
		t.Cumulative = append(t.Cumulative, f.Cumulative)
		t.Alloc = append(t.Alloc, f.Allocated)
		t.Peak = append(t.Peak, f.Peak)
	}
}

func (d *data) addDistributions(all []report.Distribution, v *view.View) {
	for i := range all {
		in := &all[i]
		out := distribution{d.ref(in.Group), d.ref(in.Name), in.Instance, in.P50, in.P90, in.P99, 0, 0, in.Buckets, nil}
		if len(in.Sizes) > 0 {
			finding, exponent := v.SayGrowth(snapshot.Key{Group: in.Group, Name: in.Name, Instance: in.Instance})
			out.Finding = d.ref(finding)
			out.Growth = exponent
		}
		for _, c := range in.Sizes {
			if whole := float32(c.Count) * logscale.Doubling; whole > 0 {
				out.Sizes = append(out.Sizes, sizeClass{c.Count, float32(c.LogSize) / whole, float32(c.LogTime) / whole})
			}
		}
		d.Distributions = append(d.Distributions, out)
	}
}
