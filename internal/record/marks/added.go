package marks

import "strings"

// Module is the path of passtime's.
const Module = "github.com/passtime/passtime"

// AddedFolder is where in a program's own module the command puts passtime's recording code. No pattern of packages matches it.
const AddedFolder = "/_/passtime"

// FunctionName returns a function's name as it is in passtime's module, if it is of that code, and otherwise as it is.
func FunctionName(name string) string {
	if _, rest, added := strings.Cut(name, AddedFolder); added && (strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, ".")) {
		return Module + rest
	}
	return name
}
