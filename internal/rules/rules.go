// Package rules holds the names and rules of a snapshot, which the recorder, package report
// and the readers must agree on. It imports none of them.
package rules

// SnapshotVersion is the version of snapshot JSON. It changes only when an older
// reader would misread a file. A new key does not change it, since readers ignore
// the keys that they don't know.
const SnapshotVersion = 1

// Other names a row or node that stands in for many. The writers print it last.
const Other = "(other)"

// RunRank ranks runs for the slowest. Of two equally long ones the first stays the slowest,
// unless only the second has a detail, so a run takes the place only with a greater rank.
// Half of a rank is the length.
func RunRank[D ~int64](length D, hasDetail bool) int64 {
	if hasDetail {
		return int64(length)<<1 | 1
	}
	return int64(length) << 1
}
