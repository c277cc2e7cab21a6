// Package labels gives a goroutine the profiler labels of its innermost span, beside the program's own.
//
// A set of labels also carries the span's place, of a type P that is the recorder's. The runtime does the
// inheriting: a goroutine starts with its creator's set, and so learns where it was started. A CPU sample
// carries the set too.
package labels

import (
	"sync/atomic"

	"github.com/passtime/passtime/internal/record/goroutine"
)

// The keys of the labels.
const (
	PassKey  = "pass"
	InputKey = "input"
	// PlaceKey is there only while samples are taken in a build that cannot read a set's tag.
	PlaceKey = "passtime"
)

// A Set is the labels of a span.
type Set[P comparable] = goroutine.Tagged[Tag[P]]

// A Tag is what a set says besides its labels.
type Tag[P comparable] struct {
	Place P
	Input string
	// Described says that the input is the span's own detail.
	Described bool
	Life      *Life // that of the span's first set

	program *goroutine.Labels // the program's own, which the set has as well
	own     Life
}

// TagOf returns the tag of a set, or nil if it is not a span's.
func TagOf[P comparable](l *goroutine.Labels) *Tag[P] {
	if set := goroutine.TagOf[Tag[P]](l); set != nil {
		return &set.Tag
	}
	return nil
}

// programOf returns the part of a set that the program gave it.
func programOf[P comparable](l *goroutine.Labels) *goroutine.Labels {
	if tag := TagOf[P](l); tag != nil {
		return tag.program
	}
	return l
}

// A Span is a span as this package needs to know it.
type Span[P comparable] struct {
	Place     P
	Input     []byte
	Described bool
	// Names returns the values of PassKey and PlaceKey, for a set that has to be made.
	Names func(P) (pass, place string)
	// Kept has the last sets that were made for the place.
	Kept *Kept[P]
}

// Kept saves making a set again. The zero value is empty.
type Kept[P comparable] struct{ plain, described *Set[P] }

// A Goroutine is the state of one goroutine's labels. Unless a method says otherwise, only that goroutine calls it.
type Goroutine[P comparable] struct {
	// Replaced is set when the program is seen to have replaced a span's labels with its own.
	Replaced *atomic.Bool

	outside   *goroutine.Labels // as they were before the outermost span
	lastInput string
}

// Current returns the labels of a goroutine that has no span, as they would be had it ended its spans itself.
func Current[P comparable](id int64) *goroutine.Labels {
	current := goroutine.CurrentLabels()
	if tag := TagOf[P](current); tag != nil {
		if stale := tag.Life.stale.Load(); stale != nil && stale.owner == id {
			return stale.outside
		}
	}
	return current
}

// Start applies the labels of a span that has started, at an instant that is nil unless its life is to be dated.
// around is the set of the span around it, or nil.
func (g *Goroutine[P]) Start(id int64, span *Span[P], around *Set[P], at *Instant) *Set[P] {
	var program *goroutine.Labels
	if around == nil {
		g.outside = Current[P](id)
		program = programOf[P](g.outside)
	} else {
		program = g.programIn(around)
	}
	kept := span.kept()
	if set := *kept; set == nil || !span.suits(&set.Tag, program) || !set.Tag.Life.admits(at) {
		*kept = g.newSet(span, program, nil)
		(*kept).Tag.own.begin(at)
	}
	set := *kept
	if at != nil {
		set.Tag.Life.enter()
	}
	goroutine.SetLabels(&set.Labels)
	return set
}

// Renew applies labels that are up to date, for a span that has had old. current is the set that was applied last.
func (g *Goroutine[P]) Renew(span *Span[P], old, current *Set[P]) *Set[P] {
	program := g.programIn(current)
	life := old.Tag.Life
	kept := span.kept()
	if set := *kept; set == nil || !span.suits(&set.Tag, program) || set.Tag.Life != life {
		*kept = g.newSet(span, program, life)
	}
	set := *kept
	goroutine.SetLabels(&set.Labels)
	if life.dated && life.open == 1 && span.Described {
		life.input.Store(&set.Tag.Input)
	}
	return set
}

// Restore applies the labels from before a span, which are around's unless that is nil. If the program has
// set labels of its own meanwhile, they stay. It reports false if that takes a call of Renew.
func (g *Goroutine[P]) Restore(ended, around *Set[P]) bool {
	switch program := g.programIn(ended); {
	case around == nil && program == programOf[P](g.outside):
		goroutine.SetLabels(g.outside)
	case around == nil:
		goroutine.SetLabels(moved[P](g.outside, program))
	case around.Tag.program == program:
		goroutine.SetLabels(&around.Labels)
	default:
		return false
	}
	return true
}

// Abandon is Restore for another goroutine than the owner, which it cannot give any labels.
// It leaves word in the set of what those should have been.
func (g *Goroutine[P]) Abandon(owner int64, ended, around *Set[P]) {
	stale := &staleLabels{owner: owner, around: g.outside, outside: g.outside}
	if around != nil {
		stale.around = &around.Labels
	}
	ended.Tag.Life.stale.CompareAndSwap(nil, stale)
}

// programIn returns the program's part of the goroutine's labels, which should be set.
func (g *Goroutine[P]) programIn(set *Set[P]) *goroutine.Labels {
	if goroutine.HasLabels(&set.Labels) {
		return set.Tag.program
	}
	current := goroutine.CurrentLabels()
	if TagOf[P](current) == nil && goroutine.ReadsLabels() && !g.Replaced.Load() {
		g.Replaced.Store(true)
	}
	return programOf[P](current)
}

func (span *Span[P]) kept() **Set[P] {
	if span.Described {
		return &span.Kept.described
	}
	return &span.Kept.plain
}

// suits reports whether a set that was kept says what a new one would.
func (span *Span[P]) suits(tag *Tag[P], program *goroutine.Labels) bool {
	return tag.program == program && tag.Place == span.Place && tag.Input == string(span.Input)
}

// newSet makes a set with a life of its own, unless it is given one.
func (g *Goroutine[P]) newSet(span *Span[P], program *goroutine.Labels, life *Life) *Set[P] {
	var input string
	if len(span.Input) > 0 {
		if string(span.Input) != g.lastInput { // pass after pass works on the same one
			g.lastInput = string(span.Input)
		}
		input = g.lastInput
	}
	pass, place := span.Names(span.Place)
	set := goroutine.NewLabels[Tag[P]](program,
		goroutine.Label{Key: InputKey, Value: input},
		goroutine.Label{Key: PassKey, Value: pass},
		goroutine.Label{Key: PlaceKey, Value: place})
	set.Tag = Tag[P]{Place: span.Place, Input: input, Described: span.Described, Life: life, program: program}
	if life == nil {
		set.Tag.Life = &set.Tag.own
	}
	return set
}

// moved returns the program's labels, with whatever l has from a span.
func moved[P comparable](l, program *goroutine.Labels) *goroutine.Labels {
	old := TagOf[P](l)
	if old == nil {
		return program
	}
	set := goroutine.NewLabels[Tag[P]](program,
		goroutine.Label{Key: InputKey, Value: old.Input},
		goroutine.Label{Key: PassKey, Value: l.Value(PassKey)})
	set.Tag = Tag[P]{Place: old.Place, Input: old.Input, Described: old.Described, Life: old.Life, program: program}
	return &set.Labels
}
