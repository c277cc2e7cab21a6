// Package record is the engine of package registry: the names of timers and statistics, what is to be
// recorded, and the folding of what the stacks have recorded into snapshots.
//
// The types of package registry are declared as these, so a pointer conversion opens one to the rest of
// this module:
//
//	(*record.Registry)(r).OrOff()
//
// Beneath it, stacks is the recorder, and events and labels are the parts that observe that.
package record
