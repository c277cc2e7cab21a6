package htmlreport

import (
	"cmp"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/render/column"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// rows holds the [figures.Line] of each row.
type rows struct {
	names
	Label []ref `json:"label"`
	// Title is the timer's name on a timeline.
	Title     []ref    `json:"title"`
	Instance  []int    `json:"instance"`
	Run       []int    `json:"run"`
	Figures   []figure `json:"figures"`
	Slowest   []ref    `json:"slowest"`
	Costliest []ref    `json:"costliest"`
	// Others lists the rows that stand in for many.
	Others  []int     `json:"others,omitempty"`
	Running []running `json:"running,omitempty"`
}

// A figure is a [column.Column]. A value that is unknown is -1.
type figure struct {
	Name    string          `json:"name"`
	Heading string          `json:"heading"`
	Hint    string          `json:"hint"`
	Unit    column.Unit     `json:"unit"`
	Metric  snapshot.Metric `json:"metric,omitempty"`
	Values  []int64         `json:"values"`
}

// running is an open run that is longer than any of its row that ended.
type running struct {
	Row   int           `json:"row"`
	Age   time.Duration `json:"age"`
	Input ref           `json:"input"`
}

func (d *data) addRows(v *view.View) {
	if v.Rows.Len == 0 {
		return
	}
	t := &d.Rows
	columns := column.ForRows(v.Sum, v.Sampled, false) // an open row has a plot of the percentiles
	for _, c := range columns {
		t.Figures = append(t.Figures, figure{c.Name, c.Heading(), c.Hint, c.Unit, c.Metric, make([]int64, v.Rows.Len)})
	}
	var l figures.Line
	for i, r := range v.Rows.All() {
		l = v.Line(r)
		title := l.Name
		if l.Instance > 0 {
			title = strings.TrimSuffix(l.Title(), snapshot.Label("", l.Instance, l.Run))
		}
		d.addName(&t.names, l.Group, l.Name)
		t.Label = append(t.Label, d.ref(l.Title()))
		t.Title = append(t.Title, d.ref(title))
		t.Instance = append(t.Instance, l.Instance)
		t.Run = append(t.Run, l.Run)
		t.Slowest = append(t.Slowest, d.ref(l.Longest.Detail))
		t.Costliest = append(t.Costliest, d.ref(l.Costliest))
		if l.IsOther() {
			t.Others = append(t.Others, i)
		}
		if l.Running > 0 {
			t.Running = append(t.Running, running{i, l.Running, d.ref(l.RunningInput)})
		}
		for at, c := range columns {
			value, known := c.Value(&l)
			if !known {
				value = -1
			}
			t.Figures[at].Values[i] = value
		}
	}
}

// tree holds the nodes' own figures, under the names that the rows' have.
type tree struct {
	names
	Label   []ref           `json:"label"`
	Depth   []int           `json:"depth"`
	Count   []int64         `json:"count"`
	Elapsed []time.Duration `json:"elapsed"`
	Self    []time.Duration `json:"self"`
	Wait    []time.Duration `json:"wait"`
	CPU     []time.Duration `json:"cpu"`
	Alloc   []int64         `json:"alloc"`
	Peak    []int64         `json:"peak"`
}

func (d *data) addTree(nodes []report.Node) {
	t := &d.Tree
	deepest := 0
	for i := range nodes {
		n := &nodes[i]
		depth := max(0, min(n.Depth, deepest))
		deepest = depth + 1
		d.addName(&t.names, n.Group, n.Name)
		t.Label = append(t.Label, d.ref(cmp.Or(n.Label, n.Name)))
		t.Depth = append(t.Depth, depth)
		t.Count = append(t.Count, n.Count)
		t.Elapsed = append(t.Elapsed, n.Elapsed)
		t.Self = append(t.Self, n.Self)
		t.Wait = append(t.Wait, n.Wait)
		t.CPU = append(t.CPU, analyze.Nodes.Get(n).CPU())
		t.Alloc = append(t.Alloc, n.Allocated)
		t.Peak = append(t.Peak, n.Peak)
	}
}
