package schedule

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// FindIdle sets Idle to the stretches that left the most core time unused. It goes by Slices and Path alone,
// so that a list of the stretches cannot differ from a chart of the slices.
func (s *Schedule) FindIdle() {
	const mostStretches = 8
	cores := float64(s.Cores)
	unrecorded := s.unrecordedSlices()
	known := func(i int) bool { return i < len(s.Slices) && !unrecorded[i] }
	idle := func(i int) bool { return known(i) && s.Slices[i].cores() < min(cores-0.5, 0.8*cores) }
	var found []Stretch
	for from := 0; from < len(s.Slices); from++ {
		to := from
		var busy float64
		for ; idle(to) || to > from && known(to) && idle(to+1); to++ { // one busy slice does not end it
			busy += s.Slices[to].cores()
		}
		start := s.sliceStart(from)
		if length := s.sliceStart(to) - start; to > from && length >= s.Elapsed/50 {
			found = append(found, Stretch{Start: start, Duration: length, Busy: math.Round(100*busy/float64(to-from)) / 100})
		}
		from = to
	}
	unused := func(s Stretch) float64 { return (cores - s.Busy) * float64(s.Duration) }
	slices.SortStableFunc(found, func(a, b Stretch) int { return cmp.Compare(unused(b), unused(a)) })
	s.Idle = found[:min(len(found), mostStretches)]
	slices.SortFunc(s.Idle, func(a, b Stretch) int { return cmp.Compare(a.Start, b.Start) })
	for i := range s.Idle {
		s.nameStretch(&s.Idle[i])
	}
}

// cores returns how many were busy.
func (s *Slice) cores() float64 {
	hundredths := 0
	for _, busy := range s.Busy {
		hundredths += busy[1]
	}
	return float64(hundredths) / 100
}

func (s *Schedule) sliceStart(i int) time.Duration {
	return scale(s.Elapsed, time.Duration(i), time.Duration(len(s.Slices)))
}

// unrecordedSlices marks those that are mostly in no recording. The cores may have been busy then.
func (s *Schedule) unrecordedSlices() []bool {
	unrecorded := make([]bool, len(s.Slices))
	var end time.Duration
	i := 0
	for _, step := range s.Path {
		end += step.Duration
		for ; i < len(unrecorded) && (s.sliceStart(i)+s.sliceStart(i+1))/2 < end; i++ {
			unrecorded[i] = step.Name == Name{Name: Unrecorded}
		}
	}
	return unrecorded
}

// nameStretch gives a stretch the row that has most of the critical path in it, with that one's main
// input. That is also what a stretch in which nothing ran was waiting for.
func (s *Schedule) nameStretch(idle *Stretch) {
	rows := map[Name]time.Duration{}
	inputs := map[Step]time.Duration{}
	mainInput := map[Name]Step{}
	var at time.Duration
	for _, step := range s.Path {
		part := min(at+step.Duration, idle.Start+idle.Duration) - max(at, idle.Start)
		at += step.Duration
		if part <= 0 || step.Name.Name == Queued || step.Name.Name == Brief {
			continue
		}
		rows[step.Name] += part
		if rows[step.Name] > rows[idle.Name] {
			idle.Name = step.Name
		}
		input := Step{Name: step.Name, Detail: step.Detail}
		inputs[input] += part
		if inputs[input] > inputs[mainInput[step.Name]] {
			mainInput[step.Name] = input
		}
	}
	if input := mainInput[idle.Name]; 2*inputs[input] >= max(rows[idle.Name], idle.Duration/2) {
		idle.Detail = input.Detail
	}
}
