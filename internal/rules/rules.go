// Package rules holds the names and rules of a snapshot, which the recorder, package report
// and the readers must agree on. It imports none of them.
package rules

// SnapshotVersion is the version of snapshot JSON. It changes only when an older
// reader would misread a file. A new key does not change it, since readers ignore
// the keys that they don't know.
const SnapshotVersion = 1

// Other names a row or node that stands in for many. The writers print it last.
const Other = "(other)"
