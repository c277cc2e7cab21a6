package htmlreport

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
	"github.com/passtime/passtime/report"
)

// data is what the scripts read. The lists that can be long are stored by
// column, with their text in Strings, which keeps the page small and quick to
// parse.
type data struct {
	Title   string   `json:"title"`
	Verdict []string `json:"verdict,omitempty"`
	// Notes say what a reader could misread.
	Notes   []string `json:"notes,omitempty"`
	Strings []string `json:"strings"`

	Facts      []fact          `json:"facts,omitempty"`
	PeakHeap   int64           `json:"peakHeap"`
	Processes  int             `json:"processes"`
	Concurrent bool            `json:"concurrent"`
	Sampled    bool            `json:"sampled"`
	Metric     snapshot.Metric `json:"metric"`

	Schedule      *scheduleData  `json:"schedule,omitempty"`
	Lists         []list         `json:"lists,omitempty"`
	Groups        []group        `json:"groups,omitempty"`
	Rows          rows           `json:"rows,omitzero"`
	Tree          tree           `json:"tree,omitzero"`
	Inputs        inputs         `json:"inputs,omitzero"`
	Overall       *overall       `json:"overall,omitempty"`
	Functions     functions      `json:"functions,omitzero"`
	Distributions []distribution `json:"distributions,omitempty"`
	Timeline      timeline       `json:"timeline,omitzero"`
	Missing       []missingRuns  `json:"missing,omitempty"`
	Stats         []stat         `json:"stats,omitempty"`
	Open          []openSpan     `json:"open,omitempty"`
	Problems      []string       `json:"problems,omitempty"`

	Diff *comparison `json:"diff,omitempty"`

	refs map[string]ref
}

// A ref is an index into data.Strings. The empty string is 0.
type ref int32

type group struct {
	Name  ref `json:"name"`
	Title ref `json:"title"`
}

// names holds the columns that say which timer an item is of.
type names struct {
	Group []ref `json:"group"`
	Name  []ref `json:"name"`
}

// missingRuns counts a timer's runs that are only in the totals of traces.
type missingRuns struct {
	Group ref   `json:"group"`
	Name  ref   `json:"name"`
	Count int64 `json:"count"`
}

type stat struct {
	Group       ref   `json:"group"`
	Name        ref   `json:"name"`
	Description ref   `json:"description"`
	Maximum     bool  `json:"maximum"`
	Value       int64 `json:"value,string"` // a JavaScript number has only 53 bits
}

type openSpan struct {
	Process   ref           `json:"process"`
	Group     ref           `json:"group"`
	Goroutine int64         `json:"goroutine"`
	Depth     int           `json:"depth"`
	Label     ref           `json:"label"`
	Detail    ref           `json:"detail"`
	Age       time.Duration `json:"age"`
	Attached  bool          `json:"attached"`
	Waiting   bool          `json:"waiting"`
}

func newData(title string, notes []string) *data {
	return &data{Title: clean.Printable(title), Notes: notes, Strings: []string{""}, refs: map[string]ref{"": 0}}
}

func summaryData(summary *analyze.Summary) *data {
	s := summary.Snapshot
	d := newData(title(s.Processes), slices.Clone(summary.Notes))
	v := summary.View()
	d.Verdict = v.Verdict()
	d.Notes = append(d.Notes, v.Caution())
	if summary.Schedule != nil {
		d.Notes = append(append(d.Notes, clean.Printable(summary.Schedule.Withheld)), summary.Schedule.AllNotes()...)
	}
	d.Notes = slices.DeleteFunc(append(d.Notes, v.Remarks()...), func(note string) bool { return note == "" })
	d.Facts = facts(s, v)
	d.PeakHeap = v.PeakHeap
	d.Processes = len(s.Processes)
	d.Concurrent = s.Concurrent
	d.Sampled = s.Sampled
	d.Metric = v.By
	for _, g := range s.Groups {
		d.Groups = append(d.Groups, group{d.ref(g.Name), d.ref(g.Title)})
	}
	d.addRows(v)
	d.addTree(analyze.Tree(s))
	d.addInputs(summary)
	d.addFunctions(s.Functions)
	d.addDistributions(s.Distributions, v)
	var origin time.Time
	if summary.Schedule != nil {
		origin = summary.Schedule.Start
		d.addSchedule(summary.Schedule)
	}
	for _, l := range v.Lists() {
		d.addList(&l)
	}
	d.addTimeline(s.Processes, origin, maxEvents)
	for _, st := range s.Stats {
		d.Stats = append(d.Stats, stat{d.ref(st.Group), d.ref(st.Name), d.ref(st.Description), st.Maximum, st.Value})
	}
	for i, name := range processNames(s.Processes) {
		for o, input := range analyze.OpenInputs(s.Processes[i].Open) {
			d.Open = append(d.Open, openSpan{
				d.ref(name), d.ref(o.Group), o.Goroutine, o.Depth,
				d.ref(cmp.Or(o.Label, o.Name)), d.ref(input), o.Age, o.Attached, o.Waiting,
			})
		}
	}
	d.Problems = v.Faults()
	d.addProblems(s.Problems)
	return d
}

// addProblems leaves missing runs to their rows, since nearly every timer of a clang
// build has some.
func (d *data) addProblems(problems []report.Problem) {
	for _, p := range problems {
		if p.Kind == tracefmt.MissingRuns {
			d.Missing = append(d.Missing, missingRuns{d.ref(p.Group), d.ref(p.Name), p.Count})
		}
		if p.Kind == report.LimitEvents && len(d.Timeline.Lanes) > 0 {
			d.Timeline.Limited = true
		}
	}
}

func (d *data) ref(s string) ref {
	r, ok := d.refs[s]
	if !ok {
		r = ref(len(d.Strings))
		d.refs[s] = r
		d.Strings = append(d.Strings, clean.Printable(s))
	}
	return r
}

func (d *data) addName(n *names, group, name string) {
	n.Group = append(n.Group, d.ref(group))
	n.Name = append(n.Name, d.ref(name))
}

// title names the program, if all the processes ran the same one.
func title(processes []report.Process) string {
	if len(processes) == 0 {
		return ""
	}
	for i := range processes {
		if processes[i].Name != processes[0].Name {
			return strconv.Itoa(len(processes)) + " processes"
		}
	}
	return processes[0].Name
}

// processNames adds the id only to a name that several have, since there is little room.
func processNames(processes []report.Process) []string {
	uses := map[string]int{}
	for i := range processes {
		uses[processes[i].Name]++
	}
	all := make([]string, len(processes))
	for i := range processes {
		p := &processes[i]
		all[i] = cmp.Or(p.Name, "process")
		if p.PID != 0 && (p.Name == "" || uses[p.Name] > 1) {
			all[i] += fmt.Sprintf(" (pid %d)", p.PID)
		}
	}
	return all
}
