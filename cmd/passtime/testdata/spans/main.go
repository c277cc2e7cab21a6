// This program has a span of its own, and exits with no Flush.
package main

import (
	"os"

	"github.com/passtime/passtime"
)

func check(string) { passtime.Start("own").End() }

func main() {
	check("a.go")
	os.Exit(3)
}
