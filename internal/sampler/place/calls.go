package place

import (
	"math"

	"github.com/passtime/passtime/internal/record/stacks"
)

// AddCalled is AddEvidence for a node whose runs are the calls of a function: the program's innermost on a call stack.
func (f *Folder) AddCalled(n *stacks.Node, call CallStack) {
	if frames := call.program(); len(frames) > 0 {
		called := frames[len(frames)-1].function
		f.placer.scopes[called] = append(f.placer.scopes[called], &scope{node: n, to: math.MaxInt})
	}
}
