package actiongraph

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func action(id int, mode, pkg string, from, to time.Duration, deps ...int) Action {
	start := time.Unix(1e9, 0)
	return Action{
		ID: id, Mode: mode, Package: pkg, Deps: deps,
		TimeStart: start.Add(from * time.Second), TimeDone: start.Add(to * time.Second), Cmd: []string{"tool"},
	}
}

func TestBuild(t *testing.T) {
	cached := action(4, "build", "fmt", 0, 1)
	cached.Cmd = nil
	b, err := Analyze([]Action{
		action(0, "link", "app", 11, 13, 1), action(1, "build", "app", 9, 11, 2, 3),
		action(2, "build", "big", 1, 9, 4), action(3, "build", "small", 1, 7, 4), cached,
		{ID: 5, Mode: "vet", Deps: []int{0}}, // the build stopped before it
	})
	if err != nil {
		t.Fatal(err)
	}
	s := b.Schedule
	got := fmt.Sprint(s.Elapsed, s.Cores, s.On(1), s.On(64), s.Path)
	for _, r := range s.Rows {
		got += fmt.Sprintf("; %s %v %s", r.Name.Name, *r.Saving, r.Detail)
	}
	for _, r := range b.Snapshot.Rows {
		got += fmt.Sprintf("; %s×%d %v", r.Name, r.Count, r.Self)
	}
	const want = "13s 2 19s 13s [{{(cache lookups) }  0s 1s} {{build } big 1s 8s} {{build } app 9s 2s} {{link } app 11s 2s}]; " +
		"build 5s big; link 1s app; build×3 16s; link×1 2s"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestCFilesShareARow(t *testing.T) {
	b, err := Analyze([]Action{action(0, "cgo compile a.c", "net", 0, 1), action(1, "cgo compile $WORK/b001/b.c", "net", 1, 3, 0)})
	if err != nil || len(b.Snapshot.Rows) != 1 || b.Snapshot.Rows[0].Slowest != "net/b.c" {
		t.Errorf("got %+v, %v", b, err)
	}
}

func TestBrokenGraphs(t *testing.T) {
	for want, actions := range map[string][]Action{
		"two actions have the ID 0": {action(0, "build", "a", 0, 1), action(0, "build", "b", 0, 1)},
		"not in the graph":          {action(0, "build", "a", 0, 1, 7)},
		"in a cycle":                {action(0, "build", "a", 0, 1, 1), action(1, "build", "b", 0, 1, 0)},
		"ends before it starts":     {action(0, "build", "a", 1, 0)},
		"was given -n":              {{Mode: "build"}},
	} {
		if _, err := Analyze(actions); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
