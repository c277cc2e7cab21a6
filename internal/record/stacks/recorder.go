package stacks

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"sync"
	stdatomic "sync/atomic"
	"time"

	"github.com/puzpuzpuz/xsync/v3"
	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/events"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/snapshot"
)

// cacheLine is the unit in which processors share memory.
const cacheLine = 64

// The bits of Recorder.mode. Zero means that a start has nothing to do, and modeOn alone is
// the plain mode.
const (
	modeOn       = 1 << iota // spans are recorded
	modePerRun               // runs are numbered
	modeTrace                // spans go on the timeline
	modeSchedule             // spans go in the schedule
	modeLabels               // spans set profiler labels
	modeDated                // and those say when their span ended
	modeObserved             // there is an Observer
	modeSlowIDs              // goroutine.QuickID cannot be trusted
	modeUnsealed             // nothing is recorded yet, so config may still change
)

// A Recorder is the recording half of one registry.
type Recorder struct {
	// Spans only read these.
	mode         uint32  // atomic; written under configMu
	onCounter    bool    // the clock is clock.Ticks; set when config is sealed
	nanosPerTick float64 // likewise; good to a percent
	millisecond  int64   // likewise; in ticks
	table        stdatomic.Pointer[table]
	config       atomic.Pointer[config]
	granularity  stdatomic.Int64
	inputs       atomic.Int32 // how many a breakdown keeps
	id           string       // unique among all processes
	draining     atomic.Bool
	onMisuse     atomic.Pointer[func(Problem)]
	other, wait  *Timer
	scopes       *xsync.MapOf[string, *Timer]
	untimed      untimed
	tree         tree
	pool         pool

	observer       atomic.Pointer[Observer]
	labelsReplaced stdatomic.Bool
	census         census

	// What is in use of each limit. Spans write these, so they are kept off the lines above.
	_                                       [cacheLine]byte
	timers, scopeNames, runs, events, cells atomic.Int32
	_                                       [cacheLine]byte

	configMu    sync.Mutex
	sealed      atomic.Bool // set under configMu
	atFirstSpan []func()
}

// A config is immutable, and is no longer replaced once a span is recorded.
type config struct {
	clock  clock.Clock
	limits Limits
	origin int64         // the tick at wall
	cpu    time.Duration // what the process had used by then
	fake   bool          // the clock is the program's
	wall   time.Time     // zero until the recorder is first enabled
}

// Limits mirrors registry.Limits, which documents it.
type Limits struct {
	Names, NameLength, DetailLength, Depth, Nodes, Runs, Events, Stacks, Inputs int
}

func (l Limits) withDefaults() Limits {
	or := func(n, byDefault, most int) int { return min(cmp.Or(max(n, 0), byDefault), most) }
	const fitsKey = 1 << 26
	return Limits{
		Names:        or(l.Names, 1<<16, fitsKey),
		NameLength:   or(l.NameLength, 1<<10, 1<<30),
		DetailLength: or(l.DetailLength, 1<<12, 1<<30),
		Depth:        or(l.Depth, 1<<14, fitsKey),
		Nodes:        or(l.Nodes, 1<<17, fitsKey),
		Runs:         or(l.Runs, 1<<22, 1<<30),
		Events:       or(l.Events, 1<<21, 1<<30),
		Stacks:       or(l.Stacks, 1<<events.LaneBits-1, 1<<events.LaneBits-1),
		Inputs:       or(l.Inputs, snapshot.DefaultCosts, 1000),
	}
}

// Settings is the part of registry.Options that concerns recording.
type Settings struct {
	PerRun, Trace, Labels bool
	// Schedule puts every timer's span in the event log.
	Schedule bool
	// Dated implies Labels, which then say when their span ended.
	Dated bool
	// Observer may be nil.
	Observer    Observer
	Granularity time.Duration
	Clock       func() time.Duration
	Limits      Limits
	// OnMisuse, if not nil, hears of each misuse, with no lock held. It may panic.
	OnMisuse func(Problem)
}

// New returns a recorder that is switched off.
func New() *Recorder {
	r := &Recorder{scopes: xsync.NewMapOf[string, *Timer](), id: fmt.Sprintf("%016x", rand.Uint64())}
	r.config.Store(&config{limits: Limits{}.withDefaults()})
	r.table.Store(newTable(0))
	r.tree.init()
	r.pool.init(r)
	r.wait = r.newScope(Info{Name: "(wait)"})
	r.scopes.Store(snapshot.Other, r.newScope(Info{Name: snapshot.Other, CatchAll: true}))
	return r
}

// ID returns the ID of the process in its snapshots.
func (r *Recorder) ID() string { return r.id }

