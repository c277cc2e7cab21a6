package gotrace

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A site is what a call stack says.
type site struct {
	// function and line are of the innermost frame in the program's own code.
	function, line string
	// entry is the outermost such function. It tells apart the goroutines that share a helper.
	entry string
	// operation is the innermost function.
	operation string
	// system says that it is of a goroutine of the runtime's, the tracer's or passtime's.
	system bool
	// own says that it is in passtime's code, so that a wait there is not the program's.
	own bool
	// signals says that it is of the one that hands signals to the program.
	signals bool
	// reason is what a goroutine waits for there, if the functions tell.
	reason    schedule.Reason
	semaphore bool
	// shared says that it is of the end of some work that the first to come does for all.
	shared bool
	// writes says that it is of a write to a file or connection, or of its closing.
	writes bool
}

// where returns the words that follow what happened there, with a space before them. The site may be nil.
func (s *site) where() string {
	if s == nil || s.line == "" {
		return ""
	}
	return " at " + s.line
}

// deepest is the depth at which the runtime cuts a stack short, by default.
const deepest = 128

const own = "github.com/passtime/passtime"

// plumbing lists the packages that a program blocks in, and whose lines tell its author nothing.
var plumbing = []string{
	"runtime", "internal", "sync", "time", "context", "iter", "os", "io", "bufio", "net", "syscall", "fmt", "log", "testing", "crypto/tls",
	"golang.org/x/sync", "golang.org/x/sys", own + "/internal/record/stacks", own + "/stack", own + "/registry",
	own + "/internal/stacks", // in schedules of version 1
}

// systemEntries lists how the functions of the system's goroutines begin.
var systemEntries = []string{
	"runtime.", "runtime/trace.", "runtime/pprof.", "os/signal.",
	own + "/internal/sampler", own + "/internal/output/", own + "/internal/record/",
	own + "/internal/flush.", own + "/internal/schedule/record.", // in schedules of version 1
}

// launchers lists those among them that only call a function of the program's.
var launchers = []string{"runtime.corostart", "runtime.cgocallback", "runtime/pprof.Do", "runtime/trace.WithRegion"}

// reasons goes by how the name of any function on the stack begins. The first match decides.
var reasons = []struct {
	prefix string
	reason schedule.Reason
}{
	{"runtime.gc", schedule.GC}, {"runtime.GC", schedule.GC}, {"runtime.stopTheWorld", schedule.GC},
	{"sync.(*WaitGroup).Wait", schedule.Group},
	{"sync.(*Mutex)", schedule.Lock}, {"sync.(*RWMutex)", schedule.Lock},
	{"sync.(*Once)", schedule.Lock}, {"internal/sync.(*Mutex)", schedule.Lock},
}

func hasPrefix(s string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func isPlumbing(function string) bool {
	generated := strings.Contains(function, ".gowrap") || strings.HasPrefix(function, "_cgoexp_")
	return generated || slices.ContainsFunc(plumbing, func(pkg string) bool {
		rest, ok := strings.CutPrefix(function, pkg)
		return ok && rest != "" && (rest[0] == '.' || rest[0] == '/')
	})
}

// A stack is a site, and the way there. All are nil for an empty one.
type stack struct {
	site  *site
	calls *calls
	path  callPath
}

func (b *builder) stackOf(id trace.Stack) stack {
	if id == trace.NoStack {
		return stack{}
	}
	s, ok := b.stacks[id]
	if !ok {
		frames := framesOf(id)
		s = stack{b.intern(describe(frames)), b.outermostCalls(frames), pathOf(frames)}
		b.stacks[id] = s
	}
	return s
}

// intern gives equal sites one pointer, in every generation.
func (b *builder) intern(s site) *site {
	if s == (site{}) {
		return nil
	}
	if b.sites[s] == nil {
		b.sites[s] = &s
	}
	return b.sites[s]
}

func describe(frames []trace.StackFrame) (s site) {
	if len(frames) == 0 {
		return s
	}
	outermost := frames[len(frames)-1].Func
	s.operation = frames[0].Func
	s.system = len(frames) < deepest && hasPrefix(outermost, systemEntries) && !hasPrefix(outermost, launchers)
	s.own = isOwn(frames)
	s.signals = strings.HasPrefix(outermost, "os/signal.")
	for _, f := range frames {
		for _, r := range reasons {
			if s.reason == "" && s.function == "" && strings.HasPrefix(f.Func, r.prefix) {
				s.reason = r.reason
			}
		}
		s.semaphore = s.semaphore || strings.HasPrefix(f.Func, "golang.org/x/sync/semaphore.")
		s.shared = s.shared || s.function == "" && hasPrefix(f.Func, []string{"sync.(*Once)", "golang.org/x/sync/singleflight."})
		s.writes = s.writes || f.Func == "internal/poll.(*FD).Write" || f.Func == "internal/poll.(*FD).Close"
		s.system = s.system || f.Func == "net/http/pprof.Trace" // which only sleeps while the trace is taken
		if isPlumbing(f.Func) {
			continue
		}
		if s.function == "" {
			s.function = f.Func
			s.line = path.Base(f.File) + ":" + strconv.FormatUint(f.Line, 10)
		}
		s.entry = f.Func
	}
	return s
}

func isOwn(frames []trace.StackFrame) bool {
	for _, f := range frames {
		if strings.HasPrefix(f.Func, own+"/internal/") && !strings.HasSuffix(f.File, "_test.go") {
			return !strings.HasSuffix(f.Func, ".Span.Wait") && !strings.HasSuffix(f.Func, ".Span.EndWith") // which call the program back
		}
		if !isPlumbing(f.Func) && !strings.HasPrefix(f.Func, "github.com/puzpuzpuz/xsync/") {
			break
		}
	}
	return false
}

// reasonOf returns why a goroutine blocked, given the runtime's word for it.
func reasonOf(word string, at *site) schedule.Reason {
	switch {
	case at != nil && at.reason != "":
		return at.reason
	case word == "chan send", word == "chan receive", word == "select":
		return schedule.Channel
	case word == "sync", word == "sync.(*Cond).Wait":
		return schedule.Lock
	case word == "sleep":
		return schedule.Sleep
	case word == "network":
		return schedule.IO
	case strings.Contains(word, "GC"):
		return schedule.GC
	}
	return schedule.Other
}

// waitEndedBy returns the runtime's word for the wait that an operation ends, and its reason. The site may be nil.
func waitEndedBy(at *site) (word string, reason schedule.Reason) {
	switch {
	case at == nil:
	case strings.HasPrefix(at.operation, "runtime.chanrecv"):
		return "chan send", schedule.Channel
	case hasPrefix(at.operation, []string{"runtime.chansend", "runtime.closechan"}):
		return "chan receive", schedule.Channel
	case strings.HasPrefix(at.operation, "sync.(*WaitGroup)"):
		return "sync", schedule.Group
	case at.reason == schedule.Lock:
		return "sync", schedule.Lock
	}
	return "", schedule.Other
}

// shortName drops the folders of a function's package.
func shortName(function string) string { return schedule.ShortName(function) }
