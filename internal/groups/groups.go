// Package groups names and titles timer groups, for the formats that record only
// one of the two and for lists that mix groups.
package groups

import "github.com/passtime/passtime/internal/text"

// Qualify returns a timer's name, safe to print, with its group unless it is a
// pass.
func Qualify(group, name string) string {
	if group != "pass" {
		name += " (" + group + ")"
	}
	return text.Printable(name)
}

var titles = map[string]string{
	"pass":     "Pass execution timing report",
	"analysis": "Analysis execution timing report",
}

// Title returns LLVM's title for a group, or else its name.
func Title(name string) string {
	if title, ok := titles[name]; ok {
		return title
	}
	return name
}

// Name returns the name of the group with LLVM's title, or else the title.
func Name(title string) string {
	for name, t := range titles {
		if t == title {
			return name
		}
	}
	return title
}
