// Package testlog turns the events of a test binary into the stretches of time that are each test's own.
// The events come from go test -json, or from the probe that package gocmd links in.
package testlog

import (
	"strings"
	"time"
)

// The names of the time that is in no test.
const (
	// Init is from the start of the process until every package is initialized.
	Init = "init"
	// Main is the rest. Outside takes its place if that may hold more than TestMain.
	Main    = "TestMain"
	Outside = "(outside tests)"
)

// A Binary is one run of a package's tests.
type Binary struct {
	Package string
	// Cached says that the result came from the test cache. There are then no stretches.
	Cached bool
	// Parallel is the value of -parallel, or 0 if that is unknown.
	Parallel int
	// HasCPU says that the stretches have their CPU time.
	HasCPU bool
	// Runs starts with those that are no test, and has each test before its subtests.
	Runs []Run
	// Stretches is in order of start. The first and the last are those of the process.
	Stretches []Stretch
}

// A Run is one of a test or a subtest.
type Run struct {
	Name string
	// Parent is an index into Runs, or -1 unless it is a subtest.
	Parent int
	// Unfinished says that the log or the process ended first.
	Unfinished bool
}

// A Stretch is a time in which a test ran, and none of its subtests did. It holds one of the places that -parallel allows.
type Stretch struct {
	Run        int
	Start, End time.Time
	CPU        time.Duration
	// After has the earlier stretches that it could not start without.
	After []int
	// Admitted is when its test, or the parallel one above that, got its place.
	Admitted time.Time
}

const none = -1

// A test is a run that has not ended.
type test struct {
	run    int
	parent *test
	// open is the stretch that it is in, or none. The next one comes after those in after.
	open  int
	after []int
	// body is its last stretch before its parallel subtests.
	body []int
	// called counts the subtests whose Run has not returned, and parallel those that paused and have not ended.
	called, parallel int
	// idle says that its function has returned, and that it waits for its parallel subtests.
	idle               bool
	isParallel, paused bool
	admitted           time.Time
	// spent is the time that testing counts as the test's, up to since.
	spent time.Duration
	since time.Time
	// share is that of the builder when the open stretch began.
	share time.Duration
}

// A builder follows the tests of one binary.
type builder struct {
	Binary
	now  time.Time
	root *test
	live map[string]*test
	// The process's CPU time is divided evenly among the stretches that are open. share is what one
	// would have had, if it had always been open.
	cpu, share time.Duration
	open       int
}

func newBuilder(pkg string, start time.Time, first string) *builder {
	b := &builder{Binary: Binary{Package: pkg}, now: start, live: map[string]*test{}}
	b.root = b.add(first, nil)
	return b
}

func (b *builder) add(name string, parent *test) *test {
	t := &test{run: len(b.Runs), parent: parent, open: none, admitted: b.now, since: b.now}
	run := Run{Name: name, Parent: none}
	if parent != nil {
		t.after = parent.after
		t.admitted = parent.admitted
		if parent != b.root {
			run.Parent = parent.run
		}
	}
	b.Runs = append(b.Runs, run)
	b.resume(t)
	return t
}

// advance moves on to an instant, by which the process had used so much CPU time.
func (b *builder) advance(to time.Time, cpu time.Duration) {
	if to.After(b.now) {
		b.now = to
	}
	if cpu > b.cpu && b.open > 0 {
		b.share += (cpu - b.cpu) / time.Duration(b.open)
		b.cpu = cpu
	}
}

// resume opens a stretch, if nothing holds the test up.
func (b *builder) resume(t *test) {
	if t.open != none || t.called > 0 || t.idle || t.paused {
		return
	}
	t.open = len(b.Stretches)
	t.share = b.share
	b.open++
	b.Stretches = append(b.Stretches, Stretch{Run: t.run, Start: b.now, After: t.after, Admitted: t.admitted})
}

func (b *builder) suspend(t *test) {
	if t.open == none {
		return
	}
	s := &b.Stretches[t.open]
	s.End = b.now
	s.CPU = b.share - t.share
	t.after = []int{t.open}
	t.open = none
	b.open--
}

// rename gives the time that follows outside tests another name.
func (b *builder) rename(name string) {
	b.suspend(b.root)
	b.root.run = len(b.Runs)
	b.Runs = append(b.Runs, Run{Name: name, Parent: none})
	b.resume(b.root)
}

func (b *builder) start(name string) {
	b.end(name) // its end may be missing from the log
	parent := b.root
	// A subtest's own name may have slashes.
	for prefix := name; parent == b.root && strings.Contains(prefix, "/"); {
		prefix = prefix[:strings.LastIndexByte(prefix, '/')]
		if t := b.live[prefix]; t != nil {
			parent = t
		}
	}
	b.suspend(parent)
	parent.called++
	b.live[name] = b.add(name, parent)
}

// handBack lets a test's parent go on after it.
func (b *builder) handBack(t *test) {
	t.parent.after = append(t.parent.after[:len(t.parent.after):len(t.parent.after)], t.after...)
	b.resume(t.parent)
}

func (b *builder) pause(name string) {
	t := b.live[name]
	if t == nil || t.isParallel {
		return
	}
	b.suspend(t)
	t.spent += b.now.Sub(t.since)
	t.isParallel = true
	t.paused = true
	t.parent.called--
	t.parent.parallel++
	b.handBack(t)
}

// rest notes that a test's function has returned, with parallel subtests yet to run.
func (b *builder) rest(t *test) {
	if !t.idle {
		b.suspend(t)
		t.idle = true
		t.body = t.after
		t.after = append([]int(nil), t.after...)
		t.spent += b.now.Sub(t.since)
	}
}

func (b *builder) proceed(name string) {
	t := b.live[name]
	if t == nil || !t.paused {
		return
	}
	b.rest(t.parent)
	t.after = append(t.after, t.parent.body...)
	t.paused = false
	t.admitted = b.now
	t.since = b.now
	b.resume(t)
}

func (b *builder) end(name string) {
	t := b.live[name]
	if t == nil {
		return
	}
	delete(b.live, name)
	b.suspend(t)
	t.paused = true // for good, whatever its subtests do
	parent := t.parent
	if !t.isParallel {
		parent.called--
		b.handBack(t)
		return
	}
	parent.after = append(parent.after, t.after...)
	parent.parallel--
	if parent.parallel == 0 && parent.idle {
		parent.idle = false
		parent.since = b.now
		b.resume(parent)
	}
}

// finish ends the tests that are left, and the process.
func (b *builder) finish() *Binary {
	for run := len(b.Runs) - 1; len(b.live) > 0; run-- { // subtests come first
		if t := b.live[b.Runs[run].Name]; t != nil && t.run == run {
			b.Runs[run].Unfinished = true
			b.end(b.Runs[run].Name)
		}
	}
	b.suspend(b.root)
	b.Stretches = append(b.Stretches, Stretch{Run: b.root.run, Start: b.now, End: b.now, After: b.root.after, Admitted: b.now})
	return &b.Binary
}
