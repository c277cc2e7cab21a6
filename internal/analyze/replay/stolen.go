package replay

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/render/units"
)

// On a busy machine a task seems to work while the system has given its core to another process. The marks of CPU time say
// how much was taken in each stretch of the run, but not from which task. So taking it evenly from all is a guess.

// A CPUMark is the CPU time that the process had used at some time, and for how long its tasks had worked. Both count from the first.
type CPUMark struct{ At, Used, Worked time.Duration }

const (
	// The tasks' work may exceed the process's CPU time by this factor before the machine counts as busy.
	busyFactor = 1.2
	// Past this factor, or with marks that are further apart on average, too little is known.
	tooBusyFactor = 2.5
	mostMarkGap   = 250 * time.Millisecond
)

// CPU returns the last mark, which is zero if the process's CPU time is unknown.
func (g *Graph) CPU() CPUMark {
	if len(g.CPUMarks) == 0 {
		return CPUMark{}
	}
	return g.CPUMarks[len(g.CPUMarks)-1]
}

// slack is how far the work and the CPU time may differ for no reason.
func (a *analysis) slack() time.Duration { return 2*time.Millisecond + a.out.Elapsed/50 }

// discountStolen says in a.busy if the machine was. It reports false if that leaves nothing to forecast.
func (a *analysis) discountStolen() (ok bool) {
	cpu := a.CPU()
	exceeds := func(factor float64) bool {
		return cpu.Used > 0 && cpu.Worked > a.slack()+time.Duration(factor*float64(cpu.Used))
	}
	if !exceeds(busyFactor) {
		return true
	}
	a.busy = fmt.Sprintf("The machine was busy with other work: the goroutines ran for %s, but the process got only %s of CPU time.",
		units.Duration(cpu.Worked), units.Duration(cpu.Used))
	if exceeds(tooBusyFactor) || a.out.Elapsed > time.Duration(len(a.CPUMarks)-1)*mostMarkGap {
		return false
	}
	for id := range TaskID(a.Len()) {
		if t := a.Task(id); t.Kind == Work && t.Length > 0 {
			t.stolen = uint8(math.Round(a.stolenPart(t.Begin, t.End()) * math.MaxUint8))
		}
	}
	return true
}

// stolenPart returns the mean part of the work that had no core, over a stretch of time.
func (a *analysis) stolenPart(from, to time.Duration) float64 {
	marks := a.CPUMarks
	first, _ := slices.BinarySearchFunc(marks, from, func(m CPUMark, at time.Duration) int { return int(max(-1, min(1, m.At-at))) })
	var stolen float64
	for i := max(1, first); i < len(marks) && marks[i-1].At < to; i++ {
		used := marks[i].Used - marks[i-1].Used
		worked := marks[i].Worked - marks[i-1].Worked
		if 0 <= used && used < worked {
			overlap := min(to, marks[i].At) - max(from, marks[i-1].At)
			stolen += float64(overlap) * (1 - float64(used)/float64(worked))
		}
	}
	return stolen / float64(to-from)
}
