package main

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/passtime/passtime/bench/oracle/internal/program"
)

func TestEveryWayWaitsForItsBranches(t *testing.T) {
	var done atomic.Int64
	passes["count"] = func(sleep, _ time.Duration) {
		time.Sleep(sleep)
		done.Add(1)
	}
	counted := []program.Step{{Pass: "count", Sleep: time.Millisecond}}
	for _, way := range slices.Concat(program.Ordinary, program.Hidden) {
		for variant := range program.Variants {
			j := &program.Join{
				Way: way, Variant: variant, Limit: 2, Rounds: 1, Delay: time.Millisecond,
				Branches: [][]program.Step{counted, counted, counted}, Meanwhile: counted,
			}
			want := int64(4)
			switch way {
			case program.Detached:
				j.Branches[0] = nil
				want = 3
			case program.Pull:
				want = 3
			case program.Ticker:
				want = 2
			}
			run([]program.Step{{Join: j}})
			if got := done.Swap(0); got != want {
				t.Errorf("%s, variant %d: %d steps were done, want %d", way, variant, got, want)
			}
		}
	}
}
