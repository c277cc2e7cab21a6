package replay

import (
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

func ranges(s *schedule.Schedule) string {
	var list []string
	for _, r := range s.Rows {
		list = append(list, r.Name.Name+" "+r.SavingText())
	}
	return strings.Join(list, ", ")
}

func TestOnlySavingsThatHangOnAGuessAreRanges(t *testing.T) {
	r := newRun(4)
	near := r.work("near", 0, 90)
	far := r.work("far", 0, 10)
	link := r.work("link", 100, 120, r.work("compile", 0, 100))
	r.Guess(link, far, 0, None, "Far is not known.")
	r.Guess(link, near, 0, None, "Near is not known.")
	s := r.Analyze(link)
	if got := ranges(s); got != "compile 10.0ms to 50.0ms, link 10.0ms, near 0, far 0" || s.Check() != nil {
		t.Fatalf("got %s, %v", got, s.Check())
	}
	if got := s.Rows[0].Range; got.Why != "Near is not known." || got.Likely != 10*ms {
		t.Errorf("got %+v", got)
	}
}

func TestBusyMachine(t *testing.T) {
	for second, want := range map[Kind]string{
		Work:  "emit 50.0ms, parse 50.0ms",                     // both lost alike
		Pause: "emit 50.0ms to 66.8ms, parse 33.2ms to 50.0ms", // a sleep loses nothing
	} {
		r := newRun(2)
		r.CPUMarks = []CPUMark{{}, {100 * ms, 50 * ms, 100 * ms}, {200 * ms, 100 * ms, 200 * ms}}
		s := r.Analyze(r.add(second, "emit", 100, 200, r.work("parse", 0, 100)))
		if got := ranges(s); got != want || s.Forecast != nil || !strings.Contains(s.Withheld, "busy") {
			t.Errorf("got %q and %q, want %s", got, s.Withheld, want)
		}
	}
}

func TestSavingThatNeedsAGuessedPoolIsARange(t *testing.T) {
	r := newRun(2)
	parse := r.work("parse", 0, 40)
	check := r.work("check", 0, 60)
	lower := r.work("lower", 40, 100)
	r.Task(lower).Cause = parse
	r.Pool([]Handoff{{parse, r.Depend(lower, parse)}, {check, None}}, "It may be a pool.")
	for _, row := range r.Analyze(lower).Rows {
		want := map[string]string{"parse": "20.0ms", "check": "0 to 10.0ms", "lower": "30.0ms"}[row.Name.Name]
		if row.SavingText() != want || row.Range != nil && row.Range.Why != "It may be a pool." {
			t.Errorf("%s saves %s, want %s", row.Name.Name, row.SavingText(), want)
		}
	}
}
