package verdict_test

import (
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/snapshot"
)

const (
	ms = time.Millisecond
	mb = 1 << 20
)

// row has n of every metric: milliseconds, or megabytes.
func row(name string, builtin bool, n int64) snapshot.Row {
	nanos := n * int64(ms)
	return snapshot.Row{
		Key:     snapshot.Key{Group: snapshot.PassGroup, Name: name},
		Builtin: builtin,
		Sums:    snapshot.Sums{snapshot.Self: nanos, snapshot.User: nanos, snapshot.Allocated: n * mb, snapshot.Peak: n * mb},
	}
}

func evidence(by snapshot.Metric) verdict.Evidence {
	d := &snapshot.Description{
		Elapsed:  time.Second,
		Cores:    2,
		Sampled:  true,
		PeakHeap: 1000 * mb,
		Rows:     snapshot.ListOf([]snapshot.Row{row("emit", false, 100), row("(x)", false, 300), row("rest", true, 600)}),
	}
	return verdict.Evidence{Figures: figures.New(d, by, nil)}
}

func TestLeaderIsTheCostliestRowThatIsNotBuiltin(t *testing.T) {
	for _, by := range []snapshot.Metric{snapshot.Wall, snapshot.CPU, snapshot.Memory, snapshot.PeakMemory} {
		v := verdict.Of(evidence(by))
		if l := v.Leader; l == nil || l.Pass.Name != "(x)" || 10*l.Cost != 3*l.Whole {
			t.Errorf("by %s: the leader is %+v", by, l)
		}
		if named := v.Holder != nil && v.Holder.Pass.Name == "(x)"; named == (by == snapshot.PeakMemory) {
			t.Errorf("by %s: the holder is %+v", by, v.Holder)
		}
	}
}

func TestFixIsBlindWhenMostOfTheRunIsUnrecorded(t *testing.T) {
	for unseen, blind := range map[time.Duration]bool{400 * ms: false, 900 * ms: true} {
		e := evidence("")
		e.Schedule = &schedule.Schedule{
			Elapsed: time.Second,
			Rows:    []schedule.Row{{Name: schedule.Name{Name: "emit"}, Saving: new(ms)}},
			Path:    []schedule.Step{{Name: schedule.Name{Name: schedule.Unrecorded}, Duration: unseen}},
		}
		if fix := verdict.Of(e).Fix; fix == nil || fix.Blind != blind {
			t.Errorf("with %v unseen, the fix is %+v", unseen, fix)
		}
	}
}

func TestFix(t *testing.T) {
	for saving, negligible := range map[time.Duration]bool{4 * ms: true, 5 * ms: false} {
		e := evidence("")
		first := schedule.Row{Name: schedule.Name{Name: "emit"}, Saving: &saving, OnPath: 100 * ms, Detail: "a.go", DetailOnPath: 10 * ms}
		e.Schedule = &schedule.Schedule{Elapsed: time.Second, Rows: []schedule.Row{first}}
		v := verdict.Of(e)
		if fix := v.Fix; fix == nil || fix.Pass != first.Name || fix.Negligible != negligible || fix.Input != "a.go" || v.Leader != nil {
			t.Errorf("saving %v: the fix is %+v, and the leader %+v", saving, fix, v.Leader)
		}
	}
}

func TestCores(t *testing.T) {
	for _, c := range []struct {
		onMost, running time.Duration
		want            verdict.Help
	}{
		{900 * ms, 2000 * ms, verdict.Helps},
		{901 * ms, 1600 * ms, verdict.NeedsWorkers},
		{901 * ms, 1599 * ms, verdict.NoHelp},
	} {
		e := evidence("")
		e.Schedule = &schedule.Schedule{
			Elapsed: time.Second, Cores: 2, Running: c.running, SameWorkers: true,
			Forecast: []schedule.Forecast{{Cores: 2, Elapsed: time.Second}, {Cores: 4, Elapsed: 950 * ms}, {Cores: 8, Elapsed: c.onMost}},
		}
		if got := verdict.Of(e).Cores; got.Help != c.want || got.Next.Cores != 4 || got.Most.Cores != 8 {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestTotalsAreTheCommandsIfThereIsOne(t *testing.T) {
	e := evidence("")
	want := verdict.Totals{Elapsed: time.Second, CPU: time.Second, Busy: 1, Cores: 2, PeakHeap: 1000 * mb, Runs: 1}
	if got := verdict.Of(e).Totals; *got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	// It kept more cores busy than the snapshot's process had, so those are left out.
	e.Command = &verdict.Command{Elapsed: 2 * time.Second, CPU: 6 * time.Second, Resident: mb, Runs: 2}
	want = verdict.Totals{Elapsed: 2 * time.Second, CPU: 6 * time.Second, Busy: 3, PeakHeap: 1000 * mb, Runs: 2}
	if got := verdict.Of(e).Totals; *got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
