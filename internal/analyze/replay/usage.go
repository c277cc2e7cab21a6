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
	// A slice names this many rows, and the idle stretches are this many.
	rowsInSlice   = 8
	mostStretches = 8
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
	return u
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

// idleStretches returns those that left the most core time unused. The collector fills idle
// cores, so only the rows' work counts.
func (a *analysis) idleStretches() []schedule.Stretch {
	u := &a.usage
	cores := float64(a.out.Cores)
	work := make([]time.Duration, len(u.all))
	for i := range work {
		for _, part := range u.rows[i] {
			work[i] += part
		}
	}
	idle := func(i int) bool {
		return i < len(work) && float64(work[i]) < min(cores-0.5, 0.8*cores)*float64(u.length(i)) && (cores > 1 || 2*u.all[i] < u.length(i))
	}
	var found []schedule.Stretch
	for from := 0; from < len(work); from++ {
		to := from
		busy := time.Duration(0)
		for ; idle(to) || to > from && idle(to+1); to++ { // one busy slice does not end it
			busy += work[to]
		}
		start := time.Duration(from) * u.width
		if length := min(u.elapsed, time.Duration(to)*u.width) - start; to > from && 50*length >= u.elapsed {
			mean := math.Round(100*float64(busy)/float64(length)) / 100
			found = append(found, schedule.Stretch{Start: start, Duration: length, Busy: mean})
		}
		from = to
	}
	unused := func(s *schedule.Stretch) float64 { return (cores - s.Busy) * float64(s.Duration) }
	slices.SortStableFunc(found, func(x, y schedule.Stretch) int { return cmp.Compare(unused(&y), unused(&x)) })
	found = found[:min(len(found), mostStretches)]
	slices.SortFunc(found, func(x, y schedule.Stretch) int { return cmp.Compare(x.Start, y.Start) })
	a.nameStretches(found)
	return found
}

// nameStretches gives each the row that has most of the critical path in it, with that one's main
// input. That is also what a stretch in which nothing ran was waiting for.
func (a *analysis) nameStretches(stretches []schedule.Stretch) {
	for i := range stretches {
		s := &stretches[i]
		rows := map[string]time.Duration{}
		details := map[string]map[string]time.Duration{}
		names := map[string]schedule.Name{}
		var at time.Duration
		for _, step := range a.out.Path {
			part := min(at+step.Duration, s.Start+s.Duration) - max(at, s.Start)
			at += step.Duration
			if part <= 0 || step.Name.Name == schedule.Queued || step.Name.Name == schedule.Brief {
				continue
			}
			label := step.Label()
			if details[label] == nil {
				details[label] = map[string]time.Duration{}
				names[label] = step.Name
			}
			rows[label] += part
			details[label][step.Detail] += part
		}
		label, all := largest(rows)
		s.Name = names[label]
		if detail, part := largest(details[label]); 2*part >= max(all, s.Duration/2) {
			s.Detail = detail
		}
	}
}
