package read

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/read/gocompile"
	"github.com/passtime/passtime/internal/render/phrase"
)

// A goParser reads one of the Go compiler's two reports.
type goParser struct {
	r    *reader
	read func(line []byte) (gocompile.Run, bool, error)
	sum  gocompile.Sum
	// If builds are kept apart, built counts the compilations of each package in the latest, and
	// beyond has how many more than one it may have.
	built, beyond map[string]int
	// held waits for the end of the file, if that is needed to tell builds apart.
	hold bool
	held []gocompile.Run

	current compilation
}

func newGoPassParser(r *reader) lineParser {
	passes := new(gocompile.Passes)
	return &goParser{r: r, read: passes.Line, sum: gocompile.Sum{Group: gocompile.PassGroup, Needs: r.opts.Needs, Resolve: passes.Resolve}}
}

// -bench gives a package one name, though go test may compile it for each test that needs it.
func newGoPhaseParser(r *reader) lineParser {
	asItIs := func(detail string) string { return detail }
	sum := gocompile.Sum{Group: gocompile.PhaseGroup, Needs: r.opts.Needs, Resolve: asItIs}
	return &goParser{r: r, read: new(gocompile.Phases).Line, sum: sum, hold: r.opts.Split}
}

func (p *goParser) line(text []byte, _ int64) error {
	run, ok, err := p.read(text)
	if !ok {
		return err
	}
	if run.Package != "" {
		p.endCompilation()
		p.current.pkg = run.Package
	}
	p.current.add(run.Time)
	if !p.hold {
		return p.add(run)
	}
	run.Name = bytes.Clone(run.Name)
	run.Detail = bytes.Clone(run.Detail)
	p.held = append(p.held, run)
	return nil
}

func (p *goParser) add(run gocompile.Run) error {
	// Every command is called main, so one build may have any number.
	if p.r.opts.Split && run.Package != "" && run.Package != "main" {
		if p.built[run.Package] > p.beyond[run.Package] {
			p.endBuild()
		}
		if p.built == nil {
			p.built = map[string]int{}
		}
		p.built[run.Package]++
	}
	return p.sum.Add(run)
}

func (p *goParser) end(int64) {
	p.endCompilation()
	compiled := map[string]int{}
	for _, run := range p.held {
		if run.Package != "" {
			compiled[run.Package]++
		}
	}
	if len(compiled) > 0 {
		builds := slices.Min(slices.Collect(maps.Values(compiled)))
		p.beyond = map[string]int{}
		for pkg, n := range compiled {
			p.beyond[pkg] = n/builds - 1
		}
	}
	for _, run := range p.held {
		p.r.fail(p.add(run))
	}
	p.endBuild()
}

func (p *goParser) endBuild() {
	if s := p.sum.Take(); s != nil {
		p.r.nextProcess()
		p.r.addSummary(s, nil)
	}
	p.built = nil
}

// A compilation stands for all the times of one package.
type compilation struct {
	pkg   string
	runs  int
	times uint64 // a hash
}

var timesSeed = maphash.MakeSeed()

func (c *compilation) add(d time.Duration) {
	if d%time.Microsecond != 0 { // a coarse clock may well give the same times again
		c.runs++
		c.times = maphash.Comparable(timesSeed, [2]uint64{c.times, uint64(d)})
	}
}

func (p *goParser) endCompilation() {
	const telling = 3
	if p.current.runs >= telling && p.current.pkg != "" {
		p.r.result.compiled = append(p.r.result.compiled, p.current)
	}
	p.current = compilation{}
}

// Replays finds the timings that the go command printed again from its cache, since no two real
// compilations take the same nanoseconds. It has the file in which each was first seen.
type Replays map[compilation]string

// check adds a warning to a result that repeats itself or another file.
func (seen Replays) check(r *Result) {
	var repeated []compilation
	own := map[compilation]bool{}
	for _, c := range r.compiled {
		if seen[c] == "" {
			seen[c] = r.File.Name()
		}
		if own[c] || seen[c] != r.File.Name() {
			repeated = append(repeated, c)
		}
		own[c] = true
	}
	if len(repeated) > 0 {
		r.Warnings = append(r.Warnings,
			fmt.Sprintf("the timings of %s, such as %s, are exactly those earlier in %s: "+
				"the go command replayed them from its cache. Build with -a",
				phrase.Plural(len(repeated), "package"), repeated[0].pkg, seen[repeated[0]]))
	}
}
