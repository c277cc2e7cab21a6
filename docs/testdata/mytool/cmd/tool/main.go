// Tool imports little of the standard library, so that building all of it afresh is quick.
package main

import "example.org/tool/lint"

var held = make([]byte, 32<<20)

func main() {
	held[0] = byte(lint.Run([]string{"a.go", "b.go"}))
}
