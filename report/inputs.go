package report

import (
	"cmp"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
)

// An Input is what one timer worked on. Group, Name and Instance identify the timer,
// over all its runs. A span with no detail counts for that of the span around it.
type Input struct {
	Group    string `json:"group"`
	Name     string `json:"name"`
	Instance int    `json:"instance,omitempty"`
	Detail   string `json:"detail"`
	// Max is its longest run. It is 0 if the input was chosen by its CPU time, and none
	// of its runs was among the longest.
	Max time.Duration `json:"max_ns"`
	// CPU is the timer's CPU time on it, if that was measured, over all its runs. Time
	// from while it was not among the costliest may be missing.
	CPU time.Duration `json:"cpu_ns,omitempty"`
	// Size is that of the run that took Max, or 0 if it had none.
	Size int `json:"size,omitempty"`
}

// A Function is where a timer's samples fell: their innermost frame outside the runtime.
type Function struct {
	Group    string `json:"group"`
	Name     string `json:"name"`
	Instance int    `json:"instance,omitempty"`
	Function string `json:"function"`
	// Source is the file and line of a function that has no name of its own, or is of the program's own module.
	Source string        `json:"source,omitempty"`
	CPU    time.Duration `json:"cpu_ns"`
	// Cumulative is CPU and the timer's CPU time in all that the function called, or 0 if that is unknown.
	Cumulative time.Duration `json:"cumulative_ns,omitempty"`
	// Allocated and Peak are its parts of the row's.
	Allocated int64 `json:"allocated_bytes,omitempty"`
	Peak      int64 `json:"peak_bytes,omitempty"`
	// Depth is 0 unless it is of the program's own module and has CPU time. It then counts such functions
	// on the call stack, down to this one.
	Depth int `json:"depth,omitempty"`
}

func (r *Row) key() snapshot.Key {
	return snapshot.Key{Group: r.Group, Name: r.Name, Instance: r.Instance}
}

func (n *Node) key() snapshot.Key {
	return snapshot.Key{Group: n.Group, Name: n.Name, Instance: n.Instance}
}

func (d *Distribution) key() snapshot.Key {
	return snapshot.Key{Group: d.Group, Name: d.Name, Instance: d.Instance}
}

func (in *Input) key() snapshot.Key {
	return snapshot.Key{Group: in.Group, Name: in.Name, Instance: in.Instance}
}

func (in *Input) cost() snapshot.Cost {
	return snapshot.Cost{Name: in.Detail, Max: in.Max, CPU: in.CPU, Size: in.Size}
}

func (f *Function) key() snapshot.Key {
	return snapshot.Key{Group: f.Group, Name: f.Name, Instance: f.Instance}
}

func (f *Function) cost() snapshot.Cost {
	return snapshot.Cost{
		Name: f.Function, Source: f.Source, Depth: f.Depth, CPU: f.CPU, Cumulative: f.Cumulative, Allocated: f.Allocated, Peak: f.Peak,
	}
}

// inputLimit returns the largest limit of the snapshots that have one, or 0.
func inputLimit(in []*Snapshot) (limit int) {
	for _, s := range in {
		if len(s.Inputs)+len(s.Functions) > 0 || s.InputLimit > 0 {
			limit = max(limit, cmp.Or(max(0, s.InputLimit), snapshot.DefaultCosts))
		}
	}
	return limit
}

// appendInputs merges the inputs of one timer, and appends the first few.
func appendInputs(all []Input, k snapshot.Key, parts []part[Input], limit int) []Input {
	var costs snapshot.Costs
	for _, p := range parts {
		costs.Add(p.item.cost(), snapshot.Unbounded)
	}
	for _, c := range costs.Top(limit) {
		all = append(all, Input{k.Group, k.Name, k.Instance, c.Name, c.Max, c.CPU, c.Size})
	}
	return all
}

// appendFunctions is appendInputs for functions. Only those of one snapshot keep their parts of the peak.
func appendFunctions(all []Function, k snapshot.Key, parts []part[Function], limit, peak int) []Function {
	var costs snapshot.Costs
	for _, p := range parts {
		c := p.item.cost()
		if int(p.from) != peak {
			c.Peak = 0
		}
		// One that was listed only for a lower peak has nothing left.
		if p.item.Peak == 0 || c != (snapshot.Cost{Name: c.Name, Source: c.Source}) {
			costs.Add(c, snapshot.Unbounded)
		}
	}
	for _, c := range costs.Top(limit) {
		all = append(all, Function{k.Group, k.Name, k.Instance, c.Name, c.Source, c.CPU, c.Cumulative, c.Allocated, c.Peak, c.Depth})
	}
	return all
}
