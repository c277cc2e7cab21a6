package actiongraph

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

var epoch = time.Unix(1e9, 0)

func action(id int, mode, pkg string, from, to time.Duration, deps ...int) Action {
	return Action{
		ID: id, Mode: mode, Package: pkg, Deps: deps,
		TimeStart: epoch.Add(from * time.Second), TimeDone: epoch.Add(to * time.Second), Cmd: []string{"tool"},
	}
}

func withoutCommand(a Action) Action {
	a.Cmd = nil
	return a
}

func analyze(t *testing.T, r Record) *Build {
	t.Helper()
	b, err := Analyze(&r)
	if err != nil {
		t.Fatal(err)
	}
	if err := b.Schedule.Check(); err != nil {
		t.Error(err)
	}
	return b
}

func want(t *testing.T, what string, got []string, want string) {
	t.Helper()
	if got := strings.Join(got, "; "); got != want {
		t.Errorf("%s:\ngot  %s\nwant %s", what, got, want)
	}
}

func path(b *Build) (steps []string) {
	for _, s := range b.Schedule.Path {
		steps = append(steps, fmt.Sprint(s.Label(), " ", s.Duration))
	}
	return steps
}

func savings(b *Build) (rows []string) {
	for _, r := range b.Schedule.Rows {
		rows = append(rows, r.Label()+" "+r.SavingText())
	}
	return rows
}

func changes(b *Build, kinds ...schedule.ChangeKind) (all []string) {
	for _, c := range b.Schedule.Changes {
		if slices.Contains(kinds, c.Kind) {
			all = append(all, strings.TrimSpace(fmt.Sprintln(c.Name, c.By, c.To, c.Saving)))
		}
	}
	return all
}

func TestBuild(t *testing.T) {
	b := analyze(t, Record{Actions: []Action{
		action(0, "link", "app", 11, 13, 1), action(1, "build", "app", 9, 11, 2, 3),
		action(2, "build", "big", 1, 9, 4), action(3, "build", "small", 1, 7, 4), withoutCommand(action(4, "build", "fmt", 0, 1)),
		{ID: 5, Mode: "vet", Deps: []int{0}}, // the build stopped before it
	}})
	want(t, "path", path(b), "(cache lookups) 1s; big (build) 8s; app (build) 2s; app (link) 2s")
	want(t, "savings", savings(b), "big (build) 2.00s; app (build) 1.00s; app (link) 1.00s; small (build) 0")
	if s := b.Schedule; s.Cores != 2 || s.On(1) != 19*time.Second || s.On(64) != 13*time.Second {
		t.Errorf("on %d cores, the forecast is %v", s.Cores, s.Forecast)
	}
	for _, r := range b.Snapshot.Rows {
		if r.Builtin != (r.Name == Cached) {
			t.Errorf("%s has Builtin %v", r.Name, r.Builtin)
		}
	}
}

func TestKindsOfAction(t *testing.T) {
	b := analyze(t, Record{Actions: []Action{
		action(0, "cgo compile a.c", "net", 0, 1), action(1, "cgo compile $WORK/b001/b.c", "net", 1, 3, 0),
		withoutCommand(action(2, "polish", "net", 3, 5, 1)),
	}})
	want(t, "path", path(b), "net (cgo compile) 3s; net (polish) 2s")
}

