package recording

import (
	"os"
	"strconv"
	"testing"
	"time"
)

// countingSpans has the number of its collections as its times.
type countingSpans struct {
	Spans
	count     int
	collected chan int
}

func (s *countingSpans) Collect(bool) ([]byte, error) {
	s.count++
	select {
	case s.collected <- s.count:
	default:
	}
	return []byte(strconv.Itoa(s.count)), nil
}

func TestTimesGoOnWhileNoOneTakesTheTicks(t *testing.T) {
	spans := &countingSpans{collected: make(chan int, 10)}
	run := newRunFiles(t.TempDir())
	k := newTimekeeper(spans, run)
	k.start()
	for range 3 {
		select {
		case <-spans.collected:
		case <-time.After(time.Minute):
			t.Fatal("the writes have stopped")
		}
	}
	k.stop()
	k.complete(func(err error) {
		if text, _ := os.ReadFile(run.stem + TimesSuffix); err != nil || string(text) != strconv.Itoa(spans.count) || spans.count < 4 {
			t.Errorf("the file has %q after %d collections, with the error %v", text, spans.count, err)
		}
	})
}
