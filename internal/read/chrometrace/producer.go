package chrometrace

import (
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A producer is what is known of a program that writes traces.
type producer struct {
	// builtin names the row that its meaning adds, and that is none of its own, if there is one.
	builtin string
	// wrote recognizes a label that no other producer has.
	wrote func(label) bool
	// meaning splits a label. Without it, a name is a timer of the group "pass".
	meaning func(label) meaning
	// waits names the timers whose own time is spent waiting for other threads. In a process
	// with one thread it is work. The spans of waitCategories are waits in any.
	waits, waitCategories []string
	// copies is the category of the spans that repeat others.
	copies    string
	respeller func() respeller
}

// A respeller gives one spelling to the details that mean the same. It returns one
// that is no longer and is valid until its next call, or nil to keep the detail.
type respeller func(name string, detail []byte) []byte

// producers lists all but passtime. The first that wrote any label of a trace is
// taken to have written it.
var producers = []producer{
	{ // the go command
		wrote: func(l label) bool {
			return l.category == "" &&
				(strings.HasPrefix(l.name, goAction) || strings.HasPrefix(l.name, "modload.") || l.name == "load.PackagesAndErrors")
		},
		meaning: goMeaning,
		waits:   []string{"exec.Builder.Do"},
	},
	{ // LDC and DMD, which have some of clang's names too
		wrote: func(l label) bool {
			return l.category == "" && (strings.HasPrefix(l.name, "Sema1: ") || strings.HasPrefix(l.name, "Codegen module "))
		},
		meaning: dMeaning,
	},
	{ // LLVM's linkers, with ThinLTO
		wrote:     named("", "Run ThinLTO"),
		waits:     []string{"Run ThinLTO"},
		respeller: cleanPaths,
	},
	{ // the same in older releases, which have no span for just the wait
		wrote:     named("", "LTO"),
		waits:     []string{"LTO"},
		respeller: cleanPaths,
	},
	{ // clang
		wrote:     func(l label) bool { return l.name == sourceName || l.name == "Frontend" || l.name == "ExecuteCompiler" },
		respeller: cleanPaths,
	},
	{ // TypeScript, which from version 7 has a thread for each file and each checker
		wrote: named("program", "createProgram"),
		waits: []string{
			"processRootFiles", "bindSourceFiles", "checkSourceFiles",
			// The time of these is also on the thread of the file that is written.
			"emit", "transformNodes",
		},
	},
	{ // Bazel
		wrote: func(l label) bool {
			return l.category == "build phase marker" || l.category == "general information" || l.category == "action processing" ||
				l.category == criticalPath
		},
		meaning: bazelMeaning, builtin: snapshot.MergedEvents,
		// Not "waiting for response from worker", which is the only record of the worker's work.
		waitCategories: []string{
			"action resource lock", "borrowing a worker", "Remote execution queuing time", "thread wait",
			"Acquiring dynamic execution output lock", "blocked on repo contents cache GC",
		},
		waits:  []string{"Parallel Evaluator evaluation", "ParallelEvaluator.eval"},
		copies: criticalPath,
	},
	{ // rustc's -Zself-profile, converted by crox
		wrote: func(l label) bool { return l.category == "GenericActivity" },
		waits: []string{"join_worker_thread"}, waitCategories: []string{"QueryBlocked"},
	},
}

const (
	sourceName   = "Source"
	criticalPath = "critical path component"
)

// passInDetail lists the spans of LLVM's legacy pass manager. Each stands for the pass in its
// detail, and ran on the input of the span around it.
var passInDetail = []string{"RunPass", "RunLoopPass"}

func named(category, name string) func(label) bool {
	return func(l label) bool { return l == label{category, name} }
}

// producerOf finds who wrote a trace that passtime did not.
func producerOf(labels []label) *producer {
	for i := range producers {
		if slices.ContainsFunc(labels, producers[i].wrote) {
			return &producers[i]
		}
	}
	return new(producer)
}

// A meaning is what a producer intends by a category and a name.
type meaning struct {
	timer  snapshot.Key
	kind   timeline.Kind
	detail string
	// workIfAlone is for a wait, and warning says how the timer may mislead.
	workIfAlone bool
	warning     string
}

func (p *producer) interpret(l label) meaning {
	m := plainMeaning(l)
	if p.meaning != nil {
		m = p.meaning(l)
	}
	m.workIfAlone = slices.Contains(p.waits, m.timer.Name)
	if m.workIfAlone || slices.Contains(p.waitCategories, l.category) {
		m.kind = timeline.Blocked
	}
	return m
}

func (respell respeller) spans(t *timeline.Trace) {
	for i := range t.Spans {
		s := &t.Spans[i]
		detail := t.Text[s.Detail.From:s.Detail.To]
		if respelled := respell(t.Timers[s.Timer].Name, detail); respelled != nil {
			s.Detail.To = s.Detail.From + int32(copy(detail, respelled))
		}
	}
}

// rows is all that a table needs, and far cheaper than spans. A row
// may have the unit, a file's name, in place of a detail.
func (respell respeller) rows(rows []report.Row, unit string) {
	for i := range rows {
		if r := &rows[i]; r.Slowest != unit {
			if respelled := respell(r.Name, []byte(r.Slowest)); respelled != nil {
				r.Slowest = string(respelled)
			}
		}
	}
}
