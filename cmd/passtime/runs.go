package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/report"
)

// The values of diff's -runs.
const (
	autoRuns = "auto"
	oneRun   = "one"
	eachRun  = "each"
)

// A side is OLD or NEW.
type side struct {
	path    string
	entries []entry
	files   int
	// repeated says that each entry is a run, and not a part of one.
	repeated bool
	broken   bool
	faults   []string
}

// An entry is a file or folder directly inside a side, or one of the reports in
// a side that is a file.
type entry struct {
	name string
	// sum is nil once it has been folded into the first.
	sum *analyze.Summary
	// count is the number of spans, before any filter.
	count int64
}

func (c console) loadSide(path, mode string, opts read.Options, except fs.FileInfo) *side {
	s := &side{path: path}
	info, err := os.Stat(path)
	folder := path != read.Stdin && err == nil && info.IsDir()
	var (
		sum     *analyze.Sum
		name    string
		missing int64
	)
	closeEntry := func() {
		if sum == nil {
			return
		}
		total := sum.Summary()
		if err := total.Check(); err != nil {
			c.logf("%s: %v", path, err)
			s.broken = true
		}
		for _, n := range total.MissingRuns() {
			missing += n
		}
		e := entry{name: name, sum: total}
		for _, r := range total.Snapshot.Rows {
			e.count += r.Count
		}
		s.entries = append(s.entries, e)
		if mode == autoRuns && len(s.entries)%foldEvery == 0 && !lookRepeated(s.entries) {
			s.fold()
		}
	}
	inputs := read.List([]string{path}, except)
	for i := 0; folder && mode != oneRun && i < len(inputs); i++ {
		inside, _ := filepath.Rel(path, inputs[i].Path) // List found it there
		if top, _, deeper := strings.Cut(inside, string(filepath.Separator)); deeper {
			inputs[i].Run = top
		}
	}
	opts.Split = mode == eachRun && !folder
	files := c.load(inputs, opts, func(f read.File, part *analyze.Summary) {
		top := cmp.Or(f.Run, filepath.Base(f.Path))
		if mode == oneRun {
			top = ""
		}
		// A file with no rows of its own adds to those of its process.
		if len(part.Snapshot.Rows) == 0 && s.addSchedule(part.Schedule) {
			return
		}
		isNext := !folder && f.PartOf == "" || folder && top != name
		onlySchedule := len(part.Snapshot.Rows) == 0 && part.Schedule != nil && f.Run == ""
		if sum == nil || isNext && !onlySchedule {
			closeEntry()
			sum = new(analyze.Sum)
			name = top
		}
		sum.Add(part)
	})
	closeEntry()
	if missing > 0 {
		c.logf("%s: warning: %d run(s) were too short or too many for the traces to keep, and their time went to the spans around them",
			path, missing)
	}
	s.faults = files.faults
	s.files = files.read
	s.broken = s.broken || files.broken > 0
	s.repeated = len(s.entries) > 1 && (mode == eachRun || lookRepeated(s.entries))
	if len(s.entries) == 0 && !s.broken {
		c.logf("%s: no timings found in %d file(s)", path, files.skipped)
	}
	return s
}

// addSchedule gives a schedule, which may be nil, to the entry that has its process. It reports whether there is one.
func (s *side) addSchedule(own *schedule.Schedule) bool {
	if own == nil {
		return false
	}
	isOwn := func(p report.Process) bool { return p.ID == own.ID }
	for _, e := range s.entries {
		if e.sum != nil && slices.ContainsFunc(e.sum.Snapshot.Processes, isOwn) {
			e.sum.AddSchedules(own)
			return true
		}
	}
	return false
}

// foldEvery bounds how many parts of a large build keep rows of their own.
const foldEvery = 128

// fold moves all sums into the first entry, once they are known to be one run.
func (s *side) fold() {
	var all analyze.Sum
	for i := range s.entries {
		if e := &s.entries[i]; e.sum != nil {
			all.Add(e.sum)
			e.sum = nil
		}
	}
	s.entries[0].sum = all.Summary()
}

var numberRE = regexp.MustCompile(`[0-9]+`)

// lookRepeated reports whether the entries seem to be runs of one build. Names
// are not enough: the files of a build may be numbered too, by process id. So the
// names must differ only in their numbers, and no entry may have over 1.5 times the spans of another.
func lookRepeated(entries []entry) bool {
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.sum == nil || e.sum.Command == nil }) { // passtime run kept them
		return true
	}
	pattern := numberRE.ReplaceAllString(entries[0].name, "0")
	least, most := entries[0].count, entries[0].count
	for _, e := range entries {
		if numberRE.ReplaceAllString(e.name, "0") != pattern {
			return false
		}
		least, most = min(least, e.count), max(most, e.count)
	}
	// A trace drops short spans, so even identical runs differ a little.
	return most-least <= least/2
}

// runs returns the sum of each run.
func (s *side) runs() (runs []*analyze.Summary) {
	if !s.repeated && len(s.entries) > 1 {
		s.fold()
	}
	for _, e := range s.entries {
		if e.sum != nil {
			runs = append(runs, e.sum)
		}
	}
	return runs
}

// String says how the side was understood, and how to say otherwise.
func (s *side) String() string {
	switch {
	case s.repeated:
		return fmt.Sprintf("%s: %d runs (-runs=one would add them up)", s.path, len(s.entries))
	case len(s.entries) > 1:
		return fmt.Sprintf("%s: 1 run, the sum of %d files (-runs=each would make %d runs)", s.path, s.files, len(s.entries))
	}
	return s.path + ": 1 run"
}
