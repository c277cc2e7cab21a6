package place

import (
	"cmp"
	"iter"
	"math"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A function is one of the program's. There is one for each name, so pointers can be compared.
type function struct {
	// name is as it is shown. source is the file and line of a closure, or of what is in no library.
	name, source string
	startLine    int
	kind         functionKind
	origin       Origin
}

type functionKind uint8

const (
	programs   functionKind = iota
	runtimes                // counts for its caller, so that allocation and map code do
	collectors              // the root of one of the collector's goroutines
	recorders               // passtime's, and so is all that it calls
	samplers                // likewise, and on a goroutine of passtime's
	wrappers                // passtime's, but it calls the program back
)

// overhead stands for all of passtime's functions.
var overhead = &function{name: "(passtime's overhead)"}

// A frame is a line of a function.
type frame struct {
	*function
	line int
}

// A CallStack lists frames from the outside in.
type CallStack struct {
	frames []frame
	cut    bool // the outermost are missing
}

// Symbols turns program counters into frames. Its size follows the program's code.
type Symbols struct {
	frameAt   func(uintptr) Frame
	frames    map[uintptr]frame
	functions map[string]*function
	module    MainModule
}

func newSymbols(frameAt func(uintptr) Frame) Symbols {
	return Symbols{frameAt: frameAt, frames: map[uintptr]frame{}, functions: map[string]*function{}}
}

// Stack converts a call stack as the runtime gives it, innermost first.
func (s *Symbols) Stack(pcs []uintptr) CallStack {
	frames := make([]frame, len(pcs))
	for i, pc := range pcs {
		f, ok := s.frames[pc]
		if !ok {
			f = s.frame(s.frameAt(pc))
			s.frames[pc] = f
		}
		frames[len(pcs)-1-i] = f
	}
	return CallStack{frames: frames}
}

// StackOf is Stack for one that comes with its frames.
func (s *Symbols) StackOf(described []Frame) CallStack {
	frames := make([]frame, len(described))
	for i, at := range described {
		frames[len(described)-1-i] = s.frame(at)
	}
	return CallStack{frames: frames}
}

var (
	// closureRE matches the names that the compiler gives to function literals and loop bodies.
	closureRE = regexp.MustCompile(`\.(func|gowrap|deferwrap)\d+(\.\d+)*$|-range\d+$`)
	module    = strings.TrimSuffix(reflect.TypeFor[function]().PkgPath(), "/internal/sampler/place")
)

func (s *Symbols) frame(at Frame) frame {
	f := s.functions[at.Function]
	if f == nil {
		// The runtime has already put [...] in place of a generic function's shapes.
		f = &function{name: cmp.Or(at.Function, "(unknown)"), kind: kindOf(at.Function, at.File)}
		f.origin = OriginOf(at.Function, at.File)
		s.module.Notice(f.name, f.origin)
		if closureRE.MatchString(f.name) || s.module.Has(f.origin) {
			f.startLine = math.MaxInt
		}
		s.functions[at.Function] = f
	}
	if at.StartLine < f.startLine {
		f.startLine = at.StartLine
		f.source = path.Base(at.File) + ":" + strconv.Itoa(at.StartLine)
	}
	return frame{f, at.Line}
}

func kindOf(name, file string) functionKind {
	hasPrefix := func(name string, prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	switch own, isOwn := strings.CutPrefix(name, module); {
	case hasPrefix(name, "runtime.traceAdvance", "runtime.(*traceAdvancerState)", "runtime.traceStartReadCPU"):
		return samplers
	case slices.Contains([]string{"runtime.gcBgMarkWorker", "runtime.bgsweep", "runtime.bgscavenge", "runtime._GC"}, name):
		return collectors
	case hasPrefix(name, "runtime.", "internal/runtime/", "internal/bytealg.", "internal/abi.", "internal/sync.runtime_"),
		!strings.Contains(name, ".") && strings.HasSuffix(file, ".s"): // assembly routines, such as memeqbody, have no package
		return runtimes
	case name == "runtime/pprof.profileWriter", strings.HasPrefix(name, "runtime/trace.(*traceMultiplexer).startLocked"):
		return samplers
	case !isOwn || strings.HasSuffix(file, "_test.go"):
		return programs
	case hasPrefix(own, "/internal/sampler.(*Sampler).serve", "/internal/sampler.(*Sampler).keepTaking", "/internal/sampler/heap.",
		"/internal/output/recording.(*Recording).serve"):
		return samplers
	case hasPrefix(own, "/internal/record/stacks.Span.Wait", "/internal/record/stacks.Span.EndWith",
		"/stack.", "/npm", "/legacy.", "/contrib/analyzers."):
		return wrappers
	case hasPrefix(own, ".", "/registry.", "/internal/record", "/internal/sampler", "/internal/output", "/internal/config."):
		return recorders
	}
	return programs
}

func (s CallStack) has(kind functionKind) bool {
	return slices.ContainsFunc(s.frames, func(f frame) bool { return f.kind == kind })
}

func (s CallStack) isCollector() bool    { return s.has(collectors) }
func (s CallStack) isOwnGoroutine() bool { return s.has(samplers) }

func (s CallStack) isOwn() bool { return s.isOwnGoroutine() || s.function() == overhead }

// isRuntime reports whether nothing but the runtime is on the stack.
func (s CallStack) isRuntime() bool {
	return !s.cut && !slices.ContainsFunc(s.frames, func(f frame) bool { return f.kind != runtimes })
}

// function returns the one that a sample counts for: the innermost outside the runtime, unless
// passtime called that. Failing that it returns the innermost.
func (s CallStack) function() *function {
	var own *function
	for _, f := range slices.Backward(s.frames) {
		switch {
		case f.kind == recorders, f.kind == samplers, f.kind == wrappers && own == nil:
			return overhead
		case f.kind == wrappers:
			return own
		case f.kind == programs && own == nil:
			own = f.function
		}
	}
	switch {
	case own != nil:
		return own
	case len(s.frames) > 0:
		return s.frames[len(s.frames)-1].function
	}
	return unsampled
}

// callers yields own, and once each the program's other functions up to it.
func (s CallStack) callers(own *function) iter.Seq[*function] {
	return func(yield func(*function) bool) {
		if !yield(own) {
			return
		}
		for i, f := range s.frames {
			if f.kind == recorders {
				return
			}
			repeats := slices.ContainsFunc(s.frames[:i], func(outer frame) bool { return outer.function == f.function })
			if f.kind == programs && f.function != own && !repeats && !yield(f.function) {
				return
			}
		}
	}
}

// program returns only the program's frames, up to any call of the recorder.
func (s CallStack) program() []frame {
	var frames []frame
	for _, f := range s.frames {
		if f.kind == programs {
			frames = append(frames, f)
		} else if f.kind == recorders {
			break
		}
	}
	return frames
}
