package child

import (
	"slices"

	"github.com/passtime/passtime/internal/config"
)

// GoFlagsAt returns where in the go command's arguments a flag may be added, or -1 unless they are
// for one of the subcommands. That is after -C, which it takes only as its first flag.
func GoFlagsAt(args []string, subcommands ...string) int {
	n := chdirLen(args)
	if n == len(args) || !slices.Contains(subcommands, args[n]) {
		return -1
	}
	return n + 1 + chdirLen(args[n+1:])
}

// chdirLen returns how many of args are a leading -C and its folder.
func chdirLen(args []string) int {
	if len(args) == 0 {
		return 0
	}
	switch name, _, hasValue := config.Cut(args[0]); {
	case name == "C" && hasValue:
		return 1
	case name == "C" && len(args) > 1:
		return 2
	}
	return 0
}
