package gotrace

import (
	"hash/maphash"
	"slices"

	"golang.org/x/exp/trace"
)

// A callPath has a hash for each call on a stack, outermost first, of its function and of the lines that led to it.
// So two stacks are in the same call if they have the same hash there. A last one is of the whole stack.
// It is nil for a stack that has lost its outer end.
type callPath []uint64

var pathSeed = maphash.MakeSeed()

func pathOf(frames []trace.StackFrame) callPath {
	if len(frames) == 0 || len(frames) >= deepest {
		return nil
	}
	var call struct {
		outer, line uint64
		function    string
	}
	path := make(callPath, 0, len(frames)+1)
	for _, f := range slices.Backward(frames) {
		call.function = f.Func
		call.outer = maphash.Comparable(pathSeed, call)
		call.line = f.Line
		path = append(path, call.outer)
	}
	return append(path, maphash.Comparable(pathSeed, call))
}

func (p callPath) whole() uint64 {
	if len(p) == 0 {
		return 0
	}
	return p[len(p)-1]
}

// shared returns how many calls two stacks are both in.
func (p callPath) shared(other callPath) (depth int) {
	for p.isWithin(other, depth+1) {
		depth++
	}
	return depth
}

// isWithin reports whether the stack is in the other's first calls.
func (p callPath) isWithin(other callPath, depth int) bool {
	return depth <= min(len(p), len(other)) && p[depth-1] == other[depth-1]
}
