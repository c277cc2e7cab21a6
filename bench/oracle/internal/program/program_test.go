package program

import (
	"reflect"
	"slices"
	"testing"
)

func nesting(steps []Step) (deepest int) {
	for _, s := range steps {
		if s.Join != nil {
			deepest = max(deepest, 1+nesting(slices.Concat(s.Join.Branches...)))
		}
	}
	return deepest
}

func TestSeedsCoverEveryWay(t *testing.T) {
	deepest := map[Way]int{}
	computing := 0
	for seed := range uint64(500) {
		p := Generate(seed)
		if !reflect.DeepEqual(p, Generate(seed)) {
			t.Fatalf("seed %d gives two programs", seed)
		}
		deepest[p.Way] = max(deepest[p.Way], nesting(p.Steps))
		if p.Computes() {
			computing++
		}
	}
	for _, way := range turns {
		if deepest[way] != depth {
			t.Errorf("joins by %s are nested %d deep", way, deepest[way])
		}
	}
	if computing < 100 || computing > 175 {
		t.Errorf("%d of 500 programs compute", computing)
	}
}

func TestShrinkingEnds(t *testing.T) {
	size := func(p *Program) (n int) {
		for s := range p.All() {
			n += 1 + min(1, len(s.Pass))
			if s.Join != nil {
				n += s.Join.Rounds
			}
		}
		return n
	}
	for seed := range uint64(len(turns)) {
		p := Generate(seed)
		candidates := slices.Collect(p.Smaller())
		if len(candidates) == 0 || slices.ContainsFunc(candidates, func(c *Program) bool { return size(c) >= size(p) }) {
			t.Errorf("not all of %d programs are smaller than:\n%v", len(candidates), p)
		}
		if !reflect.DeepEqual(p, Generate(seed)) {
			t.Errorf("shrinking changed the program of seed %d", seed)
		}
	}
}
