package npm

import (
	"io"
	"sync"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/llvm"
	"github.com/passtime/passtime/registry"
)

// A Handler times the passes and analyses that [Callbacks] announce. It is safe
// for concurrent use. A nil or zero Handler, or that of a nil registry, records nothing.
type Handler struct {
	registry         *registry.Registry
	engine           *record.Registry
	recorder         *stacks.Recorder
	passes, analyses timers

	mu     sync.Mutex
	output io.Writer
}

// timers finds the timers of one group. That of a manager is a scope.
type timers struct {
	name  string
	group *record.Group
	cache stacks.NameCache
}

// NewHandler returns a handler that records in r.
func NewHandler(r *registry.Registry) *Handler {
	h := &Handler{registry: r, engine: (*record.Registry)(r).OrOff()}
	h.recorder = h.engine.Recorder()
	h.passes.name = snapshot.PassGroup
	h.analyses.name = snapshot.AnalysisGroup
	for _, ts := range []*timers{&h.passes, &h.analyses} {
		ts.group = h.engine.OwnGroup(ts.name, snapshot.GroupTitle(ts.name))
	}
	return h
}

func (h *Handler) missing() bool { return h == nil || h.recorder == nil }

// Register subscribes the handler to c. If c already has a handler on the same
// registry it does nothing, since every run would be counted twice.
func (h *Handler) Register(c *Callbacks) {
	if h.missing() || c == nil || !c.claim(h.recorder) {
		return
	}
	afterPass := func(pass string) { h.after(&h.passes, pass) }
	c.subscribe(Hooks{
		BeforePass: func(pass, unit string) { h.before(&h.passes, pass, unit) }, AfterPass: afterPass, AfterPassInvalidated: afterPass,
		BeforeAnalysis: func(analysis, unit string) { h.before(&h.analyses, analysis, unit) },
		AfterAnalysis:  func(analysis string) { h.after(&h.analyses, analysis) },
	}, h)
}

func (h *Handler) before(ts *timers, name, unit string) {
	if !h.recorder.Enabled() {
		h.recorder.EnterUntimed(ts.name)
		return
	}
	t := ts.cache.Find(name)
	switch {
	case t != nil:
	case ts == &h.passes && llvm.IsManager(name):
		t = ts.cache.Add(name, h.recorder.Scope(name))
	default:
		t = ts.cache.Add(name, ts.group.Timer(name))
	}
	if t.Info().Group == "" {
		t.EnterScope(ts.name, unit)
	} else {
		t.Enter(unit)
	}
}

func (h *Handler) after(ts *timers, name string) {
	if !h.recorder.Leave(ts.name, name) {
		h.recorder.Misuse(stacks.UnmatchedAfter, ts.group.Timer(name))
	}
}

// SetOutput sets where Print writes. Nil is the registry's output.
func (h *Handler) SetOutput(w io.Writer) {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.output = w
}

func (h *Handler) writer() io.Writer {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.output
}

// Print writes the pass and analysis tables, with their open spans and problems, and
// resets those two groups. If the write fails, the report goes to stderr.
func (h *Handler) Print() error {
	if h.missing() {
		return nil
	}
	return h.engine.Print(h.writer(), snapshot.PassGroup, snapshot.AnalysisGroup)
}
