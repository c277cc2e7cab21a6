package report_test

import (
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// sampled has a pass that blocks, and one that computes.
func sampled() *report.Snapshot {
	const s = time.Second
	return report.Merge(&report.Snapshot{
		Elapsed: 2 * s, ProcessCPU: 4 * s, Sampled: true,
		Groups: []report.Group{{Name: "pass", Title: "Passes"}, {Name: "runtime", Title: "Outside any timer"}},
		Rows: []report.Row{
			{
				Group: "pass", Name: "blocks", Label: "blocks", Count: 1, Self: 90 * s,
				Total: 92 * s, Max: 2 * s, User: 600 * ms, Allocated: 5e9,
			},
			{
				Group: "pass", Name: "computes", Label: "computes", Count: 100, Self: 2 * s,
				Total: 2 * s, Max: 800 * ms, Slowest: "preempted", User: 3 * s, Allocated: 1500,
			},
			{Group: "runtime", Name: "(garbage collector)", Builtin: true, User: 400 * ms},
		},
		Tree: []report.Node{
			{Group: "pass", Name: "blocks", Count: 1, Self: 90 * s, Total: 92 * s, User: 600 * ms, Allocated: 5e9},
			{Depth: 1, Group: "pass", Name: "computes", Count: 100, Self: 2 * s, Total: 2 * s, User: 3 * s, Allocated: 1500},
			{Group: "runtime", Name: "(garbage collector)", Builtin: true, User: 400 * ms},
		},
		Inputs: []report.Input{
			{Group: "pass", Name: "computes", Detail: "preempted", Max: 800 * ms},
			{Group: "pass", Name: "computes", Detail: "large", Max: 300 * ms, CPU: 290 * ms, Size: 7},
		},
		Functions: []report.Function{
			{Group: "pass", Name: "computes", Function: "main.hot", CPU: 2400 * ms, Cumulative: 2900 * ms, Allocated: 1000},
		},
		Distributions: []report.Distribution{
			{Group: "pass", Name: "computes", Buckets: [][2]int64{{1 << 20, 89}, {1 << 24, 10}, {11 << 26, 1}}},
		},
	})
}

const sampledNotes = `CPU time is sampled, so a row under 100ms is rough. Allocation is an estimate, and rough in a row under 2% of it.
Elapsed: 2.0000 seconds for 4.0000 seconds of CPU time (parallelism 2.00)

`

func TestSampledTable(t *testing.T) {
	wantText(t, render(t, report.WriteTable, sampled()), `Elapsed time 2.00s, CPU time 4.00s, 2.0 cores kept busy.
Of the passes, computes uses the most CPU time: 3.00s (75.0%). Its costliest input is large.
Its hottest function is main.hot.

Passes
  name        cpu   cpu%   alloc  count   wall     p50     p99    max  costliest
  computes  3.00s  75.0%  1.50kB    100  2.00s  1.11ms  17.8ms  800ms  large
  blocks    600ms  15.0%  5.00GB      1  90.0s       -       -  2.00s
  Total     3.60s  90.0%  5.00GB    101  92.0s

Outside any timer
  name                   cpu   cpu%
  (garbage collector)  400ms  10.0%
  Total                400ms  10.0%

Hottest functions
    cpu   cpu%    cum   alloc  name
  3.00s                1.50kB  computes
  2.40s  80.0%  2.90s  1.00kB    main.hot

`+sampledNotes)
}

func TestInputIsNamedOnlyWhenItIsKnown(t *testing.T) {
	s := sampled()
	s.Inputs[0].CPU = 20 * ms
	if got := render(t, report.WriteTable, s); strings.Contains(got, "large") {
		t.Errorf("two samples named an input:\n%s", got)
	}
	s.Inputs = s.Inputs[:1]
	if got := render(t, report.WriteTable, s); !strings.Contains(got, "800ms  large\n") {
		t.Errorf("the only input is not named:\n%s", got)
	}
}

func TestVerdictOnBytesNamesTheAllocator(t *testing.T) {
	s := sampled()
	s.Functions = append(s.Functions,
		report.Function{Group: "pass", Name: "blocks", Function: "main.spin", CPU: 500 * ms},
		report.Function{Group: "pass", Name: "blocks", Function: "main.grow", Allocated: 4e9})
	got := render(t, func(w io.Writer, s *report.Snapshot) error {
		return view.Of(report.Describe(s), view.Options{Metric: snapshot.Memory}).WriteTable(w)
	}, s)
	const want = "Of the passes, blocks allocates the most: 5.00GB (100.0%). Its main allocator is main.grow.\n"
	if !strings.Contains(got, want) {
		t.Errorf("no %q in:\n%s", want, got)
	}
}

func TestSampledTree(t *testing.T) {
	wantText(t, render(t, report.WriteTree, sampled()), `    cpu   cpu%  self cpu   alloc   work   self  elapsed  wait  count  name
  3.60s  90.0%     600ms  5.00GB  92.0s  90.0s        0     0      1  blocks
  3.00s  75.0%     3.00s  1.50kB  2.00s  2.00s        0     0    100    computes
  400ms  10.0%     400ms       0      0      0        0     0      0  (garbage collector)

`+sampledNotes)
}

func TestRanking(t *testing.T) {
	by := func(metric snapshot.Metric) writer {
		return func(w io.Writer, s *report.Snapshot) error {
			return view.Of(report.Describe(s), view.Options{Metric: metric}).WriteTable(w)
		}
	}
	for name, write := range map[string]writer{
		"llvm": report.WriteText, "json": report.WriteJSON, "wall": by(snapshot.Wall), "memory": by(snapshot.Memory),
	} {
		if got := render(t, write, sampled()); strings.Index(got, "blocks") > strings.Index(got, "computes") {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestNewFieldsSurviveJSONAndMerge(t *testing.T) {
	back, err := report.ReadJSON(strings.NewReader(render(t, report.WriteJSON, sampled())))
	if err != nil || !reflect.DeepEqual(back, sampled()) {
		t.Fatalf("got %+v, %v", back, err)
	}
	sum := report.Merge(back, back)
	if sum.ProcessCPU != 8*time.Second || sum.Rows[0].Allocated != 1e10 || sum.Functions[0].CPU != 4800*ms ||
		sum.Inputs[0] != (report.Input{Group: "pass", Name: "computes", Detail: "large", Max: 300 * ms, CPU: 580 * ms, Size: 7}) ||
		sum.Distributions[0].P90 != back.Distributions[0].P90 || sum.Distributions[0].Buckets[0][1] != 178 {
		t.Errorf("got %+v", sum)
	}
}

func TestCautionsPrecedeTheRows(t *testing.T) {
	const s = time.Second
	for _, c := range []struct {
		row     report.Row
		process time.Duration
		sampled bool
		want    string
	}{
		{report.Row{Self: s}, s, false, ""},
		{report.Row{Self: 9 * ms}, ms, false, ""},
		{report.Row{Self: 15 * s}, 2 * s, false, "include blocking and waiting for a core"},
		{report.Row{Self: 4 * ms}, 2 * s, false, "outside any span"},
		{report.Row{Self: 15 * s, User: 2 * s}, 2 * s, false, ""},
		{report.Row{Self: 2 * s, User: 4 * ms}, 2 * s, false, "outside any span"},
		{report.Row{User: 2 * s}, 2 * s, true, ""},
		{report.Row{User: 120 * ms}, 120 * ms, true, "too few samples to trust: about 12,"},
		{report.Row{User: 2 * s}, 9 * s, true, "cover only 2.00s of the 9.00s"},
	} {
		c.row.Group = "G"
		snapshot := &report.Snapshot{Rows: []report.Row{c.row}, Tree: []report.Node{{}}, ProcessCPU: c.process, Sampled: c.sampled}
		for _, write := range []writer{report.WriteTable, report.WriteTree} {
			got := strings.TrimPrefix(render(t, write, snapshot),
				strings.Join(view.Of(report.Describe(snapshot), view.Options{}).Verdict(), "\n")+"\n\n")
			first, _, _ := strings.Cut(got, "\n\n")
			if isCaution := !strings.Contains(first, "name"); isCaution != (c.want != "") || !strings.Contains(first, c.want) ||
				isCaution && !c.sampled && !strings.Contains(first, "-time-profile") {
				t.Errorf("%+v:\n%s", c, first)
			}
		}
	}
}

func TestRunThatIsStillOpen(t *testing.T) {
	s := &report.Snapshot{
		Rows: []report.Row{
			{Group: "pass", Name: "a", Label: "a", Count: 2, Self: 9003 * ms, Total: 9003 * ms, Max: 2 * ms, Slowest: "harmless"},
		},
		Processes: []report.Process{{Open: []report.OpenSpan{
			{Group: "pass", Label: "file", Detail: "hung.go", Age: 9000 * ms},
			{Depth: 1, Group: "pass", Label: "a", Age: 9000 * ms, Self: 9000 * ms},
		}}},
	}
	wantText(t, strings.Split(render(t, report.WriteTable, s), "\n\n")[1], `pass
  name   count   self   self%  total    mean     max  slowest
  a          2  9.00s  100.0%  9.00s  1.50ms  2.00ms  hung.go (open)
  Total      2  9.00s  100.0%
  a is still running on hung.go, for 9.00s: longer than any run that ended.`)
}

func TestTableFitsAndAligns(t *testing.T) {
	for _, isSampled := range []bool{false, true} {
		s := sampled()
		s.Sampled = isSampled
		s.Rows[0].Label = "寄存器分配é"
		s.Rows[1].Label = strings.Repeat("VeryLongName", 9)
		s.Inputs[0].Detail = strings.Repeat("出力", 90)
		s.Rows[0].Slowest = "x"
		lines := strings.Split(render(t, report.WriteTable, s), "\n")
		for _, line := range lines {
			if layout.Width(line) > 120 {
				t.Errorf("%d columns: %s", layout.Width(line), line)
			}
		}
		lines = lines[slices.Index(lines, "Passes"):]
		column := func(line, cell string) int { return layout.Width(line[:strings.LastIndex(line, cell)]) + len(cell) }
		if end := column(lines[1], "max"); column(lines[2], "800ms") != end || column(lines[3], "2.00s") != end {
			t.Errorf("not aligned:\n%s", strings.Join(lines, "\n"))
		}
	}
}

func TestNilSnapshotIsEmpty(t *testing.T) {
	for name, write := range writers {
		if got, want := render(t, write, nil), render(t, write, new(report.Snapshot)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
