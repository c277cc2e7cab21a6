package rules

import "strings"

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
