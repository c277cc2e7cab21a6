package sampler

import (
	"iter"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A function is one of the program's. There is one for each name, so pointers can be compared.
type function struct {
	// name is as it is shown. source is the file and line of a closure.
	name, source string
	kind         functionKind
}

type functionKind uint8

const (
	programs   functionKind = iota
	runtimes                // counts for its caller, so that allocation and map code do
	collectors              // the root of one of the collector's goroutines
	recorders               // passtime's, and so is all that it calls
	samplers                // likewise, and no timer's
	wrappers                // passtime's, but it calls the program back
)

// overhead stands for all of passtime's functions.
var overhead = &function{name: "(passtime's overhead)"}

// A frame is a line of a function.
type frame struct {
	*function
	line int
}

// A callStack lists frames from the outside in.
type callStack struct {
	frames []frame
	cut    bool // the outermost are missing
}

// symbols turns program counters into frames. Its size follows the program's code.
type symbols struct {
	frames    map[uintptr]frame
	functions map[string]*function
}

func newSymbols() symbols { return symbols{map[uintptr]frame{}, map[string]*function{}} }

// frameAt describes one entry of a call stack. The runtime gives each inlined call its own.
func frameAt(pc uintptr) runtime.Frame {
	f, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	return f
}

// stack converts a call stack as the runtime gives it, innermost first.
func (s *symbols) stack(pcs []uintptr) callStack {
	frames := make([]frame, len(pcs))
	for i, pc := range pcs {
		f, ok := s.frames[pc]
		if !ok {
			at := frameAt(pc)
			f = frame{s.function(&at), at.Line}
			s.frames[pc] = f
		}
		frames[len(pcs)-1-i] = f
	}
	return callStack{frames: frames}
}

var (
	// closureRE matches the names that the compiler gives to function literals and loop bodies.
	closureRE = regexp.MustCompile(`\.(func|gowrap|deferwrap)\d+(\.\d+)*$|-range\d+$`)
	module    = strings.TrimSuffix(reflect.TypeFor[function]().PkgPath(), "/internal/sampler")
)

func (s *symbols) function(at *runtime.Frame) *function {
	f := s.functions[at.Function]
	if f != nil {
		return f
	}
	// The runtime has already put [...] in place of a generic function's shapes.
	f = &function{name: at.Function, kind: kindOf(at.Function, at.File)}
	if f.name == "" {
		f.name = "(unknown)"
	}
	if closureRE.MatchString(f.name) {
		f.source = path.Base(at.File) + ":" + strconv.Itoa(startLine(at))
	}
	s.functions[at.Function] = f
	return f
}

// startLine returns the line on which a frame's function begins. No exported field has it for
// one that was inlined, so failing the private one it returns the frame's own line.
func startLine(at *runtime.Frame) int {
	if field := reflect.ValueOf(at).Elem().FieldByName("startLine"); field.CanInt() && field.Int() > 0 {
		return int(field.Int())
	}
	return at.Line
}

func kindOf(name, file string) functionKind {
	hasPrefix := func(name string, prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	switch own, isOwn := strings.CutPrefix(name, module); {
	case slices.Contains([]string{"runtime.gcBgMarkWorker", "runtime.bgsweep", "runtime.bgscavenge", "runtime._GC"}, name):
		return collectors
	case hasPrefix(name, "runtime.", "internal/runtime/", "internal/bytealg.", "internal/abi.", "internal/sync.runtime_"),
		!strings.Contains(name, ".") && strings.HasSuffix(file, ".s"): // assembly routines, such as memeqbody, have no package
		return runtimes
	case name == "runtime/pprof.profileWriter", strings.HasPrefix(name, "runtime/trace.(*traceMultiplexer).startLocked"):
		return samplers
	case !isOwn || strings.HasSuffix(file, "_test.go"):
		return programs
	case hasPrefix(own, "/internal/sampler."):
		return samplers
	case hasPrefix(own, "/internal/record/stacks.Span.Wait", "/internal/record/stacks.Span.EndWith", "/stack.", "/npm", "/legacy.", "/contrib/analyzers."):
		return wrappers
	case hasPrefix(own, ".", "/registry.", "/internal/record/stacks.", "/internal/output/flush."):
		return recorders
	}
	return programs
}

func (s callStack) has(kind functionKind) bool {
	return slices.ContainsFunc(s.frames, func(f frame) bool { return f.kind == kind })
}

func (s callStack) isCollector() bool { return s.has(collectors) }
func (s callStack) isSampler() bool   { return s.has(samplers) }

// isRuntime reports whether nothing but the runtime is on the stack.
func (s callStack) isRuntime() bool {
	return !s.cut && !slices.ContainsFunc(s.frames, func(f frame) bool { return f.kind != runtimes })
}

// function returns the one that a sample counts for: the innermost outside the runtime, unless
// passtime called that. Failing that it returns the innermost.
func (s callStack) function() *function {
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
func (s callStack) callers(own *function) iter.Seq[*function] {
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
func (s callStack) program() []frame {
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