func TestBrokenGraphs(t *testing.T) {
	negative := action(0, "build", "a", 0, 1)
	negative.CmdUser = -1
	for want, actions := range map[string][]Action{
		"two actions have the ID 0": {action(0, "build", "a", 0, 1), action(0, "build", "b", 0, 1)},
		"not in the graph":          {action(0, "build", "a", 0, 1, 7)},
		"in a cycle":                {action(0, "build", "a", 0, 1, 1), action(1, "build", "b", 0, 1, 0)},
		"ends before it starts":     {action(0, "build", "a", 1, 0)},
		"negative":                  {negative},
		"was given -n":              {{Mode: "build"}},
	} {
		if _, err := Analyze(&Record{Actions: actions}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTimeBeforeTheFirstActionAndInTheQueue(t *testing.T) {
	b := analyze(t, Record{
		Start: epoch, Cores: 1, Workers: 1,
		Modules: []Module{{Path: "x.org/dep", Fetched: epoch.Add(3 * time.Second)}, {Path: "x.org/old"}},
		Actions: []Action{action(0, "build", "holder", 4, 8), action(1, "build", "waiter", 8, 9)},
	})
	want(t, "path", path(b), "x.org/dep (download) 3s; (loading packages) 1s; holder (build) 4s; waiter (build) 1s")
	want(t, "changes", changes(b, schedule.RaiseWorkers), "")
	if got := b.Schedule.On(2); got != 8*time.Second {
		t.Errorf("on two cores it would take %v, want 8s", got)
	}
}

func TestPriceOfImports(t *testing.T) {
	b := analyze(t, Record{
		Cores: 1, Workers: 1, Modules: []Module{{Path: "m", Own: true}, {Path: "sdk"}, {Path: "kit"}, {Path: "m/nested"}},
		Actions: []Action{
			action(0, "build", "shared", 0, 1),
			action(1, "build", "sdk/types", 1, 9, 0), action(2, "build", "sdk", 9, 10, 1),
			action(3, "build", "kit/core", 10, 14), action(4, "build", "kit/a", 14, 15, 3), action(5, "build", "kit/b", 15, 17, 3),
			action(6, "build", "m/nested", 17, 20, 0),
			action(7, "build", "m/banner", 20, 21, 2, 4), action(8, "build", "m/app", 21, 22, 7, 5, 6),
		},
	})
	want(t, "imports", changes(b, schedule.DropImport),
		"sdk [m/banner] 0 9s; kit [m/app m/banner] 0 7s; m/nested [m/app] 0 3s; kit/b [m/app] 0 2s; kit/a [m/banner] 0 1s")
}

func TestImportOffThePathSavesNothing(t *testing.T) {
	b := analyze(t, Record{Actions: []Action{
		action(0, "build", "x.org/dep", 0, 2), action(1, "build", "x.org/m/big", 0, 5), action(2, "build", "x.org/m", 5, 6, 0, 1),
	}})
	want(t, "imports", changes(b, schedule.DropImport), "x.org/dep [x.org/m] 0 0s")
}

func TestRootsOfRebuilding(t *testing.T) {
	b := analyze(t, Record{Actions: []Action{
		withoutCommand(action(0, "build", "fmt", 0, 0)),
		action(1, "build", "version", 0, 1, 0), action(2, "build", "edited", 0, 2, 0),
		action(3, "build", "lib", 1, 6, 1), action(4, "build", "app", 6, 7, 2, 3),
	}})
	want(t, "roots", []string{fmt.Sprint(b.Findings.Built, b.Findings.Cached, b.Findings.Roots)}, "4 1 [{version 3 7s} {edited 2 3s}]")
}

// probeLog makes a log from triples of an event, its second and its word. The process uses next to no CPU time.
func probeLog(events string) (log string) {
	for event := range slices.Chunk(strings.Fields(events), 3) {
		at, _ := time.ParseDuration(event[1] + "s")
		log += fmt.Sprintln(event[0], epoch.Add(at).UnixNano(), 1, event[2])
	}
	return log
}

// testRun returns the actions of a package whose binary takes no time to link. Packages are numbered from 0.
func testRun(n int, pkg string, from, to time.Duration, events string) []Action {
	barrier := withoutCommand(action(3*n+1, "test barrier", "", from, from, 3*n))
	if n > 0 {
		barrier.Deps = append(barrier.Deps, 3*n-2)
	}
	run := withoutCommand(action(3*n+2, "test run", pkg, from, to, barrier.ID))
	if events == "" {
		events = fmt.Sprintf("main %d - run %[1]d T stop %d T", from, to)
	}
	run.Tests = probeLog(events)
	actions := []Action{action(3*n, "link", pkg+".test", from, from), barrier, run}
	for i := range actions {
		actions[i].Priority = actions[i].ID
	}
	return actions
}

func TestOrderAndWorkers(t *testing.T) {
	b := analyze(t, Record{Cores: 2, Workers: 2, FixedWorkers: true, Actions: slices.Concat(
		testRun(0, "a", 0, 2, ""), testRun(1, "b", 0, 2, ""), testRun(2, "slow", 2, 8, ""),
	)})
	want(t, "first", changes(b, schedule.StartFirst), "slow [] 0 2s")
	want(t, "-p", changes(b, schedule.RaiseWorkers), "[] 4 2s")
	if got := b.Schedule.On(64); got != 8*time.Second {
		t.Errorf("tests that sleep would take %v on 64 cores, want 8s", got)
	}
}

func TestParallelTests(t *testing.T) {
	b := analyze(t, Record{Cores: 2, Workers: 2, Actions: testRun(0, "p", 0, 9, `
		main 1 -  parallel 2 1  run 2 T  run 2 T/a  pause 2 T/a  run 2 T/b  pause 2 T/b  stop 2 T
		cont 2 T/a  stop 6 T/a  cont 6 T/b  stop 9 T/b  stop 9 T`)})
	want(t, "path", path(b), "init in p (test) 1s; TestMain in p (test) 1s; T/a in p (test) 4s; T/b in p (test) 3s")
	want(t, "-parallel", changes(b, schedule.RaiseParallel), "[] 2 3s")
	want(t, "whole test", changes(b, schedule.HalveTest), "T in p [] 0 3.5s")
}

func TestRunsWithoutALog(t *testing.T) {
	for name, c := range map[string]struct {
		change func(link, run *Action)
		want   string
	}{
		"unseen":        {func(_, _ *Action) {}, "1 0 [p] 2"},
		"cached":        {func(link, _ *Action) { link.Cmd = nil }, "0 1 [] 0"},
		"never linked":  {func(link, _ *Action) { *link = withoutCommand(action(0, "link", "p.test", 0, 0)) }, "0 0 [] 0"},
		"never started": {func(_, run *Action) { run.NotStarted = true }, "0 0 [] 1"},
	} {
		actions := append(testRun(0, "p", 1, 2, ""), withoutCommand(action(9, "build", "fmt", 0, 1)))
		actions[0].TimeStart = epoch
		actions[0].ActionID = "key"
		actions[3].ActionID = "key"
		actions[2].Tests = ""
		c.change(&actions[0], &actions[2])
		b := analyze(t, Record{Actions: actions})
		want(t, name, []string{fmt.Sprint(b.Findings.RunTests, b.Findings.CachedTests, b.Findings.Unseen, len(b.Schedule.Rows))}, c.want)
	}
}
