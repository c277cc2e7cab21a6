package gotrace

import (
	"slices"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// Outside spans, a goroutine's row is named for the outermost of the program's functions on its stack, unless that is a
// helper which only calls the function that it was given. Only the whole trace tells which those are, so names come last.

// unknownGoroutine is the row of those that no call stack has told of.
const unknownGoroutine = "(unknown goroutine)"

// A class is the goroutines that one go statement starts with one function.
type class struct {
	classKey
	// unseen is the role of those whose stacks have shown none of the program's functions.
	unseen *role
	roles  map[calls]*role
	// awaited says that a parent has been seen to wait for one, and outlives that one has outlived the call that started it.
	awaited, outlives bool
	// orphans has those that timers start.
	orphans *cohort
}

// isAwaited reports whether such goroutines are known to be waited for.
func (c *class) isAwaited() bool {
	groups := []string{"sync.(*WaitGroup).Go", "golang.org/x/sync/errgroup."}
	return c.awaited || c.start != nil && hasPrefix(c.start.operation, groups)
}

// isLike reports whether two classes come from one go statement.
func (c *class) isLike(other *class) bool {
	return c.start == other.start && c.creator != nil && other.creator != nil && c.creator.line == other.creator.line
}

type classKey struct {
	start, creator *site
	id             trace.GoID // of one that was there before the trace
}

// A role is the goroutines of a class that have been seen in the same calls.
type role struct {
	calls
	label int32
}

// calls has the outermost of the program's functions on a stack, each called by the one before, and then "".
type calls [3]string

// A caller is what the stacks have shown of the calls that one such function makes.
type caller struct {
	line   uint64
	callee string
	// These say that it has called from another line, called another function, and done so on one goroutine.
	manyLines, manyCallees, manyOnOne bool
}

func (c *caller) isHelper() bool { return c != nil && c.manyCallees && !c.manyLines && !c.manyOnOne }

func (b *builder) classOf(key classKey) *class {
	if b.classes[key] == nil {
		b.classes[key] = &class{classKey: key, unseen: b.newRole(calls{}), roles: map[calls]*role{}}
	}
	return b.classes[key]
}

func (b *builder) newRole(c calls) *role {
	label := replay.Label{Row: b.addRow(schedule.Name{}), Parent: replay.None}
	return &role{c, b.addLabel(label)}
}

// outermostCalls returns nil for a stack that has lost its outer end.
func (b *builder) outermostCalls(frames []trace.StackFrame) *calls {
	if len(frames) >= deepest {
		return nil
	}
	found := new(calls)
	var n int
	var line uint64
	for _, f := range slices.Backward(frames) {
		if n == len(found) {
			break
		}
		if isPlumbing(f.Func) {
			continue
		}
		if n > 0 {
			b.noteCall(found[n-1], line, f.Func)
		}
		found[n] = f.Func
		line = f.Line
		n++
	}
	return found
}

func (b *builder) noteCall(function string, line uint64, callee string) {
	c := b.callers[function]
	if c == nil {
		c = &caller{line: line, callee: callee}
		b.callers[function] = c
	}
	c.manyLines = c.manyLines || line != c.line
	c.manyCallees = c.manyCallees || callee != c.callee
}

// see takes what a call stack of a goroutine's tells about it, and returns the site.
func (b *builder) see(g *goroutine, s stack) *site {
	if len(g.started) > 0 && s.path != nil && g.state == trace.GoRunning {
		b.seeParent(g, s.path)
	}
	switch {
	case s.site == nil, g.system:
	case g.id == mainGoroutine: // whose stack starts in the runtime while packages are initialized
	case s.site.system && !g.signalled:
		b.disown(g)
	case s.calls != nil:
		b.recast(g, s.calls)
	}
	return s.site
}

// recast gives a goroutine another role if some calls go on from those that it has been seen in.
func (b *builder) recast(g *goroutine, c *calls) {
	for i, function := range c {
		switch known := g.role.calls[i]; {
		case function == "":
			return
		case known == "":
			if g.class.roles[*c] == nil {
				g.class.roles[*c] = b.newRole(*c)
			}
			b.relabel(g, g.class.roles[*c].label)
			g.role = g.class.roles[*c]
			if g.class.id != 0 && g.cohort == nil && g.state != trace.GoNotExist {
				b.adoptElder(g, c[0])
			}
			return
		case known != function:
			if i > 0 {
				b.callers[c[i-1]].manyOnOne = true
			}
			return
		}
	}
}

// relabel gives another label to what a goroutine has done so far outside spans.
func (b *builder) relabel(g *goroutine, label int32) {
	if g.pieces.length >= 0 { // so that no piece is left with the old one
		b.split(g)
	}
	for _, id := range g.history {
		if t := b.graph.Task(id); t.Label == g.role.label {
			t.Label = label
		}
	}
	if label == replay.None {
		return
	}
	owed := &b.graph.Owed[b.rowOf(g.role.label)]
	b.graph.Owed[b.rowOf(label)] += *owed
	*owed = 0
	if g.block.label == g.role.label {
		g.block.label = label
	}
}

// disown makes a goroutine the system's. One that was there before the trace may have run before a stack showed that.
func (b *builder) disown(g *goroutine) {
	if g.system {
		return
	}
	g.system = true
	b.relabel(g, replay.None)
	if g.class.id != 0 {
		b.disowned[b.rowOf(g.role.label)] = true
	}
}

func (b *builder) nameRoles() {
	for _, c := range b.classes {
		var names []string
		for _, r := range c.roles {
			names = append(names, b.nameOf(r.calls))
			b.graph.Rows[b.rowOf(r.label)].Name = b.nameOf(r.calls)
		}
		b.graph.Rows[b.rowOf(c.unseen.label)].Name = c.name(slices.Compact(names))
	}
}

func (b *builder) nameOf(c calls) string {
	i := 0
	for i+1 < len(c) && c[i+1] != "" && b.callers[c[i]].isHelper() {
		i++
	}
	return shortName(c[i])
}

// name returns that of the class's unseen goroutines, given those of the others.
func (c *class) name(seen []string) string {
	switch {
	case len(seen) == 1:
		return seen[0]
	case c.creator != nil && c.creator.function != "":
		return "go in " + shortName(c.creator.function)
	case c.id == mainGoroutine:
		return "main.main"
	case c.start != nil:
		return shortName(c.start.operation)
	}
	return unknownGoroutine
}
