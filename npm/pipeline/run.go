package pipeline

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/registry"
)

// Options configures [Run]. The zero value is ready to use.
type Options struct {
	// Registry holds the timer that workers attach to, and the adaptors'
	// statistics. Nil means [registry.Default].
	Registry *registry.Registry
	// Callbacks hears of every pass and analysis. It may be nil.
	Callbacks *npm.Callbacks
	// Workers is the most goroutines that run passes at once. Less than 1 means
	// GOMAXPROCS.
	Workers int
}

// A Context is a pass's place in a running pipeline. It gives access to the
// cached analyses, and is cancelled when another worker fails. It is valid
// until the pass or analysis that received it returns.
type Context struct {
	context.Context

	opts      *Options
	cache     *cache
	unit      *unitCache
	outer     *Context // the chain of enclosing units, with only the outermost of each type
	computing *entry   // the analysis being computed, if any
	onWorker  bool
}

var (
	errNoContext = errors.New("the Context is not one that Run gave to a pass")
	errNoPass    = errors.New("the Pass is nil")
	errNoFunc    = errors.New("its function is nil")
)

// running reports whether c comes from [Run].
func (c *Context) running() bool { return c != nil && c.cache != nil }

// Run runs pass on unit, with a cache of analyses that lasts for this call. An
// error from a pass or an analysis is wrapped with its name and its unit's. If
// ctx is cancelled, Run starts no further pass and returns ctx.Err().
func Run[U Unit](ctx context.Context, opts Options, pass Pass[U], unit U) error {
	if ctx == nil {
		return errors.New("the context.Context given to Run is nil")
	}
	if opts.Registry == nil {
		opts.Registry = registry.Default()
	}
	if opts.Workers < 1 {
		opts.Workers = runtime.GOMAXPROCS(0)
	}
	cache := newCache(unit)
	_, err := RunPass(&Context{Context: ctx, opts: &opts, cache: cache, unit: cache.root}, pass, unit)
	return err
}

// RunPass runs pass from inside another pass, and discards the analyses that
// it does not preserve. The caller should merge the result into its own. A
// pass that the callbacks skip gives [Unchanged].
func RunPass[U Unit](c *Context, pass Pass[U], unit U) (result Result, err error) {
	switch {
	case !c.running():
		return Result{}, errNoContext
	case pass == nil:
		return Result{}, errNoPass
	}
	if err := c.Err(); err != nil {
		return Result{}, err
	}
	if u := cacheOf(c, unit); u != c.unit {
		c = c.enter(u)
	}
	name, callbacks, size := pass.Name(), c.opts.Callbacks, sizeOf(c, unit)
	if !callbacks.BeforePass(name, unit.Name()) {
		return Unchanged(), nil
	}
	size.apply(c)
	// Deferred, so that the pass also ends on a panic or runtime.Goexit.
	defer func() {
		if result.removed {
			callbacks.AfterPassInvalidated(name)
		} else {
			callbacks.AfterPass(name)
		}
	}()
	result, err = pass.Run(c, unit)
	if err != nil {
		// The pass may have stopped halfway, and its caller may carry on.
		c.cache.invalidate(c.unit, Result{}, unitAndParts)
		return Result{}, c.blame("pass", name, unit.Name(), err)
	}
	c.cache.invalidate(c.unit, result, reachOf(pass))
	return result, nil
}

// enter returns the Context for u inside c. Its chain stays short when a pass or
// an analysis recurses through thousands of functions.
func (c *Context) enter(u *unitCache) *Context {
	inner := *c
	inner.unit, inner.outer = u, c
	for s := c.outer; s != nil; s = s.outer {
		if reflect.TypeOf(s.unit.key) == reflect.TypeOf(c.unit.key) {
			inner.outer = c.outer
		}
	}
	return &inner
}

// cacheOf returns the cached results of unit. A unit of a type that encloses
// nothing here, such as a loop seen from a function pass, is taken to be a part
// of the current unit.
func cacheOf[U Unit](c *Context, unit U) *unitCache {
	enclosing := false
	for s := c; s != nil; s = s.outer {
		if u, ok := s.unit.key.(U); ok {
			if u == unit {
				return s.unit
			}
			enclosing = true
		}
	}
	u := c.cache.of(unit)
	if !enclosing {
		c.cache.addPart(c.unit, u)
	}
	return u
}

// A runError says where an error arose.
type runError struct {
	kind, name, unit string
	err              error
}

func (e *runError) Error() string {
	return fmt.Sprintf("%s %s on %s: %v", e.kind, clean.Printable(e.name), clean.Printable(e.unit), e.err)
}

func (e *runError) Unwrap() error { return e.err }

// blame names only the innermost pass or analysis, and none for cancellation.
func (c *Context) blame(kind, name, unit string, err error) error {
	if _, blamed := errors.AsType[*runError](err); blamed || errors.Is(err, c.Err()) {
		return err
	}
	return &runError{kind, name, unit, err}
}
