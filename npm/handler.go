package npm

import (
	"io"
	"sync"

	"github.com/passtime/passtime/internal/book"
	"github.com/passtime/passtime/internal/engine"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// A Handler times the passes and analyses that [Callbacks] announce. It is safe
// for concurrent use.
type Handler struct {
	registry         *book.Registry
	engine           *engine.Engine
	passes, analyses *book.Group

	mu     sync.Mutex
	output io.Writer
}

// NewHandler returns a handler that records in r.
func NewHandler(r *registry.Registry) *Handler {
	b := (*book.Registry)(r)
	return &Handler{
		registry: b, engine: b.Engine(),
		passes: b.Pass(), analyses: b.BuiltinGroup(book.AnalysisGroup, "Analysis execution timing report"),
	}
}

// Register subscribes the handler to c. If c already has a handler on the same
// registry it does nothing, since every run would be counted twice.
func (h *Handler) Register(c *Callbacks) {
	if c.claim(h.engine) {
		c.Subscribe(Hooks{
			BeforePass: h.beforePass, AfterPass: h.after(h.passes), AfterPassInvalidated: h.after(h.passes),
			BeforeAnalysis: h.beforeAnalysis, AfterAnalysis: h.after(h.analyses),
		})
	}
}

func (h *Handler) beforePass(pass, unit string) {
	if !h.engine.Enabled() {
		h.engine.EnterUntimed(engine.PassGroup)
	} else if t := h.passes.Find(pass); t != nil && !t.Info().Manager {
		t.Enter(unit)
	} else if t != nil {
		t.EnterManager(unit)
	} else if book.IsManager(pass) {
		h.passes.Timer(pass) // it never runs, but remembers the answer
		h.engine.EnterScope(engine.PassGroup, pass, unit)
	} else {
		h.passes.Timer(pass).Enter(unit)
	}
}

func (h *Handler) beforeAnalysis(analysis, unit string) {
	if h.engine.Enabled() {
		h.analyses.Timer(analysis).Enter(unit)
	} else {
		h.engine.EnterUntimed(book.AnalysisGroup)
	}
}

func (h *Handler) after(g *book.Group) func(name string) {
	e, group := h.engine, g.Name()
	return func(name string) {
		if !e.Leave(group, name) {
			e.Misuse(report.UnmatchedAfter, g.Timer(name))
		}
	}
}

// SetOutput sets where Print writes. Nil is the registry's output.
func (h *Handler) SetOutput(w io.Writer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.output = w
}

func (h *Handler) writer() io.Writer {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.output
}

// Print writes the pass and analysis tables and resets those two groups. If the
// write fails, the report goes to stderr.
func (h *Handler) Print() error {
	return h.registry.Print(h.writer(), engine.PassGroup, book.AnalysisGroup)
}
