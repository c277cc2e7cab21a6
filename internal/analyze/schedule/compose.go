package schedule

import (
	"cmp"
	"slices"
	"time"
)

// A command is a graph of its own, whose tasks are whole schedules. Each has been replayed by itself, so it is
// known how much shorter a change makes it. What is left to work out is how much of that reaches the command's end.
// No recording says which process started which, so that is inferred from when they ran:
//
//   - A part is the child of another if it ran within that one's life, and ended while that one awaited a process.
//   - A part waited for all of its siblings that had ended before it began.

// An Await is a time in which a row waited for another process, or for a pipe that one may hold.
type Await struct {
	Name
	Detail     string
	Start, End time.Duration
}

// A part is a schedule, at its place in the command.
type part struct {
	*Schedule
	begin time.Duration
	// children is in order of their beginnings.
	children []*part
	// led is how much of each row's time on the part's own path was spent waiting for them.
	led map[Name]time.Duration
	// onPath says that the command's path goes through it.
	onPath bool

	rows      map[Name]*Row
	functions map[string]*Function
}

func (p *part) end() time.Duration { return p.begin + p.Elapsed }

// Compose returns one schedule over all the parts, which it leaves as they are, or nil if there are none. They ran
// in a command that began at start and took elapsed. Either may be zero, if it is unknown.
//
// Time in which no part ran is a step of its own. If the parts lie further apart than elapsed allows, as those of
// several runs do, that time shrinks to fit.
func Compose(schedules []*Schedule, start time.Time, elapsed time.Duration) *Schedule {
	var flat []*Schedule
	for _, s := range schedules {
		if s.parts != nil {
			flat = append(flat, s.parts...)
		} else {
			flat = append(flat, s)
		}
	}
	switch {
	case len(flat) == 0:
		return nil
	case len(flat) == 1 && elapsed <= flat[0].Elapsed:
		return flat[0]
	}
	c := composition{Schedule: &Schedule{parts: flat}}
	c.place(flat, start, elapsed)
	c.adopt()
	c.findPath()
	c.sum()
	c.forecast()
	c.rank()
	c.sumUsage()
	return c.Schedule
}

// A composition is a command's schedule on its way.
type composition struct {
	*Schedule
	// all is in order of their beginnings, and so is roots, which has those that are no one's children.
	all, roots []*part
}

// place gives each part its beginning, and the command its length. One whose start is unknown comes after the others.
func (c *composition) place(schedules []*Schedule, start time.Time, elapsed time.Duration) {
	dated := slices.DeleteFunc(slices.Clone(schedules), func(s *Schedule) bool { return s.Start.IsZero() })
	slices.SortStableFunc(dated, func(a, b *Schedule) int { return a.Start.Compare(b.Start) })
	if len(dated) > 0 && (start.IsZero() || dated[0].Start.Before(start)) {
		start = dated[0].Start
	}
	gaps := make([]time.Duration, len(dated)) // before each
	var reached, idle time.Duration
	for i, s := range dated {
		p := &part{Schedule: s, begin: s.Start.Sub(start)}
		gaps[i] = max(0, p.begin-reached)
		idle += gaps[i]
		reached = max(reached, p.end())
		c.all = append(c.all, p)
	}
	for _, s := range schedules {
		if s.Start.IsZero() {
			c.all = append(c.all, &part{Schedule: s, begin: reached})
			gaps = append(gaps, 0)
			reached += s.Elapsed
		}
	}

	excess := min(max(0, reached-elapsed), idle)
	var passed, cut time.Duration
	for i, p := range c.all {
		if gaps[i] > 0 {
			passed += gaps[i]
			cut = scale(excess, passed, idle)
		}
		p.begin -= cut
	}
	c.Elapsed = max(elapsed, reached-excess)
	if first := c.all[0]; !first.Start.IsZero() {
		c.Start = first.Start.Add(-first.begin)
	}
}

// scale returns d times part over whole.
func scale(d, part, whole time.Duration) time.Duration {
	if part >= whole {
		return d
	}
	return time.Duration(float64(d) * float64(part) / float64(whole))
}

// adopt gives each part to the one whose wait fits it best.
func (c *composition) adopt() {
	// A recording ends a little before its process does, so the last read of its output may begin after that.
	const late = 5 * time.Millisecond
	var alive []*part
	for _, p := range c.all {
		alive = slices.DeleteFunc(alive, func(other *part) bool { return other.end() <= p.begin })
		var (
			parent *part
			least  time.Duration
		)
		for _, other := range alive {
			for _, w := range other.Awaits {
				before := p.end() - (other.begin + w.Start)
				after := other.begin + w.End - p.end()
				misfit := (before - p.Elapsed).Abs() + after
				if before >= -late && after >= 0 && (parent == nil || misfit < least) {
					parent = other
					least = misfit
				}
			}
		}
		if parent == nil {
			c.roots = append(c.roots, p)
		} else {
			parent.children = append(parent.children, p)
		}
		alive = append(alive, p)
	}
}

