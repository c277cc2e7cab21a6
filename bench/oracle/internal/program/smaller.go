package program

import (
	"iter"
	"slices"
)

// Smaller yields the programs that lack one thing that p has, those that lack an outer part first.
func (p *Program) Smaller() iter.Seq[*Program] {
	return func(yield func(*Program) bool) {
		for _, steps := range smaller(p.Steps) {
			if len(steps) > 0 && !yield(&Program{Seed: p.Seed, Way: p.Way, Steps: steps}) {
				return
			}
		}
	}
}

// smaller changes nothing that it is given, so the results share what they have in common.
func smaller(steps []Step) (results [][]Step) {
	replace := func(i int, with ...Step) {
		results = append(results, slices.Concat(steps[:i], with, steps[i+1:]))
	}
	for i, s := range steps {
		replace(i)
		if s.Join != nil {
			for _, branch := range s.Join.Branches {
				replace(i, branch...)
			}
		}
	}
	for i, s := range steps {
		if s.Join == nil {
			continue
		}
		for _, j := range s.Join.smaller() {
			changed := s
			changed.Join = j
			replace(i, changed)
		}
		if s.Pass != "" && s.Join.Way != Timer {
			replace(i, Step{Join: s.Join})
		}
	}
	return results
}

func (j *Join) smaller() (results []*Join) {
	another := func() *Join {
		c := *j
		c.Branches = slices.Clone(j.Branches)
		results = append(results, &c)
		return &c
	}
	for i := range j.Branches {
		if len(j.Branches) > 2 {
			c := another()
			c.Branches = slices.Delete(c.Branches, i, i+1)
		}
	}
	if j.Rounds > 1 {
		another().Rounds--
	}
	for i, list := range j.lists() {
		for _, steps := range smaller(*list) {
			if len(steps) > 0 || list == &j.Meanwhile {
				*another().lists()[i] = steps
			}
		}
	}
	return results
}
