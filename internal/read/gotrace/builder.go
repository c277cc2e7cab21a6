package gotrace

import (
	"maps"
	"math"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A builder turns events into a graph.
type builder struct {
	opts Options
	// unpaired says that the trace has gone through a rawTrace that unpaired its regions.
	unpaired bool
	// gcPercent is the collector's setting from before the graph grew large, or nil.
	gcPercent *int
	graph     replay.Graph
	origin    trace.Time
	start     time.Time // the wall clock at origin, if it is known
	now       time.Duration

	goroutines map[trace.GoID]*goroutine
	running    []*goroutine
	leaving    []*goroutine // have exited, and may yet get a mark
	classes    map[classKey]*class
	stacks     map[trace.Stack]stack // of this generation
	sites      map[site]*site
	callers    map[string]*caller
	// disowned has the rows of the goroutines that turned out to be the system's.
	disowned map[int32]bool

	// procs is GOMAXPROCS, and cpus the real cores, or 0 if that is unknown.
	procs, cpus int
	settings    []setting
	// These grow with time: spare while a processor is free, served as each running goroutine is
	// on a real core, and worked as all are.
	spare          time.Duration
	served, worked float64
	firstCPU       replay.CPUMark
	objects        int64 // the bytes on the heap

	waits     map[waitKey]time.Duration
	elders    map[string]*cohort
	cohorts   []*cohort
	handoffs  map[semaphore]*handoffs
	pools     []*pool
	contests  []*contest
	contestOf map[contestKey]*contest
	sleeps    map[*site][]sleep
	turn      turn
	paces     []*pace
	writes    []write
	// Of the program's tasks, latest ended last, and lastDone is the last that ended a goroutine or an outermost span.
	latest, lastDone replay.TaskID

	spans
	profile profile
	holdups []holdup
	id      string
	notes   []string
	// flushed says that no span has started since the program called Flush. The run then ended with the
	// task last, and waitsThen are its waits.
	flushed, startedByUs bool
	last                 replay.TaskID
	flushedAt            time.Duration
	flusher              *goroutine
	waitsThen            map[waitKey]time.Duration
}

type waitKey struct {
	row, behind int32
	reason      schedule.Reason
	at          *site
}

func newBuilder(opts Options) *builder {
	b := &builder{
		opts:       opts,
		goroutines: map[trace.GoID]*goroutine{},
		classes:    map[classKey]*class{},
		stacks:     map[trace.Stack]stack{},
		callers:    map[string]*caller{},
		disowned:   map[int32]bool{},
		sites:      map[site]*site{},
		waits:      map[waitKey]time.Duration{},
		elders:     map[string]*cohort{},
		handoffs:   map[semaphore]*handoffs{},
		contestOf:  map[contestKey]*contest{},
		sleeps:     map[*site][]sleep{},
		latest:     replay.None,
		lastDone:   replay.None,
		spans:      newSpans(),
		profile:    newProfile(),
	}
	b.graph.Details = []string{""}
	return b
}

// tick moves the time on. It never goes back, though a mark may seem to be a little ahead of the next event.
func (b *builder) tick(at trace.Time) {
	if b.origin == 0 {
		b.origin = at
	}
	now := max(b.now, at.Sub(b.origin))
	b.forgetExited(now)
	passed := now - b.now
	n := len(b.running)
	if n < b.procs {
		b.spare += passed
	}
	onCores := n
	if b.cpus > 0 {
		onCores = min(n, b.cpus)
	}
	b.worked += float64(passed) * float64(onCores)
	b.served += float64(passed) * float64(max(1, onCores)) / float64(max(1, n))
	b.now = now
}

func (b *builder) event(ev *trace.Event) {
	b.tick(ev.Time())
	switch ev.Kind() {
	case trace.EventSync:
		clear(b.stacks)
		clear(b.profile.known)
		if clock := ev.Sync().ClockSnapshot; clock != nil && b.start.IsZero() {
			b.start = clock.Wall.Add(-clock.Trace.Sub(b.origin)).UTC()
		}
	case trace.EventStateTransition:
		if change := ev.StateTransition(); change.Resource.Kind == trace.ResourceGoroutine {
			b.transition(ev, &change)
		}
	case trace.EventStackSample:
		b.noteSample(ev)
	case trace.EventMetric:
		b.metric(ev.Metric(), ev.Goroutine())
	case trace.EventLabel: // only the collector's workers get one
		if label := ev.Label(); label.Resource.Kind == trace.ResourceGoroutine {
			b.disown(b.goroutine(label.Resource.Goroutine()))
		}
	case trace.EventLog:
		if g := b.goroutine(ev.Goroutine()); g.role == g.class.unseen {
			b.see(g, b.stackOf(ev.Stack()))
		}
	case trace.EventRegionBegin, trace.EventRegionEnd:
		b.region(b.goroutine(ev.Goroutine()), ev.Region().Type, b.beginsRegion(ev))
	case trace.EventTaskBegin:
		b.beginTask(b.goroutine(ev.Goroutine()), ev.Task())
	case trace.EventTaskEnd:
		b.endTask(ev.Task().ID)
	}
}

func (b *builder) metric(m trace.Metric, on trace.GoID) {
	switch m.Name {
	case "/memory/classes/heap/objects:bytes":
		objects := int64(m.Value.Uint64())
		if g := b.goroutines[on]; g != nil && g.task != replay.None && !g.system && 0 < b.objects && b.objects < objects {
			b.graph.Allocate(g.task, objects-b.objects)
		}
		b.objects = objects
	case "/gc/heap/goal:bytes": // it follows the count of what a collection has marked
		b.graph.Heap = append(b.graph.Heap, replay.HeapSize{At: b.now, Bytes: b.objects})
	case "/sched/gomaxprocs:threads":
		b.setProcs(int(min(m.Value.Uint64(), math.MaxInt16)), b.goroutines[on])
	}
}

// noteCPU takes a mark of the process's CPU time.
func (b *builder) noteCPU(used time.Duration) {
	if used == 0 || b.flushed {
		return
	}
	worked := time.Duration(b.worked)
	if len(b.graph.CPUMarks) == 0 {
		b.firstCPU = replay.CPUMark{Used: used, Worked: worked}
	}
	b.graph.CPUMarks = append(b.graph.CPUMarks, replay.CPUMark{At: b.now, Used: used - b.firstCPU.Used, Worked: worked - b.firstCPU.Worked})
}

// flush takes the mark of a Flush on g. Unless more spans follow, the run ends here.
func (b *builder) flush(g *goroutine) {
	if b.flushed {
		return
	}
	b.split(g)
	b.flushed = true
	b.flushedAt = b.now
	b.flusher = g
	clear(b.afterFlush)
	b.last = g.previous
	if b.last == replay.None {
		b.last = b.latest
	}
	b.waitsThen = b.waitsSoFar()
}

// waitsSoFar has those that have not ended too, if they are in a span. Outside one, such a
// goroutine is only idle.
func (b *builder) waitsSoFar() map[waitKey]time.Duration {
	waits := maps.Clone(b.waits)
	for _, g := range b.goroutines {
		if g.state == trace.GoWaiting && len(g.open) > 0 && !g.system && !g.block.isOwn() {
			waits[waitKey{b.rowOf(g.block.label), replay.None, g.block.reason, g.block.at}] += b.now - g.block.since
		}
	}
	return waits
}

// finish completes the graph, and reports whether anything ran.
func (b *builder) finish() bool {
	b.forgetExited(math.MaxInt64)
	if !b.flushed {
		b.last = b.cutShort(nil)
	}
	for _, g := range b.running {
		b.closeTask(g, b.now)
	}
	if !b.flushed {
		if b.last == replay.None {
			b.last = b.latest
		}
		b.waitsThen = b.waitsSoFar()
	}
	for k, blocked := range b.waitsThen {
		if b.disowned[k.row] {
			continue
		}
		if b.disowned[k.behind] {
			k.behind = replay.None
		}
		w := replay.RowWait{Row: k.row, Behind: k.behind, Reason: k.reason, Blocked: blocked}
		if k.at != nil {
			w.At = k.at.line
		}
		b.graph.Waits = append(b.graph.Waits, w)
	}
	b.nameRoles()
	for _, g := range b.goroutines {
		b.endLoop(g)
	}
	b.guessTickers()
	b.joinRest()
	b.settleContests()
	b.poolHandoffs()
	b.poolJobs()
	b.discountLateTimers()
	if b.last == replay.None {
		return false
	}
	b.settleCores(b.graph.Task(b.last).End())
	return true
}

func (b *builder) rowOf(label int32) int32 { return b.graph.Labels[label].Row }

func (b *builder) addLabel(l replay.Label) int32 {
	b.graph.Labels = append(b.graph.Labels, l)
	return int32(len(b.graph.Labels) - 1)
}

func (b *builder) addRow(name schedule.Name) int32 {
	b.graph.Rows = append(b.graph.Rows, name)
	b.graph.Owed = append(b.graph.Owed, 0)
	return int32(len(b.graph.Rows) - 1)
}
