package schedule

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const ms = time.Millisecond

var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// process returns the schedule of one that begins at some millisecond and runs "NAME MILLISECONDS" one after another.
// The row await waits for a child, and each row is a function too. Work would take half as long on four cores.
func process(begin time.Duration, steps ...string) *Schedule {
	s := &Schedule{Start: epoch.Add(begin * ms), Cores: 2}
	for _, step := range steps {
		var (
			name   Name
			length time.Duration
		)
		if _, err := fmt.Sscan(step, &name.Name, &length); err != nil {
			panic(err)
		}
		length *= ms
		row := Row{Name: name, OnPath: length, Saving: new(length / 2)}
		function := Function{Name: name.Name, Time: length, Saving: row.Saving}
		if name.Name == "await" {
			s.Awaits = append(s.Awaits, Await{Name: name, Start: s.Elapsed, End: s.Elapsed + length})
			function.Awaiting = length
		} else {
			row.Running = length
		}
		s.Rows = append(s.Rows, row)
		s.Functions = append(s.Functions, function)
		s.Path = append(s.Path, Step{Name: name, Start: new(s.Elapsed), Duration: length})
		s.Elapsed += length
		s.Running += row.Running
	}
	s.Forecast = []Forecast{{2, s.Elapsed}, {4, s.Elapsed - s.Running/2}}
	s.Slices = []Slice{{Busy: [][2]int{{0, 100}}}}
	return s
}

func savingsOf(s *Schedule) string {
	var list []string
	for _, r := range s.Rows {
		list = append(list, r.Name.Name+" "+r.SavingText())
	}
	return strings.Join(list, ", ")
}

func TestNoSavingsAfterARecordingThatEndsEarly(t *testing.T) {
	for elapsed, withheld := range map[time.Duration]bool{105 * ms: false, 400 * ms: true} {
		cut := process(0, "parse 100")
		cut.Cut = true
		s := Compose([]*Schedule{cut}, epoch, elapsed)
		if (s.Rows[0].Saving == nil) != withheld || strings.Contains(s.Withheld, "ends early") != withheld {
			t.Errorf("of %v: got %s, and %q", elapsed, savingsOf(s), s.Withheld)
		}
	}
}

func TestCompose(t *testing.T) {
	for _, c := range []struct {
		name          string
		parts         []*Schedule
		elapsed       time.Duration
		path, savings string
		onFour        time.Duration
	}{
		{
			"one that ends early", []*Schedule{process(100, "parse 400")}, 1000,
			"(not recorded) 100ms, parse 400ms, (not recorded) 500ms", "parse 200ms", 800,
		},
		{
			"in turn", []*Schedule{process(700, "link 500"), process(0, "parse 300"), process(300, "parse 300")}, 1200,
			"parse 600ms, (not recorded) 100ms, link 500ms", "parse 300ms, link 250ms", 650,
		},
		{
			"runs far apart", []*Schedule{process(0, "parse 400"), process(60_000, "parse 400")}, 1000,
			"parse 400ms, (not recorded) 200ms, parse 400ms", "parse 400ms", 600,
		},
		{
			"no command", []*Schedule{process(0, "parse 400"), process(60_000, "link 200")}, 0,
			"parse 400ms, link 200ms", "parse 200ms, link 100ms", 300,
		},
		{
			"side by side", []*Schedule{process(0, "long 1000"), process(0, "short 800"), process(1000, "link 200")}, 1200,
			"long 1s, link 200ms", "long 200ms, link 100ms, short 0", 0,
		},
		{
			"a child", []*Schedule{process(0, "plan 400", "await 1000"), process(600, "compile 800")}, 1400,
			"plan 400ms, await 200ms, compile 800ms", "compile 400ms, plan 200ms, await 100ms", 800,
		},
		{
			"two children at once", []*Schedule{process(0, "await 1000"), process(10, "long 990"), process(10, "short 890")}, 1000,
			"await 10ms, long 990ms", "long 100ms, await 5.00ms, short 0", 0,
		},
		{
			"a grandchild", []*Schedule{process(0, "await 1000"), process(0, "plan 200", "await 790"), process(200, "compile 780")}, 1000,
			"plan 200ms, compile 780ms, await 20ms", "compile 390ms, plan 100ms, await 10.0ms", 510,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			// A sum of sums must be the sum of all.
			first := Compose(c.parts[:1], epoch, c.elapsed*ms)
			s := Compose(append([]*Schedule{first}, c.parts[1:]...), epoch, c.elapsed*ms)
			var (
				steps []string
				at    time.Duration
			)
			for _, step := range s.Path {
				if *step.Start != at {
					t.Errorf("%s starts at %v, after steps of %v", step.Name.Name, *step.Start, at)
				}
				steps = append(steps, fmt.Sprint(step.Name.Name, " ", step.Duration))
				at += step.Duration
			}
			if got := strings.Join(steps, ", "); got != c.path || at != s.Elapsed {
				t.Errorf("the path of %v is %s, want %s", s.Elapsed, got, c.path)
			}
			if got := savingsOf(s); got != c.savings {
				t.Errorf("the savings are %s, want %s", got, c.savings)
			}
			if first := s.Functions[0]; first.Name != s.Rows[0].Name.Name || *first.Saving != *s.Rows[0].Saving {
				t.Errorf("the first function is %s, which saves %s", first.Name, first.SavingText())
			}
			if got := s.On(4); got != c.onFour*ms || (got == 0) != (s.Withheld != "") {
				t.Errorf("on four cores it takes %v, want %v; withheld: %q", got, c.onFour*ms, s.Withheld)
			}
			if err := s.Check(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestComposeKeepsWhatIsUnknown(t *testing.T) {
	withheld := func(begin time.Duration, step string) *Schedule {
		s := process(begin, step)
		s.Rows[0].Saving = nil
		s.Functions[0].Saving = nil
		s.Forecast = nil
		s.Withheld = "The machine was busy."
		return s
	}
	s := Compose([]*Schedule{process(0, "parse 400"), withheld(400, "link 600")}, epoch, 0)
	if got := savingsOf(s); got != "link ?, parse ?" || s.Withheld != "The machine was busy." || s.Forecast != nil {
		t.Errorf("beside a long process with no forecast, got %s and %q", got, s.Withheld)
	}
	s = Compose([]*Schedule{process(0, "parse 990"), withheld(990, "link 10")}, epoch, 0)
	if *s.Rows[0].Saving != 495*ms || s.Withheld != "" {
		t.Errorf("beside a brief process with no forecast, got %s and %q", savingsOf(s), s.Withheld)
	}
	doubtful := process(400, "parse 600")
	doubtful.Rows[0].Saving = nil
	doubtful.Rows[0].Range = &Range{Least: 100 * ms, Likely: 200 * ms, Most: 300 * ms, Why: "It polls."}
	s = Compose([]*Schedule{process(0, "parse 400"), doubtful}, epoch, 0)
	if got := savingsOf(s); got != "parse 300ms to 500ms" || s.Rows[0].Range.Why != "It polls." {
		t.Errorf("with a range, got %s", got)
	}
}