// SetOther sets the timer that runs are counted for past the limit on stacks.
func (r *Recorder) SetOther(t *Timer) { r.other = t }

// Enable records the spans that start from now on.
func (r *Recorder) Enable(set Settings) {
	var next *config
	if !r.sealed.Load() {
		next = &config{limits: set.Limits.withDefaults(), clock: clock.New(set.Clock), cpu: clock.ProcessCPU(), fake: set.Clock != nil}
		next.clock.Resume(0)
		next.wall = time.Now().Round(0).UTC()
		next.origin = next.clock.Now()
	}
	set.Labels = set.Labels || set.Dated

	r.configMu.Lock()
	defer r.configMu.Unlock()
	if !r.sealed.Load() {
		r.config.Store(next)
	}
	if set.Labels && r.loadMode()&modeLabels == 0 && !goroutine.ReadsLabels() {
		r.Problem(LabelsLimited, nil)
	}
	if !goroutine.Quick() && !r.OwnClock() && r.loadMode()&modeSlowIDs == 0 { // a fake clock does not see the cost
		r.Problem(snapshot.SlowIDs, nil)
	}
	mode := uint32(modeOn)
	for bit, on := range map[uint32]bool{
		modePerRun: set.PerRun, modeTrace: set.Trace, modeSchedule: set.Schedule, modeLabels: set.Labels,
		modeDated: set.Dated, modeObserved: set.Observer != nil,
		modeSlowIDs: !goroutine.Quick(), modeUnsealed: !r.sealed.Load(),
	} {
		if on {
			mode |= bit
		}
	}
	kept := r.Limits().Inputs
	if set.Dated {
		kept *= candidatesPerInput
	}
	r.inputs.Store(int32(kept))
	if set.Trace {
		r.granularity.Store(r.Rate().Ticks(set.Granularity))
	}
	if set.Observer != nil {
		r.observer.Store(&set.Observer)
	} else {
		r.observer.Store(nil)
	}
	r.onMisuse.Store(&set.OnMisuse)
	r.untimed.ignored.Store(false)
	stdatomic.StoreUint32(&r.mode, mode)
}

// Disable stops recording the spans that start from now on.
func (r *Recorder) Disable() {
	r.configMu.Lock()
	defer r.configMu.Unlock()
	stdatomic.StoreUint32(&r.mode, 0)
}

func (r *Recorder) loadMode() uint32 { return stdatomic.LoadUint32(&r.mode) }

// Enabled reports whether spans are recorded.
func (r *Recorder) Enabled() bool { return r.loadMode()&modeOn != 0 }

// Tracing reports whether spans go on the timeline.
func (r *Recorder) Tracing() bool { return r.loadMode()&modeTrace != 0 }

// Limits returns the limits in force.
func (r *Recorder) Limits() *Limits { return &r.config.Load().limits }

// Rate returns the length of the clock's tick.
func (r *Recorder) Rate() clock.Rate { return r.config.Load().clock.Rate() }

// OwnClock reports whether the clock is the program's.
func (r *Recorder) OwnClock() bool { return r.config.Load().fake }

// Begun reports whether a span has started.
func (r *Recorder) Begun() bool { return r.sealed.Load() }

// begin returns the mode for a span that is about to start.
func (r *Recorder) begin() uint32 {
	mode := r.loadMode()
	if mode&modeUnsealed != 0 {
		r.seal()
	}
	return mode
}

// seal fixes the clock and the limits, as the first span is about to use them.
func (r *Recorder) seal() {
	r.configMu.Lock()
	if !r.sealed.Load() {
		r.onCounter = r.config.Load().clock.IsCounter()
		r.nanosPerTick = float64(r.Rate())
		r.millisecond = r.Rate().Ticks(time.Millisecond)
		r.sealed.Store(true)
	}
	stdatomic.AndUint32(&r.mode, ^uint32(modeUnsealed))
	waiting := r.atFirstSpan
	r.atFirstSpan = nil
	r.configMu.Unlock()
	for _, f := range waiting {
		f()
	}
}

// AtFirstSpan has the goroutine that starts the first span call f before it does. If there has been
// one, it calls f itself.
func (r *Recorder) AtFirstSpan(f func()) {
	r.configMu.Lock()
	sealed := r.sealed.Load()
	if !sealed {
		r.atFirstSpan = append(r.atFirstSpan, f)
	}
	r.configMu.Unlock()
	if sealed {
		f()
	}
}

// now reads the clock. It is valid once the recorder has been enabled.
func (r *Recorder) now() int64 { return r.config.Load().clock.Now() }

// take claims one unit of a limit, if there is one left.
func take(used *atomic.Int32, limit int) bool {
	if int(used.Inc()) <= limit {
		return true
	}
	used.Dec()
	return false
}
