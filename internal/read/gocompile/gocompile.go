// Package gocompile reads the Go compiler's own timings: the line for each pass
// and function from -d=ssa/all/time or mem, and the phases of each package from -bench.
//
// The lines may be inside the events of go build -json or go test -json. A generic function goes to the package that declares it,
// whichever package compiled it. There is a warning if the same timings are read twice, as the go command prints them again from its
// cache. The SSA passes are part of the phase be:compilefuncs. The flag -bench appends to its file, and calls every command main.
package gocompile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// The passes are a part of the phase be:compilefuncs, so each has a group.
var (
	PassGroup  = report.Group{Name: snapshot.PassGroup, Title: snapshot.GroupTitle(snapshot.PassGroup)}
	PhaseGroup = report.Group{Name: "phase", Title: "Go compiler phases"}
)

// A Run is one pass on one function, or one phase on one package. Its slices are
// valid until the next line.
type Run struct {
	Name, Detail []byte
	Time         time.Duration
	Allocated    int64
	// Again says that it only adds Allocated to a run that an earlier line gave.
	Again bool
	// Package is set on the first run that is read of each compilation.
	Package string
}

// headerRE matches what the go command prints before a package's output.
var headerRE = regexp.MustCompile(`(?:^|[\s>])# ((\S+)(?: \[\S+\])?)\s*$`)

// Passes reads the lines of -d=ssa/all/time. The zero value is ready.
type Passes struct {
	pkg, header string
	detail      []byte
	timed       []byte // the pass of the last line that had only a time
	homes
}

// Line returns the run on a line, if there is one:
//
//	a.go:3:6: <TAB>regalloc<TAB>TIME(ns)<TAB>9000<TAB>(*T).M
//	a.go:3:6: <TAB>regalloc<TAB>TIME(ns):BYTES:ALLOCS<TAB>9000<TAB>8000<TAB>25<TAB>(*T).M
//
// Its detail is to be passed through [Passes.Resolve] once all lines have been read.
func (p *Passes) Line(line []byte) (r Run, ok bool, err error) {
	before, after, found := bytes.Cut(line, []byte("TIME(ns)"))
	if !found {
		if bytes.Contains(line, []byte("# ")) {
			if m := headerRE.FindSubmatch(line); m != nil && m[2][0] != '[' {
				p.header = string(m[1])
				p.pkg = string(m[2])
				p.timed = p.timed[:0]
			}
		}
		return r, false, nil
	}
	after, withMemory := bytes.CutPrefix(after, []byte(":BYTES:ALLOCS"))
	// A terminal or a web page turns the tabs into spaces.
	position, name := cutLastField(before)
	if len(position) == 0 || !isBlank(before[len(before)-1]) || len(after) > 0 && !isBlank(after[0]) {
		return r, false, nil
	}
	number, function := cutField(after)
	r.Time, err = nanoseconds(number)
	if withMemory && err == nil {
		number, function = cutField(function)
		_, function = cutField(function)
		r.Allocated, err = byteCount(number)
	}
	if len(function) == 0 {
		err = errors.New("a line of the Go compiler's times is cut short")
	}
	if err != nil {
		if !bytes.HasSuffix(position, []byte(":")) {
			err = nil // it only mentions them
		}
		return r, false, err
	}
	// With both flags a run has two lines, and the one with only its time comes first.
	if withMemory {
		r.Again = bytes.Equal(name, p.timed)
	} else {
		p.timed = append(p.timed[:0], name...)
	}
	p.detail = p.qualify(p.detail[:0], p.pkg, position, function)
	r.Name = name
	r.Detail = p.detail
	r.Package = p.header
	p.header = ""
	return r, true, nil
}

var phaseRE = regexp.MustCompile(`BenchmarkCompile:([^\s:]*):(\S+)\s+1\s+(\S+) ns/op\s+\S+ %`)

// Phases reads the lines of -bench. The zero value is ready.
type Phases struct{ pkg string }

// Line returns the run on a line, if there is one:
//
//	BenchmarkCompile:net/http:fe:parse    1    2000000 ns/op    20.00 %
func (p *Phases) Line(line []byte) (r Run, ok bool, err error) {
	if !bytes.Contains(line, []byte("BenchmarkCompile:")) {
		return r, false, nil
	}
	m := phaseRE.FindSubmatch(line)
	switch {
	case m == nil && p.pkg != "":
		return r, false, errors.New("a line of the Go compiler's phases is cut short or damaged")
	case m == nil || bytes.HasSuffix(m[2], []byte("subtotal")):
		return r, false, nil
	case string(m[2]) == "total":
		p.pkg = ""
		return r, false, nil
	}
	r.Name = m[2]
	r.Detail = m[1]
	if p.pkg != string(r.Detail) {
		p.pkg = string(r.Detail)
		r.Package = p.pkg
	}
	r.Time, err = nanoseconds(m[3])
	return r, err == nil, err
}

func nanoseconds(number []byte) (time.Duration, error) {
	n, err := strconv.ParseUint(string(number), 10, 63)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a whole number of nanoseconds within 292 years", number)
	}
	return time.Duration(n), nil
}

func byteCount(number []byte) (int64, error) {
	n, err := strconv.ParseUint(string(number), 10, 42)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a whole number of bytes within 4 TiB", number)
	}
	return int64(n), nil
}

const blanks = " \t"

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func cutField(s []byte) (field, rest []byte) {
	s = bytes.Trim(s, blanks)
	field, rest, ok := bytes.Cut(s, []byte("\t"))
	if !ok {
		field, rest, _ = bytes.Cut(s, []byte(" "))
	}
	return field, bytes.TrimLeft(rest, blanks)
}

func cutLastField(s []byte) (rest, field []byte) {
	s = bytes.TrimRight(s, blanks)
	at := bytes.LastIndexAny(s, blanks) + 1
	return bytes.TrimRight(s[:at], blanks), s[at:]
}
