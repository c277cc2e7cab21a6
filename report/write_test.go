package report_test

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/passtime/passtime/report"
)

// The file holds rows, and what LLVM 22.1 printed for them.
func TestLLVMLayout(t *testing.T) {
	data, err := os.ReadFile("testdata/llvm-layout.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Case, Title, LLVM string
		Rows              []struct {
			Label  string
			Wall   time.Duration `json:"wall_ns"`
			User   time.Duration `json:"user_ns"`
			System time.Duration `json:"system_ns"`
		}
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatal(len(cases), err)
	}
	for _, c := range cases {
		t.Run(c.Case, func(t *testing.T) {
			s := &report.Snapshot{Groups: []report.Group{{Name: "g", Title: c.Title}}}
			for _, r := range c.Rows {
				s.Rows = append(s.Rows, report.Row{Group: "g", Label: r.Label, Self: r.Wall, User: r.User, System: r.System})
			}
			// The one deliberate difference: without CPU time, the line has the wall total twice.
			wantText(t, render(t, report.WriteText, s), strings.Replace(c.LLVM, "0.0000 seconds (4.6601", "4.6601 seconds (4.6601", 1))
		})
	}
}

const sampleNotes = `Elapsed: 0.0200 seconds for 0.0260 seconds of CPU time (parallelism 1.30)

Open spans:
  goroutine 7: codegen #1 [f], open for 9.00ms

Problems:
  codegen: CPU time went unmeasured because another goroutine ended a span (2 times, 2.00ms)

`

func TestTable(t *testing.T) {
	wantText(t, render(t, report.WriteTable, sample()), `Elapsed time 20.0ms.
Of the passes, RegAlloc #2 (legacy) uses the most CPU time: 26.0ms (100.0%).

Legacy
  name         count    self     cpu    cpu%   total   mean     max  slowest
  RegAlloc #2     40  30.0ms  26.0ms  100.0%  30.0ms  750µs  4.50ms  main.<出力>
  Total           40  30.0ms  26.0ms  100.0%

Passes
  name        count    self   self%    wait   total    mean     max  slowest
  codegen #1      1  2.00ms  100.0%  18.0ms  32.0ms  2.00ms  20.0ms
  Total           1  2.00ms  100.0%  18.0ms

`+sampleNotes)
}

func TestTree(t *testing.T) {
	wantText(t, render(t, report.WriteTree, sample()), `     cpu    cpu%  self cpu    work    self  elapsed    wait  count  name
  26.0ms  100.0%         0  32.0ms  2.00ms   20.0ms  18.0ms      1  codegen
  26.0ms  100.0%    26.0ms  30.0ms  30.0ms   30.0ms       0     40    RegAlloc #2

`+sampleNotes)
}

func TestTiesSortByLabel(t *testing.T) {
	s := &report.Snapshot{Rows: []report.Row{{Name: "1", Label: "zz", Self: ms}, {Name: "2", Label: "yy", Self: ms}}}
	if got := render(t, report.WriteText, s); strings.Index(got, "yy") > strings.Index(got, "zz") {
		t.Error(got)
	}
}

func TestOversubscriptionNote(t *testing.T) {
	for _, c := range []struct {
		row  report.Row
		want bool
	}{{report.Row{Self: 46 * ms}, true}, {report.Row{Self: 4 * ms}, false}, {report.Row{Self: 46 * ms, User: 4 * ms}, false}} {
		got := render(t, report.WriteText, &report.Snapshot{Elapsed: 2 * ms, Cores: 2, Concurrent: true, Rows: []report.Row{c.row}})
		if (strings.Contains(got, "waiting for a core") && strings.Contains(got, "-time-cpu")) != c.want {
			t.Errorf("for %+v:\n%s", c.row, got)
		}
	}
}

func TestStats(t *testing.T) {
	wantText(t, render(t, report.WriteStats, sample()), `===-------------------------------------------------------------------------===
                          ... Statistics Collected ...
===-------------------------------------------------------------------------===

   2 count-visits - Most visits
1234 ra           - Spilled values

`)
}

func TestStatsJSONHasNoDuplicateKey(t *testing.T) {
	wantText(t, render(t, report.WriteStatsJSON, &report.Snapshot{
		Stats: []report.Stat{{Group: "a", Name: "b.c", Value: 1}, {Group: "a.b", Name: "c", Value: 2}},
		Rows: []report.Row{
			{Group: "pass", Name: "p", Run: 1, Self: 250 * ms}, {Group: "pass", Name: "p", Run: 2, Self: 250 * ms, User: 125 * ms},
		},
	}), `{
	"a.b.c": 1,
	"a.b.c#2": 2,
	"time.pass.p.wall": 5.0000000000000000e-01,
	"time.pass.p.user": 1.2500000000000000e-01,
	"time.pass.p.sys": 0.0000000000000000e+00
}
`)
}

func TestHostileNamesStayText(t *testing.T) {
	const name = "x\n   9.9999 (100.0%)  forged\x1b[2J\r\u009b\u202e\u2028\xff\"\\"
	s := sample()
	s.Groups[0].Title = name
	s.Rows[0].Name = name
	s.Rows[0].Label = name
	s.Rows[0].Slowest = name
	s.Tree[0].Label = name
	s.Stats[0].Group = name
	s.Stats[0].Description = name
	s.Problems[0].Name = name
	s.Problems[0].Kind = name
	p := &s.Processes[0]
	p.Name = name
	p.Open[0].Detail = name
	p.Events[0].Name = name
	p.Events[0].Detail = name
	p.Totals[0].Name = name
	for format, write := range writers {
		got := render(t, write, s)
		if isJSON := got[0] == '{'; !utf8.ValidString(got) || isJSON && !json.Valid([]byte(got)) ||
			!isJSON && (strings.ContainsAny(got, "\x1b\r\u009b\u202e\u2028") || strings.Contains(got, "\n   9.9999")) {
			t.Errorf("%s:\n%q", format, got)
		}
	}
}

func TestWritersChangeNothingAndReportErrors(t *testing.T) {
	r, closed := io.Pipe()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	for format, write := range writers {
		s := sample()
		if err := write(closed, s); !errors.Is(err, io.ErrClosedPipe) || !reflect.DeepEqual(s, sample()) {
			t.Errorf("%s: error %v, snapshot %+v", format, err, s)
		}
		if got := render(t, write, new(report.Snapshot)); got != "" && !json.Valid([]byte(got)) {
			t.Errorf("%s of nothing: %q", format, got)
		}
	}
}
