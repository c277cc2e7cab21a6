package report

import (
	"cmp"
	"maps"
	"slices"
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
	// Source is the file and line of a function that has no name of its own.
	Source string        `json:"source,omitempty"`
	CPU    time.Duration `json:"cpu_ns"`
	// Cumulative is CPU and the timer's CPU time in all that the function called, or 0 if that is unknown.
	Cumulative time.Duration `json:"cumulative_ns,omitempty"`
	// Allocated and Peak are its parts of the row's.
	Allocated int64 `json:"allocated_bytes,omitempty"`
	Peak      int64 `json:"peak_bytes,omitempty"`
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

// A timerOrder holds the rank of each declared group. The others have 0, and come last.
type timerOrder map[string]int

func orderOf(groups []Group) timerOrder {
	order := timerOrder{}
	for i, g := range groups {
		order[g.Name] = i - len(groups)
	}
	return order
}

func (order timerOrder) compare(a, b snapshot.Key) int {
	if a.Group == b.Group {
		return a.Compare(b)
	}
	return cmp.Or(cmp.Compare(order[a.Group], order[b.Group]), a.Compare(b))
}

// addInputs adds the snapshot's inputs to lists, and returns those.
func (s *Snapshot) addInputs(lists snapshot.Lists) snapshot.Lists {
	for _, in := range s.Inputs {
		lists.Add(snapshot.Key{Group: in.Group, Name: in.Name, Instance: in.Instance}, snapshot.Cost{Name: in.Detail, Max: in.Max, CPU: in.CPU, Size: in.Size})
	}
	return lists
}

// addFunctions is addInputs for functions, with or without their parts of the peak.
func (s *Snapshot) addFunctions(lists snapshot.Lists, withPeak bool) snapshot.Lists {
	for _, f := range s.Functions {
		c := snapshot.Cost{Name: f.Function, Source: f.Source, CPU: f.CPU, Cumulative: f.Cumulative, Allocated: f.Allocated}
		if withPeak {
			c.Peak = f.Peak
		}
		if f.Peak == 0 || c != (snapshot.Cost{Name: c.Name, Source: c.Source}) {
			lists.Add(snapshot.Key{Group: f.Group, Name: f.Name, Instance: f.Instance}, c)
		}
	}
	return lists
}

// mergeLists gives s the first few inputs and functions of each timer.
func (s *Snapshot) mergeLists(in []*Snapshot, peak int, order timerOrder) {
	inputs, functions := snapshot.Lists{}, snapshot.Lists{}
	for i, part := range in {
		part.addInputs(inputs)
		part.addFunctions(functions, i == peak)
		if len(part.Inputs)+len(part.Functions) > 0 || part.InputLimit > 0 {
			s.InputLimit = max(s.InputLimit, cmp.Or(max(0, part.InputLimit), snapshot.DefaultCosts))
		}
	}
	for _, k := range slices.SortedFunc(maps.Keys(inputs), order.compare) {
		for _, c := range inputs[k].Top(s.InputLimit) {
			s.Inputs = append(s.Inputs, Input{k.Group, k.Name, k.Instance, c.Name, c.Max, c.CPU, c.Size})
		}
	}
	for _, k := range slices.SortedFunc(maps.Keys(functions), order.compare) {
		for _, c := range functions[k].Top(s.InputLimit) {
			s.Functions = append(s.Functions, Function{k.Group, k.Name, k.Instance, c.Name, c.Source, c.CPU, c.Cumulative, c.Allocated, c.Peak})
		}
	}
	if s.InputLimit == snapshot.DefaultCosts {
		s.InputLimit = 0
	}
}
