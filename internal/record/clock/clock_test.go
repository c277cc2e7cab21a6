package clock

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestFromFuncNeverStepsBack(t *testing.T) {
	var now time.Duration
	c := New(func() time.Duration { return now })
	for _, step := range [][2]int64{{-5, -5}, {9, 9}, {3, 9}, {1<<62 + 1, 1<<62 + 1}} {
		now = time.Duration(step[0])
		if got := c.Rate().Duration(c.Now()); got != time.Duration(step[1]) {
			t.Errorf("at %d: %d, want %d", step[0], got, step[1])
		}
	}
}

// Readings are bracketed by the reference, so no pause can fail this.
func TestRawCounterCalibratesToTheMonotonicClock(t *testing.T) {
	c := newCalibration(sample)
	outerStart, start, innerStart := monotonic(), Raw(), monotonic()
	for monotonic()-innerStart < int64(finalBaseline) {
	}
	innerEnd, end, outerEnd := monotonic(), Raw(), monotonic()
	got := float64(c.rate().Duration(end - start))
	if got < 0.99*float64(innerEnd-innerStart) || got > 1.01*float64(outerEnd-outerStart) {
		t.Errorf("%v ns, want %d to %d", got, innerEnd-innerStart, outerEnd-outerStart)
	}
}

func TestCalibrationSurvivesASuspend(t *testing.T) {
	const ticksPerNano = 3
	for name, suspend := range map[string]func(*pair){
		"none":                func(*pair) {},
		"the counter runs on": func(now *pair) { now.ticks += ticksPerNano * int64(time.Minute) },
		"the counter stops":   func(now *pair) { now.nanos += int64(time.Minute) },
		"the counter resets":  func(now *pair) { now.ticks = 0 },
	} {
		for at := range 20 { // the early ones fall within the first estimate
			now, samples := pair{1 << 50, 0}, 0
			pass := func(d time.Duration) { now = pair{now.ticks + ticksPerNano*int64(d), now.nanos + int64(d)} }
			c := newCalibration(func() pair {
				pass(10 * time.Microsecond)
				if samples == at {
					suspend(&now)
				}
				samples++
				return now
			})
			for range 20 {
				pass(60 * time.Millisecond)
				got := c.rate().Duration(ticksPerNano * int64(200*time.Millisecond)).Round(time.Microsecond)
				if got != 200*time.Millisecond {
					t.Fatalf("%s at sample %d: 200ms reads as %v", name, at, got)
				}
			}
			if c.final.Load() == nil {
				t.Errorf("%s at sample %d: the rate is not final", name, at)
			}
		}
	}
}

func TestCalibrationEndsWhileTimeIsFaked(t *testing.T) {
	if !haveCounter {
		t.Skip("this build calibrates nothing")
	}
	synctest.Test(t, func(t *testing.T) {
		if c := newCalibration(sample); c.rate() <= 0 {
			t.Errorf("rate = %v", c.rate())
		}
	})
}

func TestOnlyTheKernelsSourceIsTrusted(t *testing.T) {
	file := filepath.Join(t.TempDir(), "current_clocksource")
	if isKernelSource(file) {
		t.Error("trusted with no file")
	}
	for source, want := range map[string]bool{kernelName + "\n": true, "kvm-clock\n": false} {
		if err := os.WriteFile(file, []byte(source), 0o600); err != nil || isKernelSource(file) != want {
			t.Errorf("%q: want %v (%v)", source, want, err)
		}
	}
}
