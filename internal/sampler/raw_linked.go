//go:build gc && !purego

package sampler

import (
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
	"unsafe"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/sampler/evidence"
)

// The runtime keeps this available on purpose.
//
//go:linkname readProfile runtime/pprof.readProfile
func readProfile() (records []uint64, labels []unsafe.Pointer, eof bool)

// handsOverAtOnce reports whether samples can be had without stopping the profiler. Elsewhere the
// runtime wakes their reader only when its buffer is half full.
func handsOverAtOnce() bool {
	return goroutine.ReadsLabels() && (runtime.GOOS == "darwin" || runtime.GOOS == "ios")
}

// A rawProfiler reads the runtime's own records, since package pprof drops a sample's time.
//
// The records may have only one reader. So it starts a profile through package pprof, which then
// refuses the program's, and ends that one's records at once. Package pprof's goroutine goes on to
// write the empty profile, and that Write does all the reading. A StopCPUProfile, whoever calls it,
// ends the records and waits for that goroutine, so no second reader can start before this one is done.
type rawProfiler struct {
	started, done chan struct{}
	once          sync.Once

	mu      sync.Mutex
	samples []cpuSample
}

// startProfiler returns nil if the program has the profiler.
func startProfiler() profiler {
	if !goroutine.ReadsLabels() {
		return startPortable()
	}
	p := &rawProfiler{started: make(chan struct{}), done: make(chan struct{})}
	if pprof.StartCPUProfile(p) != nil {
		return nil
	}
	runtime.SetCPUProfileRate(0)
	<-p.started
	return p
}

func (p *rawProfiler) Write(b []byte) (int, error) {
	p.once.Do(func() {
		runtime.SetCPUProfileRate(int(time.Second / evidence.SamplePeriod))
		close(p.started)
		defer close(p.done)
		for eof := false; !eof; {
			var (
				records []uint64
				labels  []unsafe.Pointer
			)
			records, labels, eof = readProfile()
			p.add(records, labels)
			if len(records) == 0 && !eof {
				time.Sleep(evidence.SamplePeriod)
			}
		}
	})
	return len(b), nil
}

// add copies records. Each is its length, a time, a count and a call stack. One without a stack gives
// the rate, and one without a count says that samples were lost.
func (p *rawProfiler) add(records []uint64, labels []unsafe.Pointer) {
	const header = 3
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, label := range labels {
		if len(records) < header || records[0] < header || records[0] > uint64(len(records)) {
			return
		}
		record := records[:records[0]]
		records = records[len(record):]
		if len(record) == header || record[2] == 0 {
			continue
		}
		stack := make([]uintptr, len(record)-header)
		for i := range stack {
			stack[i] = uintptr(record[header+i])
		}
		cpu := time.Duration(record[2]) * evidence.SamplePeriod
		p.samples = append(p.samples, cpuSample{stack, cpu, (*goroutine.Labels)(label), int64(record[1])})
	}
}

func (p *rawProfiler) ended() <-chan struct{} { return p.done }

func (p *rawProfiler) take() []cpuSample {
	p.mu.Lock()
	defer p.mu.Unlock()
	samples := p.samples
	p.samples = nil
	return samples
}

func (p *rawProfiler) stop() {
	// This comes first in case the program's own StopCPUProfile came before the records began, and is waiting.
	runtime.SetCPUProfileRate(0)
	pprof.StopCPUProfile()
	<-p.done
}
