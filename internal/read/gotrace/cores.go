package gotrace

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/render/phrase"
)

// A setting is a value that GOMAXPROCS had, from the end of a task on.
type setting struct {
	procs int
	since time.Duration
	after replay.TaskID
}

// setProcs takes the value of GOMAXPROCS, which the trace repeats in every generation. The setter may be nil.
func (b *builder) setProcs(procs int, setter *goroutine) {
	if procs == b.procs {
		return
	}
	if setter != nil {
		b.split(setter)
	}
	s := setting{procs, b.now, b.latest}
	if len(b.settings) == 0 {
		s = setting{procs, 0, replay.None}
	}
	b.procs = procs
	b.settings = append(b.settings, s)
}

// coresFor returns how many goroutines really work at once under some GOMAXPROCS.
func (b *builder) coresFor(procs int) int {
	if b.cpus > 0 {
		return min(procs, b.cpus)
	}
	return procs
}

// settleCores gives the graph its cores, for a run that ended at some time, and notes what a reader could misread.
func (b *builder) settleCores(end time.Duration) {
	lasted := map[int]time.Duration{}
	for i, s := range b.settings {
		until := end
		if i+1 < len(b.settings) {
			until = min(end, b.settings[i+1].since)
		}
		if s.since < until {
			lasted[s.procs] += until - s.since
			b.graph.Resize(s.after, b.coresFor(s.procs))
		}
	}
	values := slices.Sorted(maps.Keys(lasted))
	usual := b.procs
	for _, procs := range values {
		if lasted[procs] > lasted[usual] {
			usual = procs
		}
	}
	b.graph.Cores = b.coresFor(usual)
	if len(values) > 1 {
		b.notes = append(b.notes, fmt.Sprintf("GOMAXPROCS changed during the run, between %d and %d, and was %d for the longest. "+
			"The savings allow for that.", values[0], values[len(values)-1], usual))
	}
	if usual > b.graph.Cores {
		b.notes = append(b.notes, fmt.Sprintf("GOMAXPROCS was %d on %s. Running times include waiting for those, "+
			"and the forecasts allow for it.", usual, phrase.Plural(b.graph.Cores, "core")))
	}
}
