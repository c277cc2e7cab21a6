// Package mlir turns the reports of MLIR's -mlir-timing, whose times include
// whatever is nested in them, into self times.
//
// A row's self time is its wall time less that of the rows nested in it. There is a warning if the rows then exceed the total, as
// they can with threads, and time that no line accounts for is the row (unlisted). A Pipeline Collection only hands work to other
// threads, so it has no CPU time of its own.
//
// MLIR 22 prints the pipeline that an inliner or a composite pass ran beside that pass, and so counts it twice. Where a negative
// Rest shows that, the pipeline is put back beneath it. Several composite passes share one pipeline, which cannot be divided among
// them, so there is a warning. From a list, pipelines are left out and analyses have a table of their own.
package mlir

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/read/llvmtext"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// Group holds the rows, but for those of MLIR before 13, which called its
// report by the title of LLVM's passes.
var Group = report.Group{Name: "mlir", Title: "Execution time report"}

// These rows are no passes. Rest has the time outside all others.
const (
	parser = "Parser"
	output = "Output"
	rest   = "Rest"
)

func isPipeline(name string) bool {
	return strings.HasSuffix(name, " Pipeline") || strings.HasPrefix(name, "Pipeline Collection : [")
}

func isAnalysis(name string) bool { return strings.HasPrefix(name, "(A) ") }

// Snapshot returns the rows and tree of a table, and what may mislead in them.
func Snapshot(t *llvmtext.Table) (s *report.Snapshot, warnings []string) {
	group := t.Group()
	if t.Title == "" || t.Title == Group.Title {
		group = Group
	}
	s = &report.Snapshot{Groups: []report.Group{group}}
	flat := !slices.ContainsFunc(t.Rows, func(r llvmtext.Row) bool { return r.Indent != t.Rows[0].Indent })
	var roots []*node
	if flat {
		var analyses []report.Row
		roots, analyses = fromList(t.Rows)
		if len(analyses) > 0 {
			s.Groups = append(s.Groups, report.Group{Name: snapshot.AnalysisGroup, Title: snapshot.GroupTitle(snapshot.AnalysisGroup)})
			s.Rows = analyses
		}
		if len(roots) < len(t.Rows) {
			warnings = append(warnings, "MLIR's list does not show nesting: pipelines were left out, and a pass includes its analyses "+
				"and any passes that it ran. Use -mlir-timing-display=tree")
		}
	} else {
		var mixed bool
		roots, mixed = repairNesting(fromTree(t.Rows), t.Slack())
		if mixed {
			warnings = append(warnings, "MLIR lists the passes of all composite passes together, beneath the first, "+
				"so the time of a later one may be counted twice")
		}
	}

	var listed llvmtext.Times
	for _, n := range roots {
		listed = listed.Plus(n.settle(true))
	}
	if unlisted, ok := t.Remainder(listed); ok {
		if !t.Elided() { // the Total's User Time has the waits in it
			unlisted.User = min(unlisted.User, unlisted.Wall)
		}
		n := &node{name: snapshot.Unlisted, builtin: true, Times: unlisted}
		n.settle(true)
		roots = append(roots, n)
	} else if total := t.Total.Wall; total > 0 && listed.Wall > total+max(t.Slack(), total/100) {
		warnings = append(warnings, fmt.Sprintf("MLIR's rows add up to %s, but its Total is %s: it gives each pass its slowest thread, "+
			"and may list a nested pipeline beside the pass that ran it", units.Duration(listed.Wall), units.Duration(total)))
	}
	addNodes(s, group.Name, roots)
	if len(s.Groups) > 1 {
		s.Tree = nil // it would lack the analyses, and has no depth anyway
	}
	return report.Merge(s), warnings
}

// A node is a timer at one place in MLIR's tree.
type node struct {
	name    string
	builtin bool
	llvmtext.Times
	self     llvmtext.Times
	children []*node
}

// fromList leaves out what only holds other rows, and sets the analyses apart,
// since each is also in the pass that asked for it.
func fromList(rows []llvmtext.Row) (passes []*node, analyses []report.Row) {
	for _, r := range rows {
		switch {
		case isAnalysis(r.Name):
			analyses = append(analyses, r.Row(snapshot.AnalysisGroup, r.Name))
		case !isPipeline(r.Name) && r.Name != "root":
			passes = append(passes, &node{name: r.Name, Times: r.Times})
		}
	}
	return passes, analyses
}

