package analyze

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/snapshot"
)

// A DetailSum adds up what each timer spent on each detail. A build of Go's standard library has two
// million such pairs, so it keeps each text once and 24 bytes for a pair. The zero value is empty.
type DetailSum struct {
	texts   []string
	numbers map[string]int32
	timers  map[snapshot.Key]*detailList
}

type detailList struct {
	entries []detailEntry
	joined  int // how many there were when each detail last had only one
}

type detailEntry struct {
	text          int32
	count         uint32
	self, elapsed time.Duration
}

// Add adds d.
func (s *DetailSum) Add(d *timeline.Detail) {
	s.add(d.Key, detailEntry{s.number(d.Detail), uint32(min(d.Count, math.MaxUint32)), d.Self, d.Elapsed})
}

// AddRun adds a run with nothing inside it.
func (s *DetailSum) AddRun(timer snapshot.Key, detail []byte, length time.Duration) {
	n, ok := s.numbers[string(detail)] // which copies nothing
	if !ok {
		n = s.number(string(detail))
	}
	s.add(timer, detailEntry{n, 1, length, length})
}

func (s *DetailSum) number(text string) int32 {
	n, ok := s.numbers[text]
	if !ok {
		if s.numbers == nil {
			s.numbers = map[string]int32{}
			s.timers = map[snapshot.Key]*detailList{}
		}
		n = int32(len(s.texts))
		s.texts = append(s.texts, text)
		s.numbers[text] = n
	}
	return n
}

func (s *DetailSum) add(timer snapshot.Key, e detailEntry) {
	l := s.timers[timer]
	if l == nil {
		l = new(detailList)
		s.timers[timer] = l
	}
	if len(l.entries) == cap(l.entries) && len(l.entries) > 2*l.joined {
		l.join()
	}
	l.entries = append(l.entries, e)
}

func (l *detailList) join() {
	if l.joined == len(l.entries) {
		return
	}
	slices.SortFunc(l.entries, func(a, b detailEntry) int { return cmp.Compare(a.text, b.text) })
	kept := l.entries[:0]
	for _, e := range l.entries {
		if len(kept) == 0 || kept[len(kept)-1].text != e.text {
			kept = append(kept, e)
			continue
		}
		sum := &kept[len(kept)-1]
		sum.count = uint32(min(uint64(sum.count)+uint64(e.count), math.MaxUint32))
		sum.self += e.self
		sum.elapsed += e.elapsed
	}
	l.entries = kept
	l.joined = len(kept)
}

// Respell replaces each detail with what respell returns. Those that become alike are added up.
func (s *DetailSum) Respell(respell func(string) string) {
	renumbered := make([]int32, len(s.texts))
	for i := range renumbered {
		renumbered[i] = s.number(respell(s.texts[i]))
	}
	for _, l := range s.timers {
		for i := range l.entries {
			l.entries[i].text = renumbered[l.entries[i].text]
		}
		l.joined = 0
	}
}

// Fill sets the details of a summary, by timer and with the costliest of each first. It leaves
// out as many as needs allows, but none of a timer whose snapshot lists inputs of its own.
func (s *DetailSum) Fill(sum *Summary, needs snapshot.Needs) {
	whole := map[snapshot.Key]bool{}
	for i := range sum.Snapshot.Inputs {
		whole[inputTimer(&sum.Snapshot.Inputs[i])] = true
	}
	totals := s.totals(needs, waitingTimers(sum.Snapshot.Rows))
	leads := make([]bool, len(s.texts))
	for group, t := range totals {
		ranked := t.ranked(s.texts)
		for _, text := range ranked[:min(len(ranked), needs.TopDetails)] {
			leads[text] = true
		}
		sum.known.raise(knownDetails{group: len(ranked)})
	}
	sum.Details = nil
	for _, timer := range slices.SortedFunc(maps.Keys(s.timers), snapshot.Key.Compare) {
		l := s.timers[timer]
		l.join()
		slices.SortFunc(l.entries, func(a, b detailEntry) int {
			if a.elapsed != b.elapsed {
				return cmp.Compare(b.elapsed, a.elapsed)
			}
			return cmp.Or(cmp.Compare(b.self, a.self), cmp.Compare(s.texts[a.text], s.texts[b.text]))
		})
		for i, e := range l.entries {
			if i >= needs.TopDetails && needs.TopDetails > 0 && !whole[timer] && !leads[e.text] {
				continue
			}
			sum.Details = append(sum.Details, timeline.Detail{
				Key: timer, Detail: s.texts[e.text], Count: int64(e.count), Self: e.self, Elapsed: e.elapsed,
			})
		}
	}
}

// knownDetails is how many details each group had, and under "" all, before any were left out.
type knownDetails map[string]int

func (k *knownDetails) raise(to knownDetails) {
	for group, n := range to {
		if *k == nil {
			*k = knownDetails{}
		}
		(*k)[group] = max((*k)[group], n)
	}
}

// detailTotals has the times of an [OverallInput] over some timers, by the number of a detail.
type detailTotals []struct{ self, whole time.Duration }

// totals returns those of each group and, under "", of all, unless no detail is to be left out.
func (s *DetailSum) totals(needs snapshot.Needs, waiting map[snapshot.Key]bool) map[string]detailTotals {
	totals := map[string]detailTotals{}
	for timer, l := range s.timers {
		if needs.TopDetails == 0 || needs.Filter != nil && !needs.Filter.MatchString(timer.Name) {
			continue
		}
		l.join()
		waits := waiting[timer]
		for _, group := range slices.Compact([]string{"", timer.Group}) {
			if totals[group] == nil {
				totals[group] = make(detailTotals, len(s.texts))
			}
			for _, e := range l.entries {
				total := &totals[group][e.text]
				total.self += e.self
				total.whole = max(total.whole, total.self)
				if !waits {
					total.whole = max(total.whole, e.elapsed)
				}
			}
		}
	}
	return totals
}

// ranked returns the details that have any time, costliest first.
func (t detailTotals) ranked(texts []string) (numbers []int) {
	for text, total := range t {
		if total.whole > 0 {
			numbers = append(numbers, text)
		}
	}
	slices.SortFunc(numbers, func(a, b int) int {
		if t[a] != t[b] {
			return cmp.Or(cmp.Compare(t[b].whole, t[a].whole), cmp.Compare(t[b].self, t[a].self))
		}
		return cmp.Compare(texts[a], texts[b])
	})
	return numbers
}
