package recorded

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"slices"

	"github.com/passtime/passtime/internal/output/flush"
	"github.com/passtime/passtime/internal/output/recording"
	"github.com/passtime/passtime/internal/read/gotrace"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/internal/sampler/heap"
	"github.com/passtime/passtime/internal/sampler/place"
	"github.com/passtime/passtime/report"
)

// readNotes returns those that are whole. The process may have ended in the middle of the last, or before the first.
func readNotes(path string) (all []recording.Notes) {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // nothing was written
	for lines := json.NewDecoder(file); ; {
		var notes recording.Notes
		if lines.Decode(&notes) != nil {
			return all
		}
		all = append(all, notes)
	}
}

// addSamples gives the snapshot its CPU time and bytes.
func (p *process) addSamples(notes []recording.Notes) {
	recorded := p.Trace.Recorded
	mirror := record.NewMirror(p.Snapshot)
	nodes := map[uint32]*stacks.Node{}
	for _, id := range slices.Sorted(maps.Keys(recorded.Nodes)) { // so parents come first
		n := recorded.Nodes[id]
		nodes[id] = mirror.Node(nodes[n.Parent], stacks.Info{Group: n.Group, Name: n.Name, Title: n.Title, Instance: int(n.Instance)})
	}
	frames := map[uintptr]place.Frame{}
	folder := place.NewFolder(func(pc uintptr) place.Frame { return frames[pc] }, true)
	for _, c := range recorded.Calls {
		nodes[c.ID] = mirror.Node(nodes[c.Parent], stacks.Info{Group: c.Group, Name: c.Name, Title: c.Title})
		mirror.Add(nodes[c.ID], c.Count, c.Self, c.Elapsed)
		folder.AddCalled(nodes[c.ID], folder.StackOf(c.Stack))
	}
	folder.NoSpans = len(nodes) == 0
	for i := range notes {
		maps.Copy(frames, notes[i].Frames)
		folder.AddEvidence(&notes[i].Evidence, func(id uint32) *stacks.Node { return nodes[id] })
	}

	var owned []place.Sample
	for i := range recorded.Samples {
		sample := &recorded.Samples[i]
		node, input := sample.Owner()
		owner := place.Owner{Node: nodes[node], Input: input, Ended: sample.Ended}
		owned = append(owned, place.Sample{Owner: owner, Stack: folder.StackOf(sample.Stack), CPU: evidence.SamplePeriod})
	}
	used := recorded.LastCPU
	if !recorded.Flushed { // the trace may have ended long before the process did
		used = max(used, p.Snapshot.ProcessCPU)
	}
	folder.AddEarly(recorded.FirstCPU)
	folder.AddCPU(owned, used-recorded.FirstCPU)
	folder.AddHeap(wholeHeap(notes, recorded.PeakHeap, folder))

	samples, own := folder.Take()
	samples.Sampled = true
	p.OwnCPU = own
	refundLeaks(mirror, p.Snapshot, recorded.Leaks, nodes)
	p.Snapshot = mirror.Snapshot(samples)
	p.Snapshot.ProcessCPU = max(0, used-own)
	p.shareSources()
	for i := range notes {
		switch cost := notes[i].Flush; {
		case recorded.Flushed && cost.FromCPU >= recorded.LastCPU:
			p.Own += cost.Elapsed
			p.OwnCPU += cost.CPU
		case !recorded.Flushed && cost.FromCPU+cost.CPU >= recorded.LastCPU: // other goroutines worked on until the writing began
			p.Own += cost.Writing
		}
	}
	if recorded.Flushed {
		flush.AddNeverEnded(p.Snapshot)
	}
}

// shareSources gives the schedule's functions the snapshot's lines, so that a report has one for each.
// Only the heap's call stacks tell where a function begins.
func (p *process) shareSources() {
	sources := map[string]string{}
	for _, f := range p.Snapshot.Functions {
		sources[f.Function] = f.Source
	}
	for i := range p.Trace.Schedule.Functions {
		if f := &p.Trace.Schedule.Functions[i]; f.IsOwn() {
			f.Source = cmp.Or(sources[f.Name], f.Source)
		}
	}
}

const smallHeap = 16 << 20

// wholeHeap adds up the readings of the heap profile. The trace has every collection, and so knows the peak best.
func wholeHeap(notes []recording.Notes, peak int64, folder *place.Folder) *heap.Reading {
	var (
		whole     heap.Reading
		callStack [][]uintptr
		allocated []int64 // by call stack
		parts     []recording.Bytes
		partsOf   int64
	)
	for i := range notes {
		n := &notes[i]
		callStack = append(callStack, n.Stacks...)
		allocated = append(allocated, make([]int64, len(n.Stacks))...)
		for _, bytes := range n.Allocated {
			allocated[bytes[0]] += bytes[1]
		}
		if n.Flush == (recording.Cost{}) {
			whole.Behind = n.Behind
		}
		whole.Unsampled += n.Unsampled
		whole.RateChanged = whole.RateChanged || n.RateChanged
		peak = max(peak, n.PeakHeap)
		if len(n.Peak) > 0 {
			parts = n.Peak
			partsOf = n.PartsOf
		}
	}
	for i, bytes := range allocated {
		whole.Allocated = append(whole.Allocated, heap.Allocation{Stack: callStack[i], Bytes: bytes})
	}
	// Without any parts there is no telling how much is passtime's, and of a small heap that may be nearly all.
	if len(parts) > 0 || peak >= smallHeap {
		whole.PeakHeap = peak
	}
	for _, bytes := range parts {
		// The parts of a much lower peak say nothing of this one, but what passtime holds changes little.
		if part := (heap.Allocation{Stack: callStack[bytes[0]], Bytes: bytes[1]}); heap.IsNear(partsOf, peak) || folder.IsOwn(part) {
			whole.Peak = append(whole.Peak, part)
		}
	}
	return &whole
}

// refundLeaks takes back what the process charged to spans whose goroutines had exited, as it could not know.
func refundLeaks(mirror *record.Mirror, s *report.Snapshot, leaks []gotrace.Leak, nodes map[uint32]*stacks.Node) {
	for _, process := range s.Processes {
		innermost := map[int64]*report.OpenSpan{}
		for i := range process.Open {
			innermost[process.Open[i].Goroutine] = &process.Open[i]
		}
		for _, leak := range leaks {
			if open := innermost[leak.Goroutine]; open != nil && !open.Waiting {
				excess := min(max(0, process.Start.Add(process.Taken).Sub(leak.At)), open.Self)
				open.Self -= excess
				mirror.Refund(nodes[leak.Node], excess)
			}
		}
	}
}
