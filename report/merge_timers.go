package report

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/logscale"
)

// A timerIndex numbers the timers of the snapshots that are being merged. Rows, distributions, inputs
// and functions share it, so that a million timers fill one map, and their names are sorted once.
type timerIndex struct {
	numbers map[snapshot.Key]int32
	keys    []snapshot.Key
	// ranks has the place of each in the merged snapshot, once they have been sorted.
	ranks []int32
}

// A part is an item of one of the snapshots that are being merged.
type part[T any] struct {
	timer int32
	from  int32 // the index of its snapshot
	item  *T
}

// partsOf returns the items of one list of each snapshot, and numbers their timers.
func partsOf[T any](index *timerIndex, in []*Snapshot, list func(*Snapshot) []T, key func(*T) snapshot.Key) []part[T] {
	total := 0
	for _, s := range in {
		total += len(list(s))
	}
	parts := make([]part[T], 0, total)
	for from, s := range in {
		items := list(s)
		for i := range items {
			parts = append(parts, part[T]{index.number(key(&items[i])), int32(from), &items[i]})
		}
	}
	return parts
}

func (index *timerIndex) number(k snapshot.Key) int32 {
	n, ok := index.numbers[k]
	if !ok {
		n = int32(len(index.keys))
		index.numbers[k] = n
		index.keys = append(index.keys, k)
	}
	return n
}

// sort ranks the timers. The groups that are not declared come last.
func (index *timerIndex) sort(groups []Group) {
	groupRanks := map[string]int{}
	for i, g := range groups {
		groupRanks[g.Name] = i - len(groups)
	}
	order := make([]int32, len(index.keys))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(i, j int32) int {
		a, b := &index.keys[i], &index.keys[j]
		if a.Group == b.Group {
			return a.Compare(*b)
		}
		return cmp.Or(cmp.Compare(groupRanks[a.Group], groupRanks[b.Group]), a.Compare(*b))
	})
	index.ranks = make([]int32, len(order))
	for rank, timer := range order {
		index.ranks[timer] = int32(rank)
	}
}

// byTimer yields each timer that has any of the parts, in order of rank. Its parts keep their order.
func byTimer[T any](index *timerIndex, parts []part[T]) iter.Seq2[snapshot.Key, []part[T]] {
	return func(yield func(snapshot.Key, []part[T]) bool) {
		// next has the place for each rank's next part, and in the end that for the next rank's first.
		next := make([]int, len(index.ranks)+1)
		for _, p := range parts {
			next[index.ranks[p.timer]+1]++
		}
		for rank := range index.ranks {
			next[rank+1] += next[rank]
		}
		sorted := make([]part[T], len(parts))
		for _, p := range parts {
			rank := index.ranks[p.timer]
			sorted[next[rank]] = p
			next[rank]++
		}
		start := 0
		for _, end := range next {
			if end > start && !yield(index.keys[sorted[start].timer], sorted[start:end]) {
				return
			}
			start = end
		}
	}
}

// mergeTimers gives s its rows, and all that describes their timers. peak is the snapshot with the highest peak.
func (s *Snapshot) mergeTimers(in []*Snapshot, peak int) {
	// Rows may be single runs, but nearly every timer has a distribution.
	expected := 0
	for _, from := range in {
		expected = max(expected, len(from.Distributions))
	}
	index := &timerIndex{numbers: make(map[snapshot.Key]int32, expected), keys: make([]snapshot.Key, 0, expected)}
	rows := partsOf(index, in, func(s *Snapshot) []Row { return s.Rows }, (*Row).key)
	distributions := partsOf(index, in, func(s *Snapshot) []Distribution { return s.Distributions }, (*Distribution).key)
	inputs := partsOf(index, in, func(s *Snapshot) []Input { return s.Inputs }, (*Input).key)
	functions := partsOf(index, in, func(s *Snapshot) []Function { return s.Functions }, (*Function).key)
	index.sort(s.Groups)

	longest := make([]time.Duration, len(index.keys))
	for _, p := range rows {
		longest[p.timer] = max(longest[p.timer], p.item.Max)
	}
	s.Rows = mergeRows(in, peak, byTimer(index, rows))
	s.Distributions = slices.Grow(s.Distributions, expected)
	var scratch logscale.Histogram
	for _, parts := range byTimer(index, distributions) {
		s.Distributions = append(s.Distributions, mergeDistribution(parts, longest[parts[0].timer], &scratch))
	}

	limit := inputLimit(in)
	if limit != snapshot.DefaultCosts {
		s.InputLimit = limit
	}
	for k, parts := range byTimer(index, inputs) {
		s.Inputs = appendInputs(s.Inputs, k, parts, limit)
	}
	for k, parts := range byTimer(index, functions) {
		s.Functions = appendFunctions(s.Functions, k, parts, limit, peak)
	}
}
