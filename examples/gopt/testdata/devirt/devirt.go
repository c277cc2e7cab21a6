// Package devirt has a cycle that no call graph shows until a call is resolved.
package devirt

type I interface{ G() }

type T struct{}

func (T) G() { F() }

func F() {
	var i I = T{}
	i.G()
}
