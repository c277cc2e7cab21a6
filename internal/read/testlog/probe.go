package testlog

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// FromProbe reads what the probe logged in a process that ran from start to end. Each line has an event,
// the time and the process's CPU time in nanoseconds, and a word. A last line that is cut short is left out.
func FromProbe(pkg, log string, start, end time.Time) (*Binary, error) {
	b := newBuilder(pkg, start, Init)
	for line := range strings.Lines(log[:strings.LastIndexByte(log, '\n')+1]) {
		event, rest, _ := strings.Cut(line[:len(line)-1], " ")
		clock, rest, _ := strings.Cut(rest, " ")
		used, word, _ := strings.Cut(rest, " ")
		at, clockErr := strconv.ParseInt(clock, 10, 64)
		cpu, cpuErr := strconv.ParseInt(used, 10, 64)
		if clockErr != nil || cpuErr != nil {
			return nil, fmt.Errorf("the tests of %s: cannot read the event %q", pkg, line)
		}
		b.HasCPU = b.HasCPU || cpu > 0
		b.advance(time.Unix(0, min(at, end.UnixNano())), time.Duration(cpu))
		switch event {
		case "main":
			b.rename(Main)
		case "mixed":
			b.rename(Outside)
		case "parallel":
			b.Parallel, _ = strconv.Atoi(word) // 0 is unknown
		case "run":
			b.start(word)
		case "pause":
			b.pause(word)
		case "cont":
			b.proceed(word)
		case "stop":
			if t := b.live[word]; t != nil && t.parallel > 0 {
				b.rest(t)
			} else {
				b.end(word)
			}
		}
	}
	b.advance(end, 0)
	return b.finish(), nil
}
