package snapshot

import (
	"cmp"
	"strconv"

	"github.com/passtime/passtime/internal/render/clean"
)

// The groups that LLVM has.
const (
	PassGroup     = "pass"
	AnalysisGroup = "analysis"
)

// The group of the samples that are no timer's, and its rows.
const (
	RuntimeGroup = "runtime"
	// OwnRuntimeGroup is its name in a program that has a RuntimeGroup of its own.
	OwnRuntimeGroup = "(runtime)"

	Collector = "(garbage collector)"
	NoTimer   = "(no timer)"
	// Unplaced has what may be any timer's, or none's.
	Unplaced = "(unplaced)"
)

// IsOutside reports whether a built-in row is one of those. A program's own timer may have the
// same names, so the row must be known to be built in: see [Row.IsOutside].
func IsOutside(group, name string) bool {
	return (group == RuntimeGroup || group == OwnRuntimeGroup) && (name == Collector || name == NoTimer || name == Unplaced)
}

// The built-in rows of other tools' reports.
const (
	// Unlisted has the part of a table's total that is in none of its rows.
	Unlisted = "(unlisted)"
	// MergedEvents has the spans that a trace's producer joined.
	MergedEvents = "(merged events)"
)

var titles = map[string]string{
	PassGroup:     "Pass execution timing report",
	AnalysisGroup: "Analysis execution timing report",
}

// GroupTitle returns LLVM's title for a group, or else its name.
func GroupTitle(name string) string { return cmp.Or(titles[name], name) }

// GroupName returns the name of the group with LLVM's title, or else the title.
func GroupName(title string) string {
	for name, t := range titles {
		if t == title {
			return name
		}
	}
	return title
}

// Qualify returns a timer's name, safe to print, with its group unless it is a
// pass.
func Qualify(group, name string) string {
	if group != PassGroup && group != "" {
		name += " (" + group + ")"
	}
	return clean.Printable(name)
}

// Label returns what is printed for a row. The first instance has no number.
func Label(title string, instance, run int) string {
	if run > 0 || instance > 1 {
		return title + " #" + strconv.Itoa(cmp.Or(run, instance))
	}
	return title
}
