// Package llvm holds LLVM's conventions for the names and figures in a report.
package llvm

import (
	"strconv"
	"strings"
	"time"
)

// IsManager reports whether a pass of this name only runs other passes.
func IsManager(name string) bool {
	for _, bracket := range [...]byte{'<', '['} {
		if i := strings.IndexByte(name, bracket); i >= 0 {
			name = name[:i]
		}
	}
	return strings.HasSuffix(name, "PassManager") ||
		strings.HasSuffix(name, "PassAdaptor") ||
		strings.HasSuffix(name, "AnalysisManagerProxy") ||
		strings.HasSuffix(name, "ModuleInlinerWrapperPass") ||
		strings.HasSuffix(name, "DevirtSCCRepeatedPass")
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

// Seconds divides once, as LLVM does. Duration.Seconds adds two parts, which
// can round the fourth decimal the other way.
func Seconds(d time.Duration) float64 { return float64(d) / 1e9 }

// Banner returns a line between the two rules that head a report.
func Banner(line string) string {
	rule := "===" + strings.Repeat("-", 73) + "===\n"
	return rule + line + "\n" + rule
}
