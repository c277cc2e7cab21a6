// Package groups relates the names of timer groups to their titles, for the
// formats that record only one of the two.
package groups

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