func fromTree(rows []llvmtext.Row) []*node {
	type level struct {
		*node
		indent int
	}
	path := []level{{new(node), -1}}
	for _, r := range rows {
		for path[len(path)-1].indent >= r.Indent {
			path = path[:len(path)-1]
		}
		n := &node{name: r.Name, Times: r.Times}
		parent := path[len(path)-1]
		parent.children = append(parent.children, n)
		path = append(path, level{n, r.Indent})
	}
	return path[0].children
}

// composite is the pipeline of a composite pass.
const composite = "'any' Pipeline"

// repairNesting moves the pipeline that an inliner or a composite pass ran beneath that pass. MLIR 22
// prints it at the top level, just after, and takes its time out of Rest a second time. mixed says
// that one holds more than its pass can have run.
func repairNesting(roots []*node, slack time.Duration) (kept []*node, mixed bool) {
	last := roots[len(roots)-1]
	if last.name != rest {
		return roots, false
	}
	for _, n := range roots {
		var hosts []*node
		if len(kept) > 0 && last.Wall < 0 && isPipeline(n.name) {
			before := kept[len(kept)-1]
			if before.name == output { // a pipeline that ran only on other threads comes last
				before = &node{children: kept}
			}
			hosts = before.mayHaveRun(n, slack)
		}
		if len(hosts) != 1 {
			kept = append(kept, n)
			continue
		}
		hosts[0].children = append(hosts[0].children, n)
		last.Times = last.Plus(n.Times)
		last.User = min(last.User, last.Wall) // it is the time of one thread
		mixed = mixed || n.name == composite && n.nested().Wall > n.Wall+n.Wall/10+slack
	}
	return kept, mixed
}

// mayHaveRun returns the passes in a tree that have the time for a pipeline, and are of a kind to run it.
func (n *node) mayHaveRun(pipeline *node, slack time.Duration) (passes []*node) {
	for _, pass := range snapshot.Preorder(n, func(n *node) []*node { return n.children }) {
		isPass := !isPipeline(pass.name) && !slices.Contains([]string{"", parser, output}, pass.name)
		runs := pass.name == "Inliner" || pipeline.name == composite && isPass
		if runs && pass.Less(pass.nested()).Wall+slack >= pipeline.Wall {
			passes = append(passes, pass)
		}
	}
	return passes
}

func (n *node) nested() (sum llvmtext.Times) {
	for _, child := range n.children {
		sum = sum.Plus(child.Times)
	}
	return sum
}

// settle finds the self times of a subtree, and returns their sum. With threads
// the children can exceed their parent, whose time is then raised to theirs.
//
// MLIR's User Time is the wall time of each thread, added up. So that of a row which hands
// pipelines to other threads includes its wait for them.
func (n *node) settle(top bool) llvmtext.Times {
	for _, child := range n.children {
		child.settle(false)
	}
	nested := n.nested()
	n.self = n.Less(nested)
	switch handsOver := slices.ContainsFunc(n.children, func(child *node) bool { return isPipeline(child.name) }); {
	case handsOver && isPipeline(n.name):
		n.self.User = 0
	case handsOver && top: // it ran on one thread
		n.self.User = min(n.self.User, n.self.Wall)
	}
	n.Times = n.self.Plus(nested)
	return n.Times
}

// addNodes appends a node and a row for each timer in the trees.
func addNodes(s *report.Snapshot, group string, roots []*node) {
	var path []string
	open := map[string]int{}
	for depth, n := range snapshot.Preorder(&node{children: roots}, func(n *node) []*node { return n.children }) {
		if depth == 0 {
			continue
		}
		for _, name := range path[depth-1:] {
			open[name]--
		}
		r := n.self.Row(group, n.name)
		r.Builtin = n.builtin
		s.Tree = append(s.Tree, report.Node{
			Depth: depth - 1, Group: group, Name: n.name, Label: n.name, Builtin: n.builtin, Self: r.Self, Total: n.Wall, User: r.User,
		})
		r.Total = n.Wall
		if open[n.name] > 0 {
			r.Total = 0 // it is within the total of its namesake
		}
		s.Rows = append(s.Rows, r)
		path = append(path[:depth-1], n.name)
		open[n.name]++
	}
}
