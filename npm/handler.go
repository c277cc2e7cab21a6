package npm

import (
	"io"
	"strings"
	"sync"

	"github.com/passtime/passtime/internal/book"
	"github.com/passtime/passtime/internal/engine"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

const analysisGroup = "analysis"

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
		passes: b.Pass(), analyses: b.BuiltinGroup(analysisGroup, "Analysis execution timing report"),
	}
}

// Register subscribes the handler to c. If c already has a handler on the same
// registry it does nothing, since every run would be counted twice.
func (h *Handler) Register(c *Callbacks) {
	if c.claim(h.engine) {
		c.Subscribe(Hooks{
			BeforePass: h.beforePass, AfterPass: h.afterPass, AfterPassInvalidated: h.afterPass,
			BeforeAnalysis: h.beforeAnalysis, AfterAnalysis: h.afterAnalysis,
		})
	}
}

func (h *Handler) beforePass(pass, unit string) {
	switch {
	case !h.engine.Enabled():
		h.engine.EnterUntimed(engine.PassGroup)
	case onlyRunsPasses(pass):
		h.engine.EnterScope(engine.PassGroup, pass, unit)
	default:
		h.passes.Timer(pass).Enter(unit)
	}
}

func (h *Handler) beforeAnalysis(analysis, unit string) {
	if h.engine.Enabled() {
		h.analyses.Timer(analysis).Enter(unit)
	} else {
		h.engine.EnterUntimed(analysisGroup)
	}
}

func (h *Handler) afterPass(pass string) { h.after(h.passes, pass) }

func (h *Handler) afterAnalysis(analysis string) { h.after(h.analyses, analysis) }

func (h *Handler) after(g *book.Group, name string) {
	if !h.engine.Leave(g.Name(), name) {
		h.engine.Misuse(report.UnmatchedAfter, g.Timer(name))
	}
}

func onlyRunsPasses(name string) bool {
	for _, bracket := range [...]byte{'<', '['} {
		if i := strings.IndexByte(name, bracket); i >= 0 {
			name = name[:i]
		}
	}
	return strings.HasSuffix(name, "PassManager") ||
		strings.HasSuffix(name, "PassAdaptor") ||
		strings.HasSuffix(name, "AnalysisManagerProxy") ||
		strings.HasSuffix(name, "ModuleInlinerWrapperPass") ||
		strings.HasSuffix(name, "DevirtSCCRepeatedPass")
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
	return h.registry.Print(h.writer(), engine.PassGroup, analysisGroup)
}
