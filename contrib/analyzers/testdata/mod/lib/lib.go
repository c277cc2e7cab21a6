// Package lib imports nothing, so that go vet has nothing else to analyze.
package lib

func Same(x int) int {
	x = x
	return x
}
