// Package registry names timers and statistics, and takes snapshots of them.
// Everything in it is safe to use from any goroutine.
//
// # Registries
//
// Most programs use [Default] through the root package, which also handles flags
// and printing. [New] makes an independent one, for a test, a library, or one
// request of a server.
//
// # Timers
//
// [Registry.Start] finds a timer by name. Keeping the [Timer] saves that lookup,
// and [Timer.StartAfter] saves a clock read between one pass and the next.
// A registry copies the names and details that it keeps.
//
// # Reading
//
// [Registry.Snapshot], [Registry.Drain] and [Registry.Lifetime] may be called
// while workers run. Package report defines the numbers, and writes them.
package registry
