package read

import (
	"fmt"
	"strings"
	"testing"
)

// An mlirEntry is a line of MLIR's report. The last is the total.
type mlirEntry struct {
	depth   int
	seconds float64
	name    string
}

func mlirText(entries ...mlirEntry) string {
	total := entries[len(entries)-1].seconds
	s := fmt.Sprintf("%s%54s\n%s  Total Execution Time: %.4f seconds\n\n  ----Wall Time----  ----Name----\n",
		rule, "... Execution time report ...", rule, total)
	for _, e := range entries {
		s += fmt.Sprintf("  %8.4f (%5.1f%%)  %*s%s\n", e.seconds, 100*e.seconds/total, 2*e.depth, "", e.name)
	}
	return s
}

func mlirJSON(entries ...mlirEntry) string {
	s := "[\n"
	for i, e := range entries {
		s += fmt.Sprintf(`{"wall": {"duration": %8.4f, "percentage": 0.0}, "name": %q`, e.seconds, e.name)
		if i == len(entries)-1 {
			break
		}
		s += ", \"passes\": [\n" + strings.Repeat("{}]},\n", max(0, e.depth-entries[i+1].depth+1))
	}
	return s + "}\n]\n"
}

var (
	mlirTree = []mlirEntry{
		{0, 1, "Parser"}, {0, 7, "'m' Pipeline"}, {1, 3, "CSE"}, {2, 1, "(A) Dom"}, {1, 3, "'m' Pipeline"}, {2, 2, "CSE"}, {0, 2, "Rest"},
		{0, 10, "Total"},
	}
	mlirCases = []struct {
		name          string
		entries       []mlirEntry
		rows, message string
	}{
		{"tree", mlirTree, "mlir/'m' Pipeline=2s mlir/(A) Dom=1s mlir/CSE=4s mlir/Parser=1s mlir/Rest=2s", ""},
		{"list", []mlirEntry{
			{0, 10, "root"}, {0, 7, "Pipeline Collection : ['m']"}, {0, 7, "'m' Pipeline"}, {0, 5, "CSE"}, {0, 1, "(A) Dom"},
			{0, 3, "Rest"}, {0, 10, "Total"},
		}, "mlir/(unlisted)=2s mlir/CSE=5s mlir/Rest=3s analysis/(A) Dom=1s", "does not show nesting"},
		{"an inliner's pipeline at the top level", []mlirEntry{
			{0, 8, "Inliner"}, {0, 5, "'m' Pipeline"}, {1, 4, "Canon"}, {0, 1, "'m' Pipeline"}, {0, -4, "Rest"}, {0, 10, "Total"},
		}, "mlir/'m' Pipeline=2s mlir/Canon=4s mlir/Inliner=3s mlir/Rest=1s", ""},
		{"slowest threads", []mlirEntry{{0, 5, "'m' Pipeline"}, {1, 4, "A"}, {1, 3, "B"}, {0, 0, "Rest"}, {0, 5, "Total"}},
			"mlir/'m' Pipeline=0s mlir/A=4s mlir/B=3s mlir/Rest=0s", "add up to 7.00s, but its Total is 5.00s"},
	}
)

func TestMLIR(t *testing.T) {
	for _, c := range mlirCases {
		textCase{c.name + " as text", mlirText(c.entries...), c.rows, c.message}.check(t)
		textCase{c.name + " as JSON", mlirJSON(c.entries...), c.rows, c.message}.check(t)
	}
	old := strings.NewReplacer("Execution time", "Pass execution timing",
		"----Wall Time----  ----Name----", "---Wall Time---  --- Name ---")
	textCase{"before 13", old.Replace(mlirText(mlirTree...)), strings.ReplaceAll(mlirCases[0].rows, "mlir/", "pass/"), ""}.check(t)
	textCase{"after a trace", arrayTrace + mlirJSON(mlirTree...), "pass/lex=2µs pass/parsé=3µs " + mlirCases[0].rows, ""}.check(t)
	textCase{"a bad time", strings.Replace(mlirJSON(mlirTree...), "1.0000", "1e30", 1), "",
		`offset 26: key "[0].wall.duration": 1e+30 seconds`}.check(t)
	const sorted = `[{"name":"a","passes":[{}],"wall":{"percentage":100,"duration":1}},{"name":"Total","wall":{"duration":1}}]`
	textCase{"sorted keys", sorted, "mlir/a=1s", ""}.check(t)
	textCase{"cut", mlirJSON(mlirTree...)[:200], "", "offset 200: the file is cut short"}.check(t)
}

func TestMLIRTotalsCountRecursionOnce(t *testing.T) {
	s := total(read(mlirText(mlirTree...), everything)).Snapshot
	got := fmt.Sprint(s.Rows[0].Total)
	for _, n := range s.Tree {
		got += fmt.Sprintf(" %d:%s=%v/%v", n.Depth, n.Name, n.Self, n.Total)
	}
	want := "7s 0:'m' Pipeline=1s/7s 1:'m' Pipeline=1s/3s 2:CSE=2s/2s 1:CSE=2s/3s 2:(A) Dom=1s/1s 0:Parser=1s/1s 0:Rest=2s/2s"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
