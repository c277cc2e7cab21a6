package main

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Each pass is a function, so that a run without spans has it in its call stacks.
var passes = map[string]func(sleep, compute time.Duration){
	"parse": parse, "typecheck": typecheck, "lower": lower, "optimize": optimize, "emit": emit,
}

func parse(sleep, compute time.Duration)     { work(sleep, compute) }
func typecheck(sleep, compute time.Duration) { work(sleep, compute) }
func lower(sleep, compute time.Duration)     { work(sleep, compute) }
func optimize(sleep, compute time.Duration)  { work(sleep, compute) }
func emit(sleep, compute time.Duration)      { work(sleep, compute) }

func work(sleep, compute time.Duration) {
	time.Sleep(sleep)
	// A program stands for one that is far longer, so its turns on a core are shorter in proportion.
	// With the runtime's 10 ms, luck in the order of turns would move its end by several points.
	const turn = 500 * time.Microsecond
	for ; compute > turn; compute -= turn {
		spin(turn)
		runtime.Gosched()
	}
	spin(compute)
}

// lost is the time for which the system took a core from a pass that was computing.
var lost atomic.Int64

// spin keeps a core busy for d. It goes by the clock, as the speed of a shared machine varies by more than a point.
// A gap between two readings is time without a core, and does not count.
func spin(d time.Duration) {
	const gap = 50 * time.Microsecond
	start := time.Now()
	for last := time.Duration(0); d > 0; {
		now := time.Since(start)
		if now-last < gap {
			d -= now - last
		} else {
			lost.Add(int64(now - last))
		}
		last = now
	}
}
