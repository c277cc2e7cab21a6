package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/passtime/passtime/legacy"
	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/npm/pipeline"
	"github.com/passtime/passtime/registry"
)

// A passInfo describes one pass to the parser and to the user.
type passInfo[U pipeline.Unit] struct {
	argument string // its name in pipeline text
	pass     pipeline.Pass[U]
	help     string
}

var (
	modulePasses = []passInfo[*module]{
		{"attributor", attributorPass, "infer which functions write no memory or never return"},
	}
	functionPasses = []passInfo[*function]{
		{"cleanup", cleanupPass, "remove trivial phis, then run dce"},
		{"constprop", constPropPass, "fold constant values and branches"},
		// The builder gives each occurrence a counter of its own.
		{countVisits, pipeline.CountVisits[*function](nil), "count how often each function is visited"},
		{"cse", csePass, "find values that were already computed"},
		{"dce", dcePass, "remove values that nothing needs"},
		{"devirt", devirtPass, "resolve interface calls whose receiver's type is evident"},
		{"liveness", pressurePass, "find the most values that are live at once"},
	}
	loopPasses = []passInfo[*loop]{
		{"invariants", invariantsPass, "find values that are the same on every iteration"},
	}
)

const countVisits = "count-visits"

// defaultPipelines holds default<On> as the function pipeline that runs under
// cgscc, and the module passes that follow it.
var defaultPipelines = map[string]struct{ bottomUp, after string }{
	"O1": {"constprop,cleanup", "function(liveness)"},
	"O2": {"constprop,cleanup,devirt,cse,loop(invariants)", "attributor,function(cleanup,liveness)"},
	"O3": {
		"constprop,cleanup,constprop,devirt,cse,dce,loop(invariants)",
		"attributor,function(cleanup,constprop,devirt,cse,cleanup,loop(invariants)),attributor,function(dce,liveness)",
	},
}

// A builder turns pipeline text into passes, and remembers what it made.
type builder struct {
	modules   *pipeline.Parser[*module]
	instances []legacy.Pass // in the order of the text
	counters  []*npm.VisitCounter
}

func newBuilder(countCGSCCVisits bool) *builder {
	b := &builder{modules: pipeline.NewParser[*module]("module")}
	functions, loops := pipeline.NewParser[*function]("function"), pipeline.NewParser[*loop]("loop")
	addPasses(b, b.modules, modulePasses)
	addPasses(b, functions, functionPasses)
	addPasses(b, loops, loopPasses)
	pipeline.Nest(b.modules, "function", functions, withoutParams(eachFunction))
	pipeline.Nest(b.modules, "cgscc", functions, bottomUp)
	pipeline.Nest(functions, "loop", loops, withoutParams(eachLoop))
	b.modules.AddAlias("default", func(level string) (string, error) {
		p, ok := defaultPipelines[level]
		if !ok {
			return "", fmt.Errorf("unknown level %q: want default<O1>, default<O2> or default<O3>", level)
		}
		if countCGSCCVisits {
			p.bottomUp = countVisits + "," + p.bottomUp
		}
		return "cgscc(" + p.bottomUp + ")," + p.after, nil
	})
	return b
}

func addPasses[U sizedUnit](b *builder, parser *pipeline.Parser[U], list []passInfo[U]) {
	for _, info := range list {
		parser.Add(info.argument, func() pipeline.Pass[U] {
			pass := info.pass
			if info.argument == countVisits {
				counter := npm.NewVisitCounter(registry.Default())
				b.counters = append(b.counters, counter)
				pass = pipeline.CountVisits[U](counter)
			}
			b.instances = append(b.instances, &instance[U]{info.argument, pass})
			return pass
		})
	}
}

func eachFunction(pass pipeline.Pass[*function]) pipeline.Pass[*module] {
	return pipeline.Parallel("ModuleToFunction", functionsOf, pass)
}

func eachLoop(pass pipeline.Pass[*loop]) pipeline.Pass[*function] {
	return pipeline.Serial("FunctionToLoop", loopAnalysis.Get, pass)
}

func bottomUp(maxVisits string, pass pipeline.Pass[*function]) (pipeline.Pass[*module], error) {
	graph := pipeline.CallGraph[*module, *function]{Functions: functionsOf, Callees: calleesAnalysis.Get}
	if maxVisits != "" {
		n, err := strconv.Atoi(maxVisits)
		if err != nil || n < 1 {
			return nil, fmt.Errorf("the limit on visits must be a positive number, not %q", maxVisits)
		}
		graph.MaxVisits = n
	}
	return pipeline.BottomUp(graph, pass), nil
}

func functionsOf(_ *pipeline.Context, m *module) ([]*function, error) { return m.functions, nil }

func withoutParams[U, P pipeline.Unit](
	adapt func(pipeline.Pass[P]) pipeline.Pass[U],
) func(string, pipeline.Pass[P]) (pipeline.Pass[U], error) {
	return func(params string, pass pipeline.Pass[P]) (pipeline.Pass[U], error) {
		if params != "" {
			return nil, fmt.Errorf("unexpected parameters %q", params)
		}
		return adapt(pass), nil
	}
}

// A passEntry is a passInfo of any unit.
type passEntry struct{ argument, row, unit, help string }

func allPasses() []passEntry {
	list := appendEntries(nil, "module", modulePasses)
	list = appendEntries(list, "function", functionPasses)
	return appendEntries(list, "loop", loopPasses)
}

func appendEntries[U pipeline.Unit](list []passEntry, unit string, infos []passInfo[U]) []passEntry {
	for _, info := range infos {
		list = append(list, passEntry{info.argument, info.pass.Name(), unit, info.help})
	}
	return list
}

// rowName returns the name of a pass's row, given that or its name in -passes.
func rowName(name string) (string, bool) {
	for _, p := range allPasses() {
		if name == p.argument || name == p.row {
			return p.row, true
		}
	}
	return "", false
}

func passHelp() string {
	var b strings.Builder
	b.WriteString("A pipeline is a comma-separated list of default<O1>, default<O2>, default<O3>,\n" +
		"function(...), cgscc(...), loop(...) and these passes:\n")
	for _, p := range allPasses() {
		fmt.Fprintf(&b, "  %-13s %-9s %s\n", p.argument, p.unit, p.help)
	}
	return b.String()
}
