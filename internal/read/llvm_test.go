package read

import (
	"fmt"
	"strings"
	"testing"
)

// timeTable lays out a table as LLVM does. A row is "SECONDS NAME", or any other
// line, and the last is the total.
func timeTable(title string, rows ...string) string {
	var total float64
	_, _ = fmt.Sscan(rows[len(rows)-1], &total)
	s := fmt.Sprintf("%s%*s\n%s  Total Execution Time: %.4f seconds (%.4[5]f wall clock)\n\n", rule, (80+len(title))/2, title, rule, total)
	s += "   --User+System--   ---Wall Time---  --- Name ---\n"
	for _, row := range rows {
		number, name, _ := strings.Cut(row, " ")
		var seconds float64
		if _, err := fmt.Sscan(number, &seconds); err == nil {
			row = strings.Repeat(fmt.Sprintf("  %7.4f (%5.1f%%)", seconds, 100*seconds/total), 2) + "  " + name
		}
		s += row + "\n"
	}
	return s + "\n"
}

const passTitle = "Pass execution timing report"

var (
	passes   = timeTable(passTitle, "0.3 GVN", "0.2 LICM", "0.5 Total")
	frontEnd = timeTable("Clang time report", "2 Front end", "1 Optimizer", "3 Total")
)

const bothRows = "pass/GVN=300ms pass/LICM=200ms clang/Front end=2s clang/Optimizer=1s"

// rowsOf lists each row with its group and number, and then any messages.
func rowsOf(r *Result) string {
	var out []string
	for _, row := range total(r).Snapshot.Rows {
		name := row.Name
		if row.Instance > 0 {
			name += fmt.Sprint(":instance", row.Instance)
		}
		if row.Run > 0 {
			name += fmt.Sprint(":run", row.Run)
		}
		out = append(out, fmt.Sprintf("%s/%s=%v", row.Group, name, row.Self))
	}
	return strings.Join(out, " ")
}

func messagesOf(r *Result) string {
	if r.Err != nil {
		return strings.Join(append(r.Warnings, r.Err.Error()), "\n")
	}
	return strings.Join(r.Warnings, "\n")
}

// A textCase is an input, its rows, and a part of its message if it has one.
type textCase struct{ name, data, rows, message string }

func (c textCase) check(t *testing.T) {
	t.Helper()
	r := read(c.data, everything)
	if got := rowsOf(r); got != c.rows {
		t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.rows)
	}
	if got := messagesOf(r); !strings.Contains(got, c.message) || c.message == "" && got != "" {
		t.Errorf("%s: got the message %q, want %q", c.name, got, c.message)
	}
}

// prefixed puts prefix(n) before line n.
func prefixed(text string, prefix func(n int) string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, prefix(len(lines))+line)
	}
	return lines
}

func constant(prefix string) func(int) string { return func(int) string { return prefix } }

// interleave takes the first n lines of a, and then lines of b and a in turns.
func interleave(a, b []string, n int) string {
	s := strings.Join(a[:n], "")
	for a = a[n:]; len(a)+len(b) > 0; a, b = b, a {
		if len(b) > 0 {
			s, b = s+b[0], b[1:]
		}
	}
	return s
}

var tableCases = []textCase{
	{"upper-case total", timeTable("... "+passTitle+" ...", "0.3 DSE", "0.3 TOTAL"), "pass/DSE=300ms", ""},
	{"a pass named Total", timeTable(passTitle, "0.3 Total", "0 b", "0.3 Total"), "pass/Total=300ms pass/b=0s", ""},
	{"managers",
		timeTable("... "+passTitle+" ...", "0.4 ModuleToFunctionPassAdaptor<X>", "0.3 DevirtSCCRepeatedPass #2", "0.3 GVN", "1 Total"),
		"pass/GVN=300ms", "left out DevirtSCCRepeatedPass, ModuleToFunctionPassAdaptor<X>"},
	{"analyses are never managers", timeTable("Analysis execution timing report", "1 InnerAnalysisManagerProxy<M>", "1 Total"),
		"analysis/InnerAnalysisManagerProxy<M>=1s", ""},
	{"shortened", timeTable(passTitle, "0.3 GVN", "[...]", "0.2 LICM", "2 Total"), "pass/(unlisted)=1.5s pass/GVN=300ms pass/LICM=200ms",
		""},
	{"shortened at the end", strings.Split(timeTable(passTitle, "0.3 GVN", "…", "2 Total"), "   2.0000 (100")[0],
		"pass/(unlisted)=1.7s pass/GVN=300ms", "stops before its Total"},
	{"rows removed", timeTable(passTitle, "0.3 GVN", "2 Total"), "pass/(unlisted)=1.7s pass/GVN=300ms", "lacks rows for 1.70s"},
	{"rounding is not a row", timeTable(passTitle, "0.0001 a", "0 b", "0 c", "0.0002 Total"), "pass/a=100µs pass/b=0s pass/c=0s", ""},
	{"rows added", timeTable(passTitle, "0.3 GVN", "0.3 LICM", "0.4 Total"), "pass/GVN=300ms pass/LICM=300ms", "but a Total of 400ms"},
	{"runs and instances", timeTable(passTitle, "4 GVN #2", "3 GVN #1", "2 Verifier", "1 Verifier #2", "10 Total"),
		"pass/GVN:run1=3s pass/GVN:run2=4s pass/Verifier=2s pass/Verifier:instance2=1s", ""},
	{"no banner", passes[strings.Index(passes, "   --User"):], "pass/GVN=300ms pass/LICM=200ms", ""},
	{"line numbers", strings.Join(prefixed(passes+frontEnd, func(n int) string { return fmt.Sprintf("%4d\t", n+1) }), ""), bothRows, ""},
	{"a line inside a banner", passes + strings.Replace(frontEnd, "report\n", "report\n[3/9] Building...\n", 1), bothRows, ""},
	{"a piece of a row for a title", strings.Replace(frontEnd, "Clang time report", "0.0021 ( 13.4%", 1) + passes,
		"pass/GVN=300ms pass/LICM=200ms", "interleaves"},
	{"other banners", rule + "  ... Pass statistics report ...\n" + rule + "CSE\n" + passes + frontEnd, bothRows, ""},
}

