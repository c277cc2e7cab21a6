// Package sampler gives timers their CPU time, allocation and part of the peak heap, from Go's own
// profilers. It gives a figure to a timer only on evidence, and the rest to the row (unplaced).
//
// # CPU time
//
// Spans set profiler labels, goroutines inherit them, and each sample carries them. Samples are
// read as the runtime records them, with their time, which tells whether the span had ended by
// then. They are never scaled up: what the process used and no sample covers is unplaced.
//
// # Parts
//
// Package heap reads the heap profile, evidence notes what samples cannot say, and place gives both
// kinds of sample to timers. passtime run uses the first two in the program, and the last in the command.
//
// # Goroutines
//
// One goroutine does all the work, and whoever takes a snapshot only asks it. It is the one to
// start others, since a testing/synctest bubble would wait for ever for one that was started inside it.
package sampler
