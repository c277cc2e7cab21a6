package config

import "strings"

// Cut splits an argument of a command line. The name is empty if it is not a flag.
func Cut(arg string) (name, value string, hasValue bool) {
	arg, ok := strings.CutPrefix(arg, "-")
	if !ok {
		return "", "", false
	}
	return strings.Cut(strings.TrimPrefix(arg, "-"), "=")
}