func TestTables(t *testing.T) {
	for _, c := range tableCases {
		c.check(t)
	}
}

func TestInterleavedTablesWithPrefixes(t *testing.T) {
	for _, format := range []string{"%[1]d>", "  %[1]d>  ", "#%[1]d %[2]d.5 ", "2026-01-02T03:04:%02[2]d.1Z job%[1]d | ", "[cc-%[1]d] "} {
		source := func(id int) func(int) string {
			return func(n int) string { return fmt.Sprintf(format, id, 5+n) }
		}
		a, b := prefixed(passes, source(1)), prefixed(frontEnd, source(12))
		for n := range a {
			textCase{fmt.Sprint(format, " from line ", n), interleave(a, b, n), bothRows, ""}.check(t)
		}
	}
}

func TestInterleavedTablesWithoutPrefixes(t *testing.T) {
	a, b := prefixed(passes, constant("")), prefixed(frontEnd, constant(""))
	for n := 1; n < len(a)-1; n++ {
		for _, data := range []string{interleave(a, b, n), strings.Join(a[:n], "") + frontEnd + strings.Join(a[n:], "")} {
			r := read(data, everything)
			// A few lines among another table's banner leave no doubt.
			exact := rowsOf(r) == bothRows && !strings.Contains(data, frontEnd)
			if !exact && !strings.Contains(messagesOf(r), "interleaves") {
				t.Errorf("from line %d: got the message %q", n, messagesOf(r))
			}
			for _, row := range total(r).Snapshot.Rows {
				got := fmt.Sprintf("%s/%s=%v", row.Group, row.Name, row.Self)
				if !strings.Contains(bothRows, got) && row.Name != "(unlisted)" {
					t.Errorf("from line %d: got the row %s from\n%s", n, got, data)
				}
			}
			if got := rowsOf(r); n > 5 && got != bothRows {
				t.Errorf("from line %d: got %s", n, got)
			}
		}
	}
}

func TestTwoPassTablesAreOneRun(t *testing.T) {
	process := passes + timeTable(passTitle, "1 Greedy Register Allocator", "1 Total") + frontEnd
	if r := read(process+process, Options{Split: true}); len(r.Parts) != 2 {
		t.Errorf("got %d runs, want 2", len(r.Parts))
	}
}

func TestJSONHasTheGroupsOfText(t *testing.T) {
	const timers = `{"time.pass.GVN.wall": 0.3, "time.pass.LICM.wall": 0.2, "time.clang.frontend.wall": 2, "time.clang.optimizer.wall": 1}`
	textCase{"clang", timers, bothRows, ""}.check(t)
	got := fmt.Sprint(total(read(timers, everything)).Snapshot.Groups)
	want := fmt.Sprint(total(read(passes+frontEnd, everything)).Snapshot.Groups)
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := total(read(`{"time.frontend.lex.wall": 1}`, everything)).Snapshot.Groups[0]; got.Title != "frontend" {
		t.Errorf("another program's group became %+v", got)
	}
}

const statsText = rule + "                          ... Statistics Collected ...\n" + rule + `
1200 gvn      - Number of loads deleted - or not
  -3 my group - Balance

`

func TestStatsText(t *testing.T) {
	const want = "gvn.Number of loads deleted - or not=2400 my group.Balance=-6"
	a, b := prefixed(statsText, constant("1>")), prefixed(statsText, constant("2>"))
	for data, want := range map[string]string{
		statsText + "7 files - none changed\n" + statsText: want,
		interleave(a, b, 2):            want,
		statsText + passes + statsText: "GVN×0=300ms LICM×0=200ms " + want,
		strings.Replace(statsText, "1200", strings.Repeat("9", 19), 1): `my group.Balance=-3 ` +
			`error: offset 216: the statistic "9999999999999999999" does not fit in 64 bits`,
	} {
		if got := describe(read(data, everything)); got != want {
			t.Errorf("got  %s\nwant %s\nfrom\n%s", got, want, data)
		}
	}
}
