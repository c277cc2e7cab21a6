package config

import (
	"slices"
	"strings"
)

// Cut splits an argument of a command line. The name is empty if it is not a flag.
func Cut(arg string) (name, value string, hasValue bool) {
	arg, ok := strings.CutPrefix(arg, "-")
	if !ok {
		return "", "", false
	}
	return strings.Cut(strings.TrimPrefix(arg, "-"), "=")
}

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
	switch name, _, hasValue := Cut(args[0]); {
	case name == "C" && hasValue:
		return 1
	case name == "C" && len(args) > 1:
		return 2
	}
	return 0
}
