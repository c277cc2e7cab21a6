package replay

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

const ms = time.Millisecond

// A run is a made-up graph. Its times are in milliseconds.
type run struct{ Graph }

func newRun(cores int) *run { return &run{Graph{Cores: cores, Details: []string{""}}} }

// add adds a task named "ROW" or "ROW INPUT". It was last waiting for the last of after.
func (r *run) add(kind Kind, name string, begin, end time.Duration, after ...TaskID) TaskID {
	name, detail, _ := strings.Cut(name, " ")
	if !slices.Contains(r.Details, detail) {
		r.Details = append(r.Details, detail)
	}
	r.Rows = append(r.Rows, schedule.Name{Name: name})
	r.Labels = append(r.Labels, Label{Row: int32(len(r.Rows) - 1), Detail: int32(slices.Index(r.Details, detail)), Parent: None})
	id := r.Add(Task{Begin: begin * ms, Length: (end - begin) * ms, Label: int32(len(r.Labels) - 1), Cause: None, Kind: kind})
	for _, on := range after {
		r.Depend(id, on)
		r.Task(id).Cause = on
	}
	return id
}

func (r *run) work(name string, begin, end time.Duration, after ...TaskID) TaskID {
	return r.add(Work, name, begin, end, after...)
}

func savings(s *schedule.Schedule) string {
	var list []string
	for _, r := range s.Rows {
		list = append(list, fmt.Sprint(r.Name.Name, " ", *r.Saving))
	}
	return strings.Join(list, ", ")
}

func path(s *schedule.Schedule) string {
	var list []string
	for _, step := range s.Path {
		list = append(list, strings.Join(strings.Fields(fmt.Sprint(step.Name.Name, " ", step.Detail, " ", step.Duration)), " "))
	}
	return strings.Join(list, ", ")
}

func TestReplay(t *testing.T) {
	for _, c := range []struct {
		name          string
		cores         int
		build         func(*run) TaskID
		savings, path string
		on            [3]time.Duration // one, two and 64 cores
	}{
		{
			"work beside the main line saves nothing", 2,
			func(r *run) TaskID {
				first := r.work("load a", 0, 20)
				beside := r.work("beside", 20, 50, first)
				return r.work("link", 120, 130, beside, r.work("main", 20, 120, first))
			},
			"main 50ms, load 10ms, link 5ms, beside 0s", "load a 20ms, main 100ms, link 10ms", [3]time.Duration{160, 130, 130},
		},
		{
			"the last of a group helps until the one before decides", 2,
			func(r *run) TaskID { return r.work("link", 100, 110, r.work("nearly", 0, 80), r.work("last", 0, 100)) },
			"last 20ms, link 5ms, nearly 0s", "last 100ms, link 10ms", [3]time.Duration{190, 110, 110},
		},
		{
			"work that only holds the cores counts", 1,
			func(r *run) TaskID {
				r.Need(r.work("hog", 0, 80))
				return r.work("last", 80, 100)
			},
			"hog 40ms, last 10ms", "(queued) 80ms, last 20ms", [3]time.Duration{100, 80, 80},
		},
		{
			"a sleep shrinks with its row, and needs no core", 1,
			func(r *run) TaskID {
				other := r.work("other", 0, 30)
				return r.work("fetch", 80, 100, other, r.add(Pause, "fetch", 0, 80))
			},
			"fetch 50ms, other 0s", "fetch 100ms", [3]time.Duration{100, 100, 100},
		},
		{
			"a wait for the collector does not", 1,
			func(r *run) TaskID { return r.work("a", 80, 100, r.add(Delay, "a", 0, 80)) },
			"a 10ms", "a 100ms", [3]time.Duration{100, 100, 100},
		},
		{
			"a build's actions keep their cores", 2,
			func(r *run) TaskID {
				r.Exclusive = true
				return r.work("link", 80, 100, r.work("build a", 0, 40), r.work("build b", 0, 40), r.work("build c", 40, 80))
			},
			"build 40ms, link 10ms", "(queued) 40ms, build c 40ms, link 20ms", [3]time.Duration{140, 100, 60},
		},
		{
			"any holder hands a slot on", 4,
			func(r *run) TaskID {
				x := r.work("x", 0, 60)
				y := r.work("y", 0, 80)
				long := r.work("long", 60, 160)
				short := r.work("short", 80, 90)
				r.Task(long).Cause, r.Task(short).Cause = x, y
				r.Pool([]Handoff{{x, r.Depend(long, x)}, {y, r.Depend(short, y)}}, "")
				r.Need(short)
				return long
			},
			"long 50ms, x 30ms, y 20ms, short 0s", "x 60ms, long 100ms", [3]time.Duration{250, 160, 160},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRun(c.cores)
			s := r.Analyze(c.build(r))
			if s.Withheld != "" {
				t.Fatal(s.Withheld)
			}
			on := [3]time.Duration{s.On(1) / ms, s.On(2) / ms, s.On(64) / ms}
			if savings(s) != c.savings || path(s) != c.path || on != c.on {
				t.Errorf("got %s\nand %s\nand %d", savings(s), path(s), on)
			}
		})
	}
}

