package sampler

import (
	"bytes"
	"runtime/pprof"
	"sync"
	"time"

	"github.com/google/pprof/profile"

	"github.com/passtime/passtime/internal/record/goroutine"
)

// A portableProfiler uses only the exported API. Its samples have no time, so it cannot tell
// those that came after their span had ended.
type portableProfiler struct {
	done chan struct{}

	mu   sync.Mutex
	data bytes.Buffer
}

func startPortable() profiler {
	p := &portableProfiler{done: make(chan struct{})}
	if pprof.StartCPUProfile(p) != nil {
		return nil
	}
	return p
}

// Write comes only once the profiler has stopped.
func (p *portableProfiler) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.data.Len() == 0 && len(b) > 0 {
		close(p.done)
	}
	return p.data.Write(b)
}

func (p *portableProfiler) ended() <-chan struct{} { return p.done }

func (p *portableProfiler) stop() { pprof.StopCPUProfile() }

// take returns nothing if the program has stopped the profile, and it is only half written.
func (p *portableProfiler) take() (samples []cpuSample) {
	p.mu.Lock()
	defer p.mu.Unlock()
	parsed, err := profile.ParseData(p.data.Bytes())
	if err != nil {
		return nil
	}
	for _, s := range parsed.Sample {
		sample := cpuSample{cpu: time.Duration(s.Value[len(s.Value)-1])}
		for _, location := range s.Location {
			sample.stack = append(sample.stack, uintptr(location.Address)+1) // a profile has the call, and a stack the return
		}
		var labels []goroutine.Label
		for key, values := range s.Label {
			labels = append(labels, goroutine.Label{Key: key, Value: values[0]})
		}
		sample.labels = &goroutine.NewLabels[struct{}](nil, labels...).Labels
		samples = append(samples, sample)
	}
	return samples
}
