package htmlreport

import (
	"cmp"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/report"
)

// timers holds the columns that rows and tree nodes have in common.
type timers struct {
	names
	Label []ref           `json:"label"`
	Count []int64         `json:"count"`
	Self  []time.Duration `json:"self"`
	Wait  []time.Duration `json:"wait"`
	CPU   []time.Duration `json:"cpu"`
	Bytes []int64         `json:"bytes"`
}

type rows struct {
	timers
	// Title is the timer's name on a timeline.
	Title     []ref           `json:"title"`
	Instance  []int           `json:"instance"`
	Run       []int           `json:"run"`
	Total     []time.Duration `json:"total"`
	Mean      []time.Duration `json:"mean"`
	Max       []time.Duration `json:"max"`
	Slowest   []ref           `json:"slowest"`
	Costliest []ref           `json:"costliest"`
	Running   []running       `json:"running,omitempty"`
}

// running is an open run that is longer than any of its row that ended.
type running struct {
	Row   int           `json:"row"`
	Age   time.Duration `json:"age"`
	Input ref           `json:"input"`
}

type tree struct {
	timers
	Depth   []int           `json:"depth"`
	Elapsed []time.Duration `json:"elapsed"`
}

func (d *data) addTimer(t *timers, n *report.Node) {
	d.addName(&t.names, n.Group, n.Name)
	t.Label = append(t.Label, d.ref(cmp.Or(n.Label, n.Name)))
	t.Count = append(t.Count, n.Count)
	t.Self = append(t.Self, n.Self)
	t.Wait = append(t.Wait, n.Wait)
	t.CPU = append(t.CPU, analyze.OfNode(n).CPU())
	t.Bytes = append(t.Bytes, n.Allocated)
}

func (d *data) addRows(s *report.Snapshot) {
	type timer struct {
		group, name string
		instance    int
	}
	firstInputs := map[timer]*report.Input{}
	for i := len(s.Inputs) - 1; i >= 0; i-- {
		in := &s.Inputs[i]
		firstInputs[timer{in.Group, in.Name, in.Instance}] = in
	}
	t, open := &d.Rows, openRuns(s)
	for i := range s.Rows {
		r := &s.Rows[i]
		n := report.Node{Group: r.Group, Name: r.Name, Label: cmp.Or(r.Label, r.Name)}
		analyze.OfNode(&n).Add(analyze.OfRow(r))
		d.addTimer(&t.timers, &n)

		title, slowest, costliest := r.Name, r.Slowest, ""
		if r.Instance > 0 {
			title = strings.TrimSuffix(n.Label, rules.Label("", r.Instance, r.Run))
		}
		if in := firstInputs[timer{r.Group, r.Name, r.Instance}]; in != nil && r.Run == 0 {
			if in.CPU > 0 {
				costliest = in.Detail
			}
			if slowest == "" && in.Max == r.Max {
				slowest = in.Detail // of the span around it
			}
		}
		mean := r.Self / time.Duration(max(1, r.Count))
		if run := open[rowLabel{r.Group, n.Label}]; run != nil {
			// Work that was attached to an open run cannot be told from the rest.
			mean = min(max(0, r.Self-run.self)/time.Duration(max(1, r.Count)), r.Max)
			if run.age > r.Max {
				t.Running = append(t.Running, running{i, run.age, d.ref(run.input)})
			}
		}
		t.Title, t.Instance, t.Run = append(t.Title, d.ref(title)), append(t.Instance, r.Instance), append(t.Run, r.Run)
		t.Total, t.Mean, t.Max = append(t.Total, r.Total), append(t.Mean, mean), append(t.Max, r.Max)
		t.Slowest, t.Costliest = append(t.Slowest, d.ref(slowest)), append(t.Costliest, d.ref(costliest))
	}
}

type rowLabel struct{ group, label string }

// An openRun is the oldest of a row's open runs, with the self time of all its open spans.
type openRun struct {
	age, self time.Duration
	input     string
}

// openRuns goes by the rule of report.WriteTable, which has no way to share it.
func openRuns(s *report.Snapshot) map[rowLabel]*openRun {
	runs := map[rowLabel]*openRun{}
	for i := range s.Processes {
		var input string
		for _, o := range s.Processes[i].Open {
			if o.Depth == 0 || o.Attached || o.Detail != "" {
				input = o.Detail
			}
			key := rowLabel{o.Group, cmp.Or(o.Label, o.Name)}
			run := cmp.Or(runs[key], new(openRun))
			if run.self += min(o.Self, cmp.Or(s.Elapsed, o.Self)); !o.Attached && o.Age > run.age {
				run.age, run.input = o.Age, input
			}
			runs[key] = run
		}
	}
	return runs
}

func (d *data) addTree(nodes []report.Node) {
	deepest := 0
	for i := range nodes {
		depth := max(0, min(nodes[i].Depth, deepest))
		deepest = depth + 1
		d.addTimer(&d.Tree.timers, &nodes[i])
		d.Tree.Depth = append(d.Tree.Depth, depth)
		d.Tree.Elapsed = append(d.Tree.Elapsed, nodes[i].Elapsed)
	}
}