func TestForecastIsWithheld(t *testing.T) {
	for want, build := range map[string]func(*run) TaskID{
		"something held it up": func(r *run) TaskID { return r.work("b", 90, 100, r.work("a", 0, 10)) },
		"The machine was busy": func(r *run) TaskID {
			r.CPUMarks = []CPUMark{{}, {100 * ms, 30 * ms, 100 * ms}}
			return r.work("a", 0, 100)
		},
	} {
		r := newRun(2)
		s := r.Analyze(build(r))
		if !strings.Contains(s.Withheld, want) || s.Rows[0].Saving != nil || s.Forecast != nil || len(s.Path) == 0 {
			t.Errorf("got %+v, want it withheld as %q", s, want)
		}
	}
}

func TestCoresAreUnknownIfTheKernelDidTheWork(t *testing.T) {
	r := newRun(2)
	r.CPUMarks = []CPUMark{{}, {100 * ms, 100 * ms, 10 * ms}}
	s := r.Analyze(r.work("a", 90, 100, r.add(Pause, "a", 0, 90)))
	if savings(s) != "a 50ms" || s.Forecast != nil || !strings.Contains(s.Withheld, "C code") {
		t.Errorf("got %+v", s)
	}
}

func TestIdleStretchesAndWaits(t *testing.T) {
	r := newRun(2)
	last := r.work("link app", 400, 1000, r.work("parse a", 0, 400), r.work("parse b", 0, 400))
	r.Waits = []RowWait{
		{0, 2, schedule.Lock, "a.go:1", 30 * ms},
		{1, 2, schedule.Lock, "b.go:2", 50 * ms},
		{2, None, schedule.IO, "", 10 * ms},
	}
	s := r.Analyze(last)
	waits := []schedule.Wait{
		{Name: schedule.Name{Name: "parse"}, Reason: schedule.Lock, Behind: "link", Blocked: 80 * ms, At: "b.go:2"},
		{Name: schedule.Name{Name: "link"}, Reason: schedule.IO, Blocked: 10 * ms},
	}
	if !slices.Equal(s.Waits, waits) {
		t.Errorf("waits = %+v", s.Waits)
	}
	if len(s.Idle) != 1 || s.Idle[0].Start.Round(10*ms) != 400*ms || s.Idle[0].Busy != 1 ||
		s.Idle[0].Name.Name != "link" || s.Idle[0].Detail != "app" {
		t.Errorf("idle = %+v", s.Idle)
	}

	data, err := json.Marshal(s)
	back := new(schedule.Schedule)
	if err != nil || json.Unmarshal(data, back) != nil || back.Check() != nil || !reflect.DeepEqual(back, s) {
		t.Errorf("read back as %+v, %v", back, err)
	}
}

func TestLongChain(t *testing.T) {
	const steps = 100_000
	r := newRun(1)
	last := r.work("a", 0, 1)
	for i := time.Duration(1); i < steps; i++ {
		last = r.work([]string{"a", "b"}[i%2], i, i+1, last)
	}
	s := r.Analyze(last)
	var sum time.Duration
	for _, step := range s.Path {
		sum += step.Duration
	}
	if len(s.Path) > mostSteps || sum != steps*ms || savings(s) != "a 25s, b 25s" {
		t.Errorf("%d steps add up to %v; %s", len(s.Path), sum, savings(s))
	}
}

func TestPreemptedStepStartsWhenItDid(t *testing.T) {
	r := newRun(1)
	last := r.work("load", 0, 10)
	for _, begin := range []time.Duration{12, 30, 50} {
		last = r.work("fold", begin, begin+5, last)
	}
	s := r.Analyze(r.work("emit", 55, 60, last))
	var starts []time.Duration
	for _, step := range s.Path {
		starts = append(starts, *step.Start/ms)
	}
	if path(s) != "load 10ms, (queued) 2ms, fold 15ms, (queued) 28ms, emit 5ms" ||
		!slices.Equal(starts, []time.Duration{0, 10, 12, 17, 55}) {
		t.Errorf("got %s, from %d", path(s), starts)
	}
}

func TestCoresChangeWhereTheProgramChangedThem(t *testing.T) {
	r := newRun(2)
	r.Resize(None, 1)
	serial := r.work("scan", 20, 60, r.work("load", 0, 20))
	beside := r.work("index", 60, 80)
	both := r.work("index", 80, 80, serial, beside)
	r.Resize(both, 2)
	s := r.Analyze(r.work("fold", 180, 180, r.work("fold", 80, 180, both), r.work("fold", 80, 180, both)))
	if savings(s) != "fold 50ms, scan 20ms, index 10ms, load 10ms" || s.On(1) != 280*ms || s.On(4) != 160*ms {
		t.Errorf("got %s, and %v", savings(s), s.Forecast)
	}
}
