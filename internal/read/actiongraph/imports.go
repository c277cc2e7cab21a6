package actiongraph

import (
	"maps"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

// An importGraph has the packages of a build, with a package's variants for tests as one.
type importGraph struct {
	imports map[string][]string
	// modules says of each that is known whether it is the user's own.
	modules map[string]bool
	// roots has the packages that are built whatever the user's packages import.
	roots []string
	// crossings has each import from the user's modules into another.
	crossings []crossing
}

type crossing struct{ by, of string }

func (p *plan) importGraph() *importGraph {
	g := &importGraph{imports: map[string][]string{}, modules: map[string]bool{}, roots: []string{"runtime"}}
	imported := map[string]bool{}
	for _, s := range p.actions {
		for _, dep := range p.depsOf(s.Action) {
			switch {
			case dep.Mode != "build" || dep.Package == s.Package:
			case s.Mode == "build":
				g.imports[s.Package] = append(g.imports[s.Package], dep.Package)
				imported[dep.Package] = true
			case s.Package == "" && strings.HasPrefix(s.Mode, "go "): // it is on the command line
				g.roots = append(g.roots, dep.Package)
			}
		}
	}
	packages := slices.Sorted(maps.Keys(g.imports))
	for _, m := range p.Modules {
		g.modules[m.Path] = g.modules[m.Path] || m.Own
	}
	for _, pkg := range packages {
		if !imported[pkg] {
			g.roots = append(g.roots, pkg)
			if len(p.Modules) == 0 {
				g.modules[likelyModule(tested(pkg))] = true
			}
		}
	}
	for _, pkg := range packages {
		if !g.isOwn(pkg) {
			continue
		}
		for _, of := range slices.Compact(slices.Sorted(slices.Values(g.imports[pkg]))) {
			switch {
			case g.isOwn(of):
			case strings.HasSuffix(pkg, ".test"): // the go command wrote it
				g.roots = append(g.roots, of)
			default:
				g.crossings = append(g.crossings, crossing{pkg, of})
			}
		}
	}
	return g
}

// tested returns the package that a test's own packages belong to.
func tested(pkg string) string { return strings.TrimSuffix(strings.TrimSuffix(pkg, ".test"), "_test") }

// likelyModule stands in for go.mod, for a graph that comes alone. It decides which imports are priced, and no price.
func likelyModule(pkg string) string {
	parts := strings.Split(pkg, "/")
	n := 1
	switch {
	case slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "golang.org"}, parts[0]):
		n = 3
	case strings.Contains(parts[0], "."):
		n = 2
	}
	return strings.Join(parts[:min(n, len(parts))], "/")
}

// moduleOf returns the module that has a package, or the package itself if none is known to, as for the standard library.
func (g *importGraph) moduleOf(pkg string) string {
	for path := tested(pkg); path != ""; path = path[:max(0, strings.LastIndexByte(path, '/'))] {
		if _, ok := g.modules[path]; ok {
			return path
		}
	}
	return pkg
}

func (g *importGraph) isOwn(pkg string) bool {
	return pkg == "command-line-arguments" || g.modules[g.moduleOf(pkg)]
}

// onlyThrough returns, for each set of crossings, the packages that nothing else brings in. Each package is
// marked with the one set that reaches it, or as shared, so it is visited at most twice.
func (g *importGraph) onlyThrough(sets [][]crossing) [][]string {
	const shared = -1
	marks := map[string]int{}
	var visit func(pkg string, set int)
	visit = func(pkg string, set int) {
		mark, seen := marks[pkg]
		if seen && (mark == set || mark == shared) || !seen && g.isOwn(pkg) {
			return
		}
		if seen {
			set = shared
		}
		marks[pkg] = set
		for _, of := range g.imports[pkg] {
			visit(of, set)
		}
	}
	for _, pkg := range g.roots {
		visit(pkg, shared)
	}
	for i, set := range sets {
		for _, c := range set {
			visit(c.of, i)
		}
	}
	only := make([][]string, len(sets))
	for pkg, mark := range marks {
		if mark != shared {
			only[mark] = append(only[mark], pkg)
		}
	}
	return only
}

// priceImports prices each import, and all the imports of a module together where that brings in more than any one.
func (f *forecaster) priceImports() (changes []schedule.Change) {
	g := f.importGraph()
	singles := slices.Collect(slices.Chunk(g.crossings, 1))
	byModule := map[string][]crossing{}
	for _, c := range g.crossings {
		byModule[g.moduleOf(c.of)] = append(byModule[g.moduleOf(c.of)], c)
	}
	modules := slices.Sorted(maps.Keys(byModule))
	var together [][]crossing
	for _, module := range modules {
		together = append(together, byModule[module])
	}

	var cuts []*cut
	cutOf := f.packageCuts()
	most := map[string]int{} // packages that one import of a module brings in
	add := func(name string, set []crossing, packages []string) {
		c := cutOf(packages)
		var by []string
		for _, crossing := range set {
			by = append(by, crossing.by)
		}
		if c.length > 0 {
			cuts = append(cuts, c)
			by = slices.Compact(by)
			changes = append(changes, schedule.Change{Kind: schedule.DropImport, Name: name, By: by, Packages: len(packages)})
		}
	}
	for i, packages := range g.onlyThrough(singles) {
		module := g.moduleOf(singles[i][0].of)
		most[module] = max(most[module], len(packages))
		add(singles[i][0].of, singles[i], packages)
	}
	for i, packages := range g.onlyThrough(together) {
		if len(packages) > most[modules[i]] {
			add(modules[i], together[i], packages)
		}
	}
	f.save(cuts, true)
	for i, c := range cuts {
		changes[i].Work = c.length
		changes[i].Saving = c.saving
	}
	return changes
}

// packageCuts returns a function that gives all the tasks of some packages. Their lookups in the cache do not count as time.
func (f *forecaster) packageCuts() func(packages []string) *cut {
	steps := map[string][]*step{}
	for _, s := range f.actions {
		steps[s.Package] = append(steps[s.Package], s)
	}
	return func(packages []string) *cut {
		c := new(cut)
		counted := map[int32]bool{}
		for _, pkg := range packages {
			for _, s := range steps[pkg] {
				t := &f.tasks[s.first]
				if s.first != s.last {
					continue
				}
				c.tasks = append(c.tasks, s.first)
				if !f.rows[t.row].builtin {
					c.length += t.end - t.begin
				}
				if !f.rows[t.row].builtin && !counted[t.row] {
					counted[t.row] = true
					c.onPath += f.onPath[t.row]
				}
			}
		}
		slices.Sort(c.tasks)
		return c
	}
}
