package replay

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

const (
	mostSlices = 500
	// A slice names this many rows.
	rowsInSlice = 8
)

// A usage is the work in each slice of the run.
type usage struct {
	elapsed, width time.Duration
	rows           []map[int32]time.Duration
	// all has the collector's work too.
	all []time.Duration
}

// spread calls add with each slice's part of a stretch of time.
func (u *usage) spread(from, to time.Duration, add func(slice int, part time.Duration)) {
	for slice := int(from / u.width); from < to; slice++ {
		end := min(to, time.Duration(slice+1)*u.width)
		add(slice, end-from)
		from = end
	}
}

// length returns that of a slice. The last may be shorter.
func (u *usage) length(slice int) time.Duration {
	return min(u.width, u.elapsed-time.Duration(slice)*u.width)
}

func (a *analysis) measureUsage() usage {
	u := usage{elapsed: a.out.Elapsed, width: a.out.Elapsed/mostSlices + 1}
	n := int((u.elapsed + u.width - 1) / u.width)
	u.rows = make([]map[int32]time.Duration, n)
	u.all = make([]time.Duration, n)
	for i := range u.rows {
		u.rows[i] = map[int32]time.Duration{}
	}
	for id := range TaskID(a.Len()) {
		t := a.Task(id)
		if t.Kind != Work || t.Length == 0 {
			continue
		}
		real := t.need() / float64(t.Length)
		u.spread(t.Begin, t.End(), func(slice int, part time.Duration) {
			part = time.Duration(float64(part) * real)
			u.all[slice] += part
			if t.Label != None {
				u.rows[slice][a.Labels[t.Label].Row] += part
			}
		})
	}
	for _, spill := range a.Spills {
		t := a.Task(spill.Task)
		u.spill(t, a.Labels[t.Label].Row, spill.CPU, a.out.Cores)
	}
	return u
}

// A Spill is the CPU time that a task used beyond its length, as a compiler does that has threads.
type Spill struct {
	Task TaskID
	CPU  time.Duration
}

// spill puts such time where cores were free during the task, as only there can it have been used.
func (u *usage) spill(t *Task, row int32, cpu time.Duration, cores int) {
	freeIn := func(slice int, part time.Duration) float64 {
		length := u.length(slice)
		return float64(max(0, time.Duration(cores)*length-u.all[slice])) * float64(part) / float64(length)
	}
	var free float64
	u.spread(t.Begin, t.End(), func(slice int, part time.Duration) { free += freeIn(slice, part) })
	taken := float64(cpu) / max(free, float64(cpu))
	u.spread(t.Begin, t.End(), func(slice int, part time.Duration) {
		used := time.Duration(taken * freeIn(slice, part))
		u.all[slice] += used
		u.rows[slice][row] += used
	})
}

// slices lists the rows by their index in the ranking.
func (u *usage) slices(index []int, heap []HeapSize) []schedule.Slice {
	out := make([]schedule.Slice, len(u.all))
	var live int64
	for i := range out {
		hundredths := func(work time.Duration) int { return int(math.Round(100 * float64(work) / float64(u.length(i)))) }
		var busy [][2]int
		for row, work := range u.rows[i] {
			busy = append(busy, [2]int{index[row], hundredths(work)})
		}
		slices.SortFunc(busy, func(a, b [2]int) int { return cmp.Or(cmp.Compare(b[1], a[1]), cmp.Compare(a[0], b[0])) })
		busy = slices.DeleteFunc(busy[:min(len(busy), rowsInSlice)], func(b [2]int) bool { return b[1] == 0 })
		slices.SortFunc(busy, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
		rest := hundredths(u.all[i])
		for _, b := range busy {
			rest -= b[1]
		}
		if rest > len(busy)/2 { // more than rounding
			busy = append(busy, [2]int{None, rest})
		}
		for ; len(heap) > 0 && heap[0].At < time.Duration(i+1)*u.width; heap = heap[1:] {
			live = heap[0].Bytes
		}
		out[i] = schedule.Slice{Busy: busy, Heap: live}
	}
	return out
}
