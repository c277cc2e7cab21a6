package actiongraph

import (
	"math/bits"
	"slices"

	"github.com/passtime/passtime/internal/analyze/verdict"
)

// skipped reports whether the go command passed over an action, as something beneath it had failed.
// It then never worked out the action's key. A graph with no keys at all does not tell.
func (p *plan) skipped(s *step) bool { return p.hasKeys && s.ActionID == "" && len(s.Cmd) == 0 }

// countBuilds finds how much came from the cache, and the roots of the rest.
func (p *plan) countBuilds() {
	var (
		built   []*step
		beneath [][]int // for each of built, those that it imports
		roots   []int
	)
	index := map[*step]int{}
	for _, s := range p.actions {
		if s.Mode != "build" || p.skipped(s) {
			continue
		}
		if len(s.Cmd) == 0 {
			p.findings.Cached++
			continue
		}
		var imports []int
		for _, dep := range p.depsOf(s.Action) {
			if at, ok := index[dep]; ok {
				imports = append(imports, at)
			}
		}
		if len(imports) == 0 {
			roots = append(roots, len(built))
		}
		index[s] = len(built)
		built = append(built, s)
		beneath = append(beneath, imports)
	}
	p.findings.Built = len(built)
	if p.findings.Cached == 0 {
		return // the cache was empty, or was not asked
	}
	// Each root has a bit, which is handed on to all that was built after it.
	for some := range slices.Chunk(roots, 64) {
		found := make([]verdict.Root, len(some))
		follows := make([]uint64, len(built))
		for bit, at := range some {
			found[bit].Package = built[at].Package
			follows[at] = 1 << bit
		}
		for at, s := range built {
			for _, dep := range beneath[at] {
				follows[at] |= follows[dep]
			}
			for rest := follows[at]; rest != 0; rest &= rest - 1 {
				root := &found[bits.TrailingZeros64(rest)]
				root.Packages++
				root.Time += p.tasks[s.last].end - p.tasks[s.last].begin
			}
		}
		p.findings.Roots = append(p.findings.Roots, found...)
	}
	verdict.SortRoots(p.findings.Roots)
}
