package snapshot

import "iter"

// Preorder yields each node of a tree with its depth, in the order that a tree is
// printed and stored. It does not recurse, since an input sets the depth.
func Preorder[N any](root N, children func(N) []N) iter.Seq2[int, N] {
	return func(yield func(int, N) bool) {
		for todo := [][]N{{root}}; len(todo) > 0; {
			depth := len(todo) - 1
			if len(todo[depth]) == 0 {
				todo = todo[:depth]
				continue
			}
			n := todo[depth][0]
			todo[depth] = todo[depth][1:]
			if !yield(depth, n) {
				return
			}
			todo = append(todo, children(n))
		}
	}
}