// findPath follows the command back from its end.
func (c *composition) findPath() {
	c.cover(c.roots, 0, c.Elapsed, Step{Name: Name{Name: Unrecorded}})
	slices.Reverse(c.Path)
}

// addStep puts the time from one instant to another before the steps so far, which are last to first.
func (c *composition) addStep(step Step, from, to time.Duration) {
	if from >= to {
		return
	}
	step.Duration = to - from
	if step.Start == nil {
		step.Start = &from
	}
	if n := len(c.Path) - 1; n >= 0 && c.Path[n].Name == step.Name && c.Path[n].Detail == step.Detail {
		step.Duration += c.Path[n].Duration
		c.Path = c.Path[:n]
	}
	c.Path = append(c.Path, step)
}

// cover adds the steps of a time that was spent waiting for some parts. What none of them explains goes to rest.
// It returns how much they do explain.
func (c *composition) cover(parts []*part, from, to time.Duration, rest Step) (covered time.Duration) {
	for to > from {
		p := lastToEnd(parts, from, to)
		if p == nil {
			break
		}
		end := min(to, p.end())
		c.addStep(rest, end, to)
		to = max(from, p.begin)
		c.follow(p, to, end)
		covered += end - to
	}
	c.addStep(rest, from, to)
	return covered
}

// lastToEnd returns the part that ended last between two instants, or nil.
func lastToEnd(parts []*part, from, to time.Duration) (last *part) {
	for _, p := range parts {
		if p.Elapsed > 0 && from < p.end() && p.end() <= to && (last == nil || p.end() > last.end()) {
			last = p
		}
	}
	return last
}

// follow adds the steps of a part's own path between two instants.
func (c *composition) follow(p *part, from, to time.Duration) {
	p.onPath = true
	end := p.end()
	for _, step := range slices.Backward(p.Path) {
		begin := end - step.Duration
		if begin < to && end > from {
			c.followStep(p, step, begin, max(from, begin), min(to, end))
		}
		end = begin
	}
	c.addStep(Step{Name: Name{Name: Unrecorded}}, from, min(to, end)) // of a file whose path falls short
}

// followStep adds the piece of a step between two instants, and leads its waits into the part's children.
func (c *composition) followStep(p *part, step Step, begin, from, to time.Duration) {
	piece := Step{Name: step.Name, Detail: step.Detail}
	for i := len(p.Awaits) - 1; i >= 0 && len(p.children) > 0; i-- {
		w := &p.Awaits[i]
		start := max(from, p.begin+w.Start)
		end := min(to, p.begin+w.End)
		if start >= end || w.Name != step.Name || w.Detail != step.Detail {
			continue
		}
		c.addStep(piece, end, to)
		if p.led == nil {
			p.led = map[Name]time.Duration{}
		}
		p.led[step.Name] += c.await(p.children, start, end, piece)
		to = start
	}
	if step.Start != nil && from == begin {
		piece.Start = new(p.begin + *step.Start)
	}
	c.addStep(piece, from, to)
}

// await is cover for one wait. If no child ended in that, it was for the output of one that ran on.
func (c *composition) await(children []*part, from, to time.Duration, rest Step) time.Duration {
	running := slices.IndexFunc(children, func(p *part) bool { return p.begin < to && to < p.end() })
	if running < 0 || lastToEnd(children, from, to) != nil {
		return c.cover(children, from, to, rest)
	}
	begin := max(from, children[running].begin)
	c.follow(children[running], begin, to)
	c.addStep(rest, from, begin)
	return to - begin
}

// gain returns how much sooner the last of some siblings would end, if each were shorter by what shorten returns for it.
func gain(siblings []*part, shorten func(*part) time.Duration) time.Duration {
	type ending struct{ was, would time.Duration }
	var (
		open   []ending // by when they were
		closed ending   // the latest of each kind, of those that have passed
	)
	pass := func(until time.Duration) {
		for ; len(open) > 0 && open[0].was <= until; open = open[1:] {
			closed = ending{open[0].was, max(closed.would, open[0].would)}
		}
	}
	var last time.Duration
	for _, p := range siblings {
		pass(p.begin)
		earlier := closed.was - closed.would
		e := ending{p.end(), p.end() - earlier - shorten(p)}
		at, _ := slices.BinarySearchFunc(open, e.was, func(e ending, was time.Duration) int { return cmp.Compare(e.was, was) })
		open = slices.Insert(open, at, e)
		last = max(last, e.was)
	}
	pass(last)
	return closed.was - closed.would
}
