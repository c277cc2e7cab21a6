package schedule

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// sum adds up the rows, functions, waits and notes of the parts.
func (c *composition) sum() {
	rows := map[Name]int{}
	functions := map[string]int{}
	waits := map[Wait]int{}
	c.Waits = []Wait{}
	for _, p := range c.all {
		c.Running += p.Running
		c.Others += p.Others
		for _, r := range p.Rows {
			sum := entry(&c.Rows, rows, r.Name, Row{Name: r.Name, Goroutine: true})
			sum.Goroutine = sum.Goroutine && r.Goroutine
			sum.Running += r.Running
			sum.Queued += r.Queued
			sum.Blocked += r.Blocked
		}
		for _, f := range p.Functions {
			sum := entry(&c.Functions, functions, f.Name, Function{Name: f.Name, Source: f.Source, Caller: f.Caller})
			sum.Time += f.Time
			sum.Self += f.Self
		}
		for _, w := range p.Waits {
			key := Wait{Name: w.Name, Reason: w.Reason, Behind: w.Behind, BehindGroup: w.BehindGroup}
			sum := entry(&c.Waits, waits, key, key)
			sum.At = cmp.Or(sum.At, w.At)
			sum.Blocked += w.Blocked
			if w.Reason == IO { // the path tells what its children were doing
				w.Cost = max(0, w.Cost-p.led[w.Name])
			}
			if p.onPath {
				sum.Cost = min(c.Elapsed, sum.Cost+w.Cost)
			}
		}
		for _, note := range p.Notes {
			c.note(note)
		}
	}
	slices.SortStableFunc(c.Waits, func(a, b Wait) int { return cmp.Compare(b.Blocked, a.Blocked) })
	c.sumPath(rows)

	longest := slices.MaxFunc(c.all, func(a, b *part) int { return cmp.Compare(a.Elapsed, b.Elapsed) })
	c.Cores = longest.Cores
	if len(c.all) == 1 {
		c.Process = longest.Process
		c.ID = longest.ID
	}
}

// entry returns the element of a list that has a key, and adds it if there is none. It is valid until the next call.
func entry[K comparable, V any](list *[]V, index map[K]int, key K, empty V) *V {
	at, ok := index[key]
	if !ok {
		at = len(*list)
		index[key] = at
		*list = append(*list, empty)
	}
	return &(*list)[at]
}

func (c *composition) note(sentence string) {
	const most = 10 // each of a thousand processes may have one of its own
	if len(c.Notes) < most && !slices.Contains(c.Notes, sentence) {
		c.Notes = append(c.Notes, sentence)
	}
}

// sumPath gives each row its part of the path.
func (c *composition) sumPath(rows map[Name]int) {
	if len(c.all) == 1 { // whose own sums have the steps that were too brief to list
		for _, r := range c.all[0].Rows {
			sum := &c.Rows[rows[r.Name]]
			sum.OnPath = r.OnPath
			sum.Detail = r.Detail
			sum.DetailOnPath = r.DetailOnPath
		}
		return
	}
	details := map[Step]time.Duration{}
	for _, step := range c.Path {
		at, ok := rows[step.Name]
		if !ok {
			continue
		}
		r := &c.Rows[at]
		r.OnPath += step.Duration
		key := Step{Name: step.Name, Detail: step.Detail}
		details[key] += step.Duration
		if step.Detail != "" && details[key] > r.DetailOnPath {
			r.Detail = step.Detail
			r.DetailOnPath = details[key]
		}
	}
}

func (c *composition) rank() {
	slices.SortStableFunc(c.Rows, func(a, b Row) int {
		x, _ := a.Rank()
		y, _ := b.Rank()
		return cmp.Or(cmp.Compare(y, x), cmp.Compare(b.OnPath, a.OnPath), cmp.Compare(b.Running, a.Running))
	})
	SortFunctions(c.Functions)
}

// sumUsage moves the parts' slices to their places in the command, and finds its idle stretches. It follows rank.
func (c *composition) sumUsage() {
	const mostSlices = 500
	index := map[Name]int{}
	for i, r := range c.Rows {
		index[r.Name] = i
	}
	width := c.Elapsed/mostSlices + 1
	busy := make([]map[int]float64, (c.Elapsed+width-1)/width)
	c.Slices = make([]Slice, len(busy))
	for i := range busy {
		busy[i] = map[int]float64{}
	}
	for _, p := range c.all {
		for i, slice := range p.Slices {
			from := p.begin + scale(p.Elapsed, time.Duration(i), time.Duration(len(p.Slices)))
			to := p.begin + scale(p.Elapsed, time.Duration(i+1), time.Duration(len(p.Slices)))
			for at := from / width; at*width < to; at++ {
				share := float64(min(to, (at+1)*width)-max(from, at*width)) / float64(width)
				c.Slices[at].Heap = max(c.Slices[at].Heap, slice.Heap)
				for _, pair := range slice.Busy {
					row := -1
					if pair[0] >= 0 {
						row = index[p.Rows[pair[0]].Name]
					}
					busy[at][row] += share * float64(pair[1])
				}
			}
		}
	}
	for at, rows := range busy {
		for row, hundredths := range rows {
			if rounded := int(math.Round(hundredths)); rounded > 0 {
				c.Slices[at].Busy = append(c.Slices[at].Busy, [2]int{row, rounded})
			}
		}
		// As unsigned numbers, the rest comes last.
		slices.SortFunc(c.Slices[at].Busy, func(a, b [2]int) int { return cmp.Compare(uint(a[0]), uint(b[0])) })
	}
	c.FindIdle()
}
