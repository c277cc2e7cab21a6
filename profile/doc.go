// Package profile gives each timer of a registry its CPU time, its hottest functions, and
// estimates of what it allocates and of what it holds when the heap is at its peak. It needs no
// Attach or Wait, and sees the goroutines that a pass starts, in other people's libraries too.
//
// The flag -time-profile does this for the global registry, with no import. [Start] is for a
// program that has no flags, or a registry of its own.
//
// # Whose a figure is
//
// Spans set profiler labels, goroutines inherit them, and each CPU sample carries them. The heap
// profile has no labels, so bytes go by their call stacks. What fell in no timer goes to the row
// (no timer), and what cannot be told to (unplaced), so the rows add up to the process.
//
// Allocation is current only up to the last garbage collection. Start, stop and Flush force one.
//
// # What it changes
//
// Go has one CPU profiler, so while this one runs the program's own
// [runtime/pprof.StartCPUProfile] fails.
//
// [runtime.MemProfileRate] is lowered, unless the program has set it. A heap profile assumes
// one rate throughout, so the program's own is right only if it starts this one early, or
// sets the rate. stop restores the rate if nearly all allocation came before Start.
package profile
