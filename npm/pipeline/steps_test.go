package pipeline

import "testing"

// These tests bound the loops that allocate nothing, and so would turn quadratic
// without TestAllocationIsLinear noticing.

func TestWaitsForStopsWithTheSmallerSide(t *testing.T) {
	// The path from start never ends, and neither does the tree of endless.
	start, endless := new(component), new(component)
	start.awaited, endless.waiters = start, []*component{endless}
	if start.waitsFor(&component{waiters: []*component{{}, {}}}) || (&component{awaited: new(component)}).waitsFor(endless) {
		t.Error("found a path where there is none")
	}
}

func TestFramesAreFewJumpsApart(t *testing.T) {
	frames := []*frame{newFrame(nil)}
	for len(frames) < 1<<10 {
		frames = append(frames, newFrame(frames[len(frames)-1]))
	}
	for i, f := range frames {
		jumps := 0
		for at := f; at.depth > 0; at = at.jump {
			jumps++
		}
		if jumps > 10 {
			t.Fatalf("frame %d is %d jumps from the outermost", i, jumps)
		}
		branch := newFrame(f)
		for j, g := range frames {
			if g.encloses(branch) != (j <= i) || branch.encloses(g) {
				t.Fatalf("wrong about frame %d and a branch from frame %d", j, i)
			}
		}
	}
}

func TestWaitListFindsCyclesThroughOthers(t *testing.T) {
	a, b, c := newFrame(nil), newFrame(nil), newFrame(nil)
	inA, alsoInA, inB := newFrame(a), newFrame(a), newFrame(b)
	var l waitList
	if !l.add(wait{inA, b}) || !l.add(wait{inB, c}) || !l.add(wait{alsoInA, inA}) || !l.add(wait{newFrame(c), newFrame(a)}) {
		t.Error("refused a wait that closes no cycle")
	}
	if l.add(wait{c, a}) {
		t.Error("c may wait for a, which needs it through b")
	}
	l.remove(wait{inB, c})
	if !l.add(wait{c, a}) {
		t.Error("a wait that has ended still counts")
	}
}

func TestContextChainHasOneUnitOfEachType(t *testing.T) {
	c := &Context{unit: &unitCache{key: "module"}}
	for i := range 100 {
		c = c.enter(&unitCache{key: i}).enter(&unitCache{key: float64(i)})
	}
	length := 0
	for s := c.outer; s != nil; s = s.outer {
		length++
	}
	if length != 3 {
		t.Errorf("%d enclosing units are listed, want 3", length)
	}
}
