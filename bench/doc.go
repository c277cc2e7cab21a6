// Package bench holds the overhead benchmarks. It has no API.
//
// Each cost is also reported in floors: as a multiple of two raw reads of the
// cycle counter, measured in alternation with it so that both see the same noise.
// See docs/performance.md.
package bench
