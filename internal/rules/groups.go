package rules

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/text"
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

// IsOutside reports whether a row is one of those.
func IsOutside(group, name string) bool {
	return (group == RuntimeGroup || group == OwnRuntimeGroup) && (name == Collector || name == NoTimer || name == Unplaced)
}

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
	if group != PassGroup && group != "" && !IsOutside(group, name) {
		name += " (" + group + ")"
	}
	return text.Printable(name)
}

// Label returns what is printed for a row. The first instance has no number.
func Label(title string, instance, run int) string {
	if run > 0 || instance > 1 {
		return title + " #" + strconv.Itoa(cmp.Or(run, instance))
	}
	return title
}

// CutNumber splits the "#N" off a label. Without one, n is 0.
func CutNumber(label string) (title string, n int) {
	const maxDigits = 9
	at := strings.LastIndex(label, " #")
	if at < 0 {
		return label, 0
	}
	digits := label[at+len(" #"):]
	n, err := strconv.Atoi(digits)
	if err != nil || len(digits) > maxDigits || digits[0] < '1' {
		return label, 0
	}
	return label[:at], n
}

// Rounding is the most that a time changes when LLVM's layout prints it, in
// seconds with four decimals.
const Rounding = 50 * time.Microsecond

// CutDots removes the dots that MLIR, and LLVM up to 15, put around a title.
func CutDots(title string) (bare string, dotted bool) {
	if rest, ok := strings.CutPrefix(title, "... "); ok {
		if bare, ok := strings.CutSuffix(rest, " ..."); ok {
			return bare, true
		}
	}
	return title, false
}
