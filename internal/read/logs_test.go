package read

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/report"
)

var logPrefixes = map[string]func(n int) string{
	"GitHub":  func(n int) string { return fmt.Sprintf("2026-01-02T03:04:%02d.0000000Z ", n) },
	"gh":      func(n int) string { return fmt.Sprintf("test (x64)\tRun make CC='cc'\t2026-01-02T03:04:%02dZ ", n) },
	"Jenkins": func(n int) string { return fmt.Sprintf("\x1b[2m[03:04:%02d]\x1b[0m ", n) },
	"Docker":  func(n int) string { return fmt.Sprintf("#7 %d.25 ", 8+n) },
	"compose": constant("web  | "),
	"MSBuild": constant("  1>"),
	"a quote": constant("> "),
}

func TestJSONBehindPrefixes(t *testing.T) {
	long := strings.Replace(snapshotText, `"rows"`, `"pad":"`+strings.Repeat("x", 200<<10)+`","rows"`, 1)
	for _, data := range []string{
		arrayTrace, objectTrace + "\n", snapshotText + snapshotText, long, statsJSON + statsJSON, mlirJSON(mlirTree...),
		table + statsJSON + snapshotText + table, `{"level":"info"}` + "\n" + statsJSON,
	} {
		want := describe(read(data, everything))
		for name, prefix := range logPrefixes {
			log := strings.Join(prefixed("[1/2] struct S {\n"+data+"[2/2] done\n", prefix), "")
			if got := describe(read(log, everything)); got != want || want == "" {
				t.Errorf("%s:\ngot  %s\nwant %s", name, got, want)
			}
		}
	}
}

func TestJSONAmongOtherLines(t *testing.T) {
	const stats = "pass/LICM=250ms"
	first, second := prefixed(statsJSON, constant("1>")), prefixed(strings.ReplaceAll(statsJSON, "LICM", "GVN"), constant("2>"))
	noisy := strings.Join(prefixed(strings.Replace(statsJSON, "4,\n", "4,\n[3/9] Linking\n", 1), logPrefixes["GitHub"]), "")
	bad := strings.Join(prefixed(strings.Replace(statsJSON, "1e-01", "?", 1), logPrefixes["Docker"]), "")
	for _, c := range []textCase{
		{"two processes", interleave(first, second, 1), "pass/GVN=250ms " + stats, ""},
		{"a line in between", noisy, stats, ""},
		{"a prefix on the first line", "2026/01/02 03:04:05 stats: " + statsJSON, stats, ""},
		{"a fault", bad, "", fmt.Sprintf("offset %d: invalid character '?'", strings.Index(bad, "?"))},
		{"source code", "const s1 = `" + snapshotText + "`\nx2 = " + snapshotText + "// " + snapshotText + "{\"{\", 1},\nf(1, \"" +
			signature + "\n",
			"", ""},
	} {
		c.check(t)
	}
}

func TestBadSnapshotNamesOffsetAndKey(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"log\n  {\n \"version\": 1,\n \"rows\": [{\"count\": ", "\"3\"}]}\n", `key "rows[0].count": found "3", expected a whole number`},
		{`12:00:01 {"version":1,` + "\n" + `12:00:02 "rows":[],"concurrency":{"levels_ns":`, "true}}\n",
			`key "concurrency.levels_ns": found true, expected an array`},
	} {
		textCase{c.before, c.before + c.after + snapshotText, "pass/opt=7µs", fmt.Sprintf("offset %d: %s", len(c.before), c.want)}.check(t)
	}
}

// TestShortWriteCostsOneReport cuts a report at every byte, between whole ones.
func TestShortWriteCostsOneReport(t *testing.T) {
	write := func(format, name string) string {
		s := &report.Snapshot{
			Elapsed: time.Second, Groups: []report.Group{{Name: name, Title: name}},
			Rows: []report.Row{{Group: name, Name: "a", Self: 2 * time.Second}, {Group: name, Name: "b", Self: time.Second}},
			Tree: []report.Node{{Group: name, Name: "a"}},
		}
		var b strings.Builder
		to := report.WriteText
		if format == "json" {
			to = report.WriteJSON
		}
		if err := to(&b, s); err != nil {
			t.Fatal(err)
		}
		return b.String()
	}
	for _, formats := range [][2]string{{"json", "json"}, {"text", "text"}, {"json", "text"}, {"text", "json"}} {
		before, cut, after := write(formats[0], "before"), write(formats[0], "cut"), write(formats[1], "after")
		// Less than this cannot be told from other programs' lines.
		least := len("===-")
		for n := 1; n < len(strings.TrimSpace(cut)); n++ {
			for _, between := range []string{"", "\n"} {
				data := before + cut[:n] + between + after + after
				r := read(data, everything)
				sums := map[string]time.Duration{}
				for _, row := range total(r).Snapshot.Rows {
					sums[row.Group] += row.Self
				}
				lost := sums["cut"] > 3*time.Second
				delete(sums, "cut")
				if got := fmt.Sprint(sums); got != "map[after:6s before:3s]" || lost {
					t.Fatalf("got %s from\n%s", rowsOf(r), data)
				}
				if message := messagesOf(r); message == "" && n >= least || strings.Contains(message, "interleave") {
					t.Fatalf("got the message %q from\n%s", message, data)
				}
			}
		}
	}
}

func TestDamageDoesNotStopTheFile(t *testing.T) {
	pretty := "{\n \"version\": 1,\n \"elapsed_ns\": 9,\n \"rows\": [\n  {\n   \"name\": \"x\",\n   \"elapsed_ns\": 1,\n"
	for _, c := range []textCase{
		{"zeros", snapshotText + snapshotText[:40] + strings.Repeat("\x00", 5000) + snapshotText, "pass/opt=14µs",
			"snapshot that starts at offset 93"},
		{"indented", pretty + snapshotText, "pass/opt=7µs", "snapshot that starts at offset 0"},
		{"newer", `{"version":2,"rows":0}` + snapshotText, "pass/opt=7µs", "upgrade passtime"},
		{"stats", statsJSON[:len(statsJSON)-8] + statsJSON, "pass/LICM=250ms", "the file is cut short"},
		{"a time in a table", strings.Replace(passes, "0.3000", "9999999999.0", 2) + frontEnd,
			"pass/(unlisted)=300ms pass/LICM=200ms clang/Front end=2s clang/Optimizer=1s", "a century"},
		{"each inside the last", strings.Repeat(`{"version":1,"rows":[`+"\n", 20000) + "x\n" + snapshotText, "pass/opt=7µs",
			"more fault(s)"},
	} {
		c.check(t)
	}
}
