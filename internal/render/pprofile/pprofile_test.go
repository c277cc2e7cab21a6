package pprofile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

const ms = time.Millisecond

// recursive is A, which starts B, which starts A again and an analysis.
func recursive() *report.Snapshot {
	return &report.Snapshot{
		Start: time.Unix(1_700_000_000, 0), Elapsed: 50 * ms,
		Tree: []report.Node{
			{Depth: 0, Group: "pass", Name: "A", Count: 1, Self: 12 * ms, Wait: 9 * ms},
			{Depth: 1, Group: "pass", Name: "B", Count: 1, Self: 21 * ms},
			{Depth: 2, Group: "analysis", Name: "llvm::Proxy<Function>(x)", Count: 4, Self: 2 * ms},
			{Depth: 2, Group: "pass", Name: "A", Count: 1, Self: 5 * ms},
			{Depth: 0, Group: "pass", Name: "C", Label: "C #2", Instance: 2, Count: 3, Self: 10 * ms},
		},
		Problems: []report.Problem{{Kind: report.EndedTwice, Name: "B", Count: 1}},
	}
}

func roundTrip(t *testing.T, s *report.Snapshot) *profile.Profile {
	t.Helper()
	var b bytes.Buffer
	if err := Write(&b, &analyze.Summary{Snapshot: s}); err != nil {
		t.Fatal(err)
	}
	p, err := profile.Parse(&b) // which also checks validity
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSamples(t *testing.T) {
	tests := []struct {
		name string
		in   *report.Snapshot
		want []string
	}{
		{"empty", &report.Snapshot{}, nil},
		{"tree", recursive(), []string{
			"A [1 9000000 12000000]",
			"A;B [1 0 21000000]",
			"A;B;llvm::Proxy<Function>(x) [4 0 2000000]",
			"A;B;A [1 0 5000000]",
			"C #2 [3 0 10000000]",
		}},
		{"rows, with CPU time", &report.Snapshot{Rows: []report.Row{
			{Name: "A", Count: 2, Self: 7, User: 4, System: 1}, {Name: "B", Self: 3},
		}}, []string{"A [2 0 5 7]", "B [0 0 0 3]"}},
		{"awkward names", &report.Snapshot{Rows: []report.Row{
			{Group: "pass", Name: "X"}, {Group: "analysis", Name: "X"}, {Name: "a\n\x1b\xff"}, {},
		}}, []string{"X (pass) [0 0 0]", "X (analysis) [0 0 0]", `a\n\x1b\xff [0 0 0]`, "(unnamed) [0 0 0]"}},
		{"depths without a parent", &report.Snapshot{Tree: []report.Node{
			{Depth: 3, Name: "A"}, {Depth: 7, Name: "B"}, {Depth: -1, Name: "C"},
		}}, []string{"A [0 0 0]", "A;B [0 0 0]", "C [0 0 0]"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var got []string
			for _, sample := range roundTrip(t, tt.in).Sample {
				var path []string
				for _, at := range slices.Backward(sample.Location) {
					path = append(path, at.Line[0].Function.Name)
				}
				got = append(got, fmt.Sprint(strings.Join(path, ";"), " ", sample.Value))
			}
			if !slices.Equal(got, tt.want) {
				t.Errorf("got  %q\nwant %q", got, tt.want)
			}
		})
	}
}

func TestHeader(t *testing.T) {
	s := recursive()
	p := roundTrip(t, s)
	if p.TimeNanos != s.Start.UnixNano() || p.DurationNanos != int64(s.Elapsed) {
		t.Errorf("time %d, duration %d", p.TimeNanos, p.DurationNanos)
	}
	if want := []string{s.Problems[0].String()}; !slices.Equal(p.Comments, want) {
		t.Errorf("comments %q, want %q", p.Comments, want)
	}
	if p := roundTrip(t, &report.Snapshot{}); p.TimeNanos != 0 {
		t.Errorf("an unknown start became %d", p.TimeNanos)
	}
}

func TestDeepTreeKeepsItsTime(t *testing.T) {
	var s report.Snapshot
	for depth := range 2 * maxFrames {
		s.Tree = append(s.Tree, report.Node{Depth: depth, Name: fmt.Sprint(depth), Self: 1})
	}
	p := roundTrip(t, &s)
	last := p.Sample[len(p.Sample)-1].Location
	leaf := last[0].Line[0].Function.Name
	root := last[len(last)-1].Line[0].Function.Name
	if len(p.Sample) != len(s.Tree) || len(last) != maxFrames || leaf != s.Tree[len(s.Tree)-1].Name || root != "0" {
		t.Errorf("%d samples; the last has %d frames, from %s to %s", len(p.Sample), len(last), root, leaf)
	}
}

var errFull = errors.New("disk full")

// fullAfter accepts so many bytes.
type fullAfter int

func (room *fullAfter) Write(b []byte) (int, error) {
	*room -= fullAfter(len(b))
	if *room < 0 {
		return 0, errFull
	}
	return len(b), nil
}

func TestLateWriteError(t *testing.T) {
	room := fullAfter(20) // enough for the gzip header
	if err := Write(&room, &analyze.Summary{Snapshot: recursive()}); !errors.Is(err, errFull) {
		t.Errorf("got %v, want %v", err, errFull)
	}
}

func TestGoToolPprof(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		if os.Getenv("PASSTIME_REQUIRE_TOOLS") == "1" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	var b bytes.Buffer
	file := filepath.Join(t.TempDir(), "passes.pb.gz")
	if err := errors.Join(Write(&b, &analyze.Summary{Snapshot: recursive()}), os.WriteFile(file, b.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	for flag, lines := range map[string][]string{
		"-unit=ms": {
			"Type: work",
			"21ms 42.00% 42.00% 28ms 56.00% B",
			"17ms 34.00% 76.00% 40ms 80.00% A",
			"2ms 4.00% 100% 2ms 4.00% llvm::Proxy<Function>(x)",
		},
		"-sample_index=wait":       {"9ms 100% 100% 9ms 100% A"},
		"-sample_index=runs":       {"3 30.00% 70.00% 3 30.00% C #2"},
		"-tagfocus=group=analysis": {"accounting for 2ms"},
	} {
		var stderr bytes.Buffer
		cmd := exec.Command("go", "tool", "pprof", "-top", flag, file)
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if err != nil || stderr.Len() > 0 {
			t.Fatalf("%v: %v\n%s", cmd, err, &stderr)
		}
		for _, want := range lines {
			if !strings.Contains(strings.Join(strings.Fields(string(out)), " "), want) {
				t.Errorf("pprof %s lacks %q:\n%s", flag, want, out)
			}
		}
	}
}

func TestDefaultSampleTypeIsTheMetric(t *testing.T) {
	s := &report.Snapshot{Sampled: true, Rows: []report.Row{{Name: "A", Self: 1, User: 2, Allocated: 3}}}
	for metric, want := range map[snapshot.Metric]int64{"": 2, snapshot.Wall: 1, snapshot.CPU: 2, snapshot.Memory: 3} {
		p := build(&analyze.Summary{Snapshot: s, Options: view.Options{Metric: metric}})
		at, err := p.SampleIndexByName("")
		if err != nil || p.Sample[0].Value[at] != want || !strings.Contains(p.Comments[0], "too few samples") {
			t.Errorf("by %q: %v, in\n%s", metric, err, p)
		}
	}
}
