package npm

import (
	"slices"
	"sync"

	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal/record/stacks"
)

// Hooks is one subscriber's functions, any of which may be nil. They are called
// from every goroutine that runs passes.
type Hooks struct {
	// ShouldRun can skip a pass by returning false. Every subscriber is asked.
	ShouldRun func(pass, unit string) bool
	// SkippedPass is called in place of BeforePass for a pass that will not run.
	SkippedPass func(pass, unit string)

	BeforePass           func(pass, unit string)
	AfterPass            func(pass string)
	AfterPassInvalidated func(pass string)
	BeforeAnalysis       func(analysis, unit string)
	AfterAnalysis        func(analysis string)
}

// Callbacks passes a pass manager's announcements on to its subscribers. The
// zero value is ready, and a nil *Callbacks runs every pass. It must not be
// copied after first use.
type Callbacks struct {
	mu    sync.Mutex
	lists atomic.Pointer[hookLists]
	timed []*stacks.Recorder // the registries that have a handler here
}

// claim reports whether e is new to c.
func (c *Callbacks) claim(e *stacks.Recorder) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.timed, e) {
		return false
	}
	c.timed = append(c.timed, e)
	return true
}

// hookLists is replaced, never changed, so that announcing takes no lock.
type hookLists struct {
	shouldRun                             []func(pass, unit string) bool
	skipped, beforePass, beforeAnalysis   []func(name, unit string)
	afterPass, invalidated, afterAnalysis []func(name string)
	// sole is set if the only subscriber is a handler, which is then called directly.
	sole *Handler
	// ignored is on while no subscriber needs to be called.
	ignored *atomic.Bool
}

var (
	noHooks      = hookLists{ignored: atomic.NewBool(true)}
	neverIgnored atomic.Bool
)

func (c *Callbacks) hooks() *hookLists {
	if c != nil {
		if l := c.lists.Load(); l != nil {
			return l
		}
	}
	return &noHooks
}

// Subscribe adds hooks, which should be done before passes run. Before hooks are
// called in order of subscription and After hooks in reverse, so a [Handler] that
// is registered last times none of the others.
func (c *Callbacks) Subscribe(h Hooks) { c.subscribe(h, nil) }

func (c *Callbacks) subscribe(h Hooks, handler *Handler) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	l := *c.hooks()
	l.sole = nil
	l.ignored = &neverIgnored
	if handler != nil && c.hooks() == &noHooks {
		l.sole = handler
		l.ignored = handler.recorder.IgnoresCallbacks()
	}
	if h.ShouldRun != nil {
		l.shouldRun = append(slices.Clip(l.shouldRun), h.ShouldRun)
	}
	before := func(list *[]func(string, string), f func(string, string)) {
		if f != nil {
			*list = append(slices.Clip(*list), f)
		}
	}
	before(&l.skipped, h.SkippedPass)
	before(&l.beforePass, h.BeforePass)
	before(&l.beforeAnalysis, h.BeforeAnalysis)
	after := func(list *[]func(string), f func(string)) {
		if f != nil {
			*list = append([]func(string){f}, *list...)
		}
	}
	after(&l.afterPass, h.AfterPass)
	after(&l.invalidated, h.AfterPassInvalidated)
	after(&l.afterAnalysis, h.AfterAnalysis)
	c.lists.Store(&l)
}

// BeforePass announces a pass on a unit of IR, and reports whether to run it.
// If not, no After call follows.
func (c *Callbacks) BeforePass(pass, unit string) (run bool) {
	l := c.hooks()
	if l.ignored.Load() {
		return true
	}
	if h := l.sole; h != nil {
		h.before(&h.passes, pass, unit)
		return true
	}
	return l.before(pass, unit)
}

func (l *hookLists) before(pass, unit string) (run bool) {
	run = true
	for _, f := range l.shouldRun {
		run = f(pass, unit) && run
	}
	list := l.beforePass
	if !run {
		list = l.skipped
	}
	for _, f := range list {
		f(pass, unit)
	}
	return run
}

// AfterPass announces that a pass has ended.
func (c *Callbacks) AfterPass(pass string) {
	switch l := c.hooks(); {
	case l.ignored.Load():
	case l.sole != nil:
		l.sole.after(&l.sole.passes, pass)
	default:
		announce(l.afterPass, pass)
	}
}

// AfterPassInvalidated is AfterPass for a pass that destroyed its unit of IR.
func (c *Callbacks) AfterPassInvalidated(pass string) {
	if l := c.hooks(); !l.ignored.Load() {
		announce(l.invalidated, pass)
	}
}

// BeforeAnalysis announces an analysis of a unit of IR.
func (c *Callbacks) BeforeAnalysis(analysis, unit string) {
	if l := c.hooks(); !l.ignored.Load() {
		for _, f := range l.beforeAnalysis {
			f(analysis, unit)
		}
	}
}

// AfterAnalysis announces that an analysis has ended.
func (c *Callbacks) AfterAnalysis(analysis string) {
	if l := c.hooks(); !l.ignored.Load() {
		announce(l.afterAnalysis, analysis)
	}
}

func announce(list []func(string), name string) {
	for _, f := range list {
		f(name)
	}
}
