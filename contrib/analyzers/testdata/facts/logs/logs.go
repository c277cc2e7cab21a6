package logs

import "fmt"

// Say is known to be like Printf only through a fact.
func Say(format string, args ...any) { fmt.Printf(format, args...) }
