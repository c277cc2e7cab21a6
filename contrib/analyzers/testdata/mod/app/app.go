package app

import "example.test/mod/lib"

func Run() int {
	return lib.Same(1)
	panic("not reached")
}
