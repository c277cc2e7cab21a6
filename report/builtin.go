package report

import (
	"slices"

	"github.com/passtime/passtime/internal/snapshot"
)

// markBuiltin sets Builtin in a snapshot from before rows carried it, by the rules that its writer
// followed. One in which anything is marked is not that old, and is left alone.
func (s *Snapshot) markBuiltin() {
	if slices.ContainsFunc(s.Rows, func(r Row) bool { return r.Builtin }) ||
		slices.ContainsFunc(s.Tree, func(n Node) bool { return n.Builtin }) {
		return
	}
	// The sampler's group has the plain name only if the program has no group of that name.
	outside := snapshot.RuntimeGroup
	if slices.ContainsFunc(s.Groups, func(g Group) bool { return g.Name == snapshot.OwnRuntimeGroup }) {
		outside = snapshot.OwnRuntimeGroup
	}
	// Only a registry knows its cores, and it makes none of the rows that readers do.
	fromReader := s.Cores == 0
	builtin := func(k snapshot.Key, runs int64) bool {
		switch k.Name {
		case snapshot.Other: // a registry gives this name to no timer of the program's
			return true
		case snapshot.Collector, snapshot.NoTimer, snapshot.Unplaced:
			return s.Sampled && k.Group == outside && runs == 0
		case snapshot.Unlisted, snapshot.MergedEvents:
			return fromReader
		}
		return false
	}
	for i := range s.Rows {
		r := &s.Rows[i]
		r.Builtin = builtin(r.key(), r.Count)
	}
	for i := range s.Tree {
		n := &s.Tree[i]
		n.Builtin = builtin(n.key(), n.Count)
	}
}
