package read

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/write"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

const (
	arrayTrace   = "[\n" + `{"name":"lex","ph":"X","ts":1,"dur":2},` + "\n" + `{"name":"parsé","ph":"X","ts":0,"dur":5}` + "\n]\n"
	objectTrace  = `{"displayTimeUnit":"ms","traceEvents":` + arrayTrace + `,"beginningOfTime":1798202704137542}`
	snapshotText = `{"version":1,"elapsed_ns":9,"rows":[{"group":"pass","name":"opt","count":3,"self_ns":7000}]}` + "\n"
	statsJSON    = "{\n\t\"licm.hoisted\": 4,\n\t\"time.pass.LICM.wall\": 2.5e-01,\n\t\"time.pass.LICM.user\": 1e-01\n}\n"
	rule         = "===-------------------------------------------------------------------------===\n"
	table        = rule + "      ... Pass execution timing report ...\n" + rule +
		`  Total Execution Time: 0.3000 seconds (0.3500 wall clock)

   ---User Time---   --System Time--   --User+System--   ---Wall Time---  ---Mem---  --- Name ---
   0.2000 ( 66.7%)        -----        0.2000 ( 66.7%)   0.2500 ( 71.4%)       -192  LICM
   0.1000 ( 33.3%)        -----        0.1000 ( 33.3%)   0.1000 ( 28.6%)         64  2 Address Pass #2
   0.3000 (100.0%)        -----        0.3000 (100.0%)   0.3500 (100.0%)       -128  Total
`
	traceRows = "lex×1=2µs parsé×1=3µs"
	tableRows = "2 Address Pass×0=100ms LICM×0=250ms"
)

var everything = Options{Needs: snapshot.Needs{Tree: true, Details: true, Events: true}}

func read(data string, opts Options) (result *Result) {
	opts.Stdin = strings.NewReader(data)
	Read([]File{{Path: Stdin, Found: true}}, opts, func(r *Result) { result = r })
	return result
}

func total(r *Result) *analyze.Summary {
	var sum analyze.Sum
	for _, part := range r.Parts {
		sum.Add(part)
	}
	return sum.Summary()
}

func describe(r *Result) string {
	var out []string
	s := total(r).Snapshot
	for _, row := range s.Rows {
		out = append(out, fmt.Sprintf("%s×%d=%v", row.Name, row.Count, row.Self))
	}
	for _, st := range s.Stats {
		out = append(out, fmt.Sprintf("%s.%s=%d", st.Group, st.Name, st.Value))
	}
	for _, w := range r.Warnings {
		out = append(out, "warning: "+w)
	}
	if r.Err != nil {
		out = append(out, "error: "+r.Err.Error())
	}
	return strings.Join(out, " ")
}

func gzipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, s) // a Buffer takes everything
	_ = w.Close()
	return b.String()
}

func utf16(s string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s) // all of the samples are valid
	return encoded
}

var samples = []struct{ name, data, want string }{
	{"array", arrayTrace, traceRows},
	{"object", objectTrace, traceRows},
	{"two traces", objectTrace + objectTrace, "lex×2=4µs parsé×2=6µs"},
	{"snapshots", snapshotText + snapshotText, "opt×6=14µs"},
	{"sorted keys", "{\n \"elapsed_ns\": 9,\n \"rows\": [\n  {\"name\": \"opt\", \"self_ns\": 7}\n ],\n \"version\": 1\n}", "opt×0=7ns"},
	{"table in a log",
		"[1/9] Building\n{ oops\n{\"level\":\"info\"}\n" + strings.Replace(table, "LICM\n", "LICM\nwarning: unused\n", 1) + "done",
		tableRows},
	{"time stamps and colour", "12:00:01.5Z " + strings.ReplaceAll(table, "\n", "\x1b[0m\n12:00:01.5Z "), tableRows},
	{"hard spaces", strings.ReplaceAll(table, " ", "\u00a0"), tableRows},
	{"a stray zero", table + "\x00\n", tableRows},
	{"a late phase", `[{"args":{"pad":"` + strings.Repeat("x", 2*sniffSize) + `"},"name":"a","ts":0,"dur":1,"ph":"X"}]`, "a×1=1µs"},
	{"decimal commas", strings.ReplaceAll(table, "0.", "0,"), tableRows},
	{"mixed", table + snapshotText + statsJSON + table, "2 Address Pass×0=200ms LICM×0=500ms opt×3=7µs"},
	{"stats alone", statsJSON, "LICM×0=250ms licm.hoisted=4"},
	{"stats repeat a table", statsJSON + table, tableRows + " licm.hoisted=4"},
	{"empty", "", ""},
	{"compile commands", "[\n{\n \"file\": \"a.c\"\n},\n{\n \"file\": \"b.c\"\n}\n]", ""},
	{"lock file", `{"version":3,"packages":{"a":{"version":"1.0"}}}`, ""},
	{"another program's broken JSON", `{"name": oops`, ""},
}

func TestFormatsInEveryEncoding(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n")
	for _, c := range samples {
		for encoding, data := range map[string]string{
			"plain": c.data, "gzip": gzipped(c.data), "BOM and CRLF": "\ufeff" + crlf.Replace(c.data),
			"UTF-16LE": utf16(crlf.Replace(c.data), unicode.LittleEndian), "UTF-16BE and gzip": gzipped(utf16(c.data, unicode.BigEndian)),
		} {
			if got := describe(read(data, everything)); got != c.want {
				t.Errorf("%s, %s:\ngot  %s\nwant %s", c.name, encoding, got, c.want)
			}
		}
	}
}

func TestDamage(t *testing.T) {
	zipped, row := gzipped(arrayTrace), strings.Index(table, "   0.1000 ( 33")
	for _, c := range []struct{ name, data, want string }{
		{"cut trace", objectTrace[:90], "lex×1=2µs warning: offset 90: the file is cut short; kept its complete events"},
		{"cut and padded", objectTrace[:90] + "\x00\x00", "lex×1=2µs warning: offset 90: the file is cut short; kept its complete events"},
		{"cut gzip", zipped[:len(zipped)-4], traceRows + fmt.Sprintf(" warning: offset %d: the file is cut short", len(arrayTrace))},
		{"bad checksum", zipped[:len(zipped)-8] + "12345678",
			traceRows + fmt.Sprintf(" error: offset %d: gzip: invalid checksum", len(arrayTrace))},
		{"cut table", table[:row],
			fmt.Sprintf(`(unlisted)×0=100ms LICM×0=250ms warning: offset %d: the table "Pass execution timing report" `+
				`stops before its Total line; kept its 1 row(s)`, row)},
		{"cut snapshot", snapshotText + snapshotText[:50], "opt×3=7µs error: offset 143: the file is cut short"},
		{"syntax", strings.Replace(arrayTrace, ":5", ":?", 1), "error: offset 81: invalid character '?' looking for beginning of value"},
		{"broken first event", `[{"ph":"X",?}]`, "error: offset 11: invalid character '?' looking for beginning of object key string"},
		{"no time", `[{"ph":"X","dur":1}]`, `error: offset 1: an event has no "ts"`},
		{"huge time", `[{"ph":"X","ts":1e30,"dur":1}]`,
			`error: offset 1: "ts" is "1e30", which is not a number of microseconds within 146 years`},
		{"newer snapshot", "log\n" + `{"version":2,"rows":{}}`,
			"error: offset 4: format version 2 is newer than version 1, which this program reads: upgrade passtime"},
		{"binary", "\x7fELF\x00\x01\n" + table, ""},
	} {
		if got := describe(read(c.data, everything)); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestSplit(t *testing.T) {
	analyses := strings.Replace(table, "Pass execution", "Analysis execution", 1)
	r := read(table+analyses+table+analyses+snapshotText+arrayTrace, Options{Split: true})
	var rows []int
	for _, part := range r.Parts {
		rows = append(rows, len(part.Snapshot.Rows))
	}
	if got, want := fmt.Sprint(rows), "[4 4 1 2]"; got != want {
		t.Errorf("rows in each part: got %s, want %s", got, want)
	}
}

func TestLLVMNumbering(t *testing.T) {
	for data, want := range map[string]report.Row{
		table: {Label: "2 Address Pass #2", Instance: 2},
		strings.Replace(table, "LICM", "LICM #1", 1): {Label: "2 Address Pass #2", Run: 2, Count: 1, Max: 100 * time.Millisecond},
	} {
		want.Group, want.Name, want.Allocated = "pass", "2 Address Pass", 64
		want.Self, want.Total, want.User = 100*time.Millisecond, 100*time.Millisecond, 100*time.Millisecond
		if got := total(read(data, Options{})).Snapshot.Rows[0]; got != want {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	}
}

// FuzzRead checks that whatever is read is a valid snapshot, whose tree accounts
// for a trace's time exactly once.
func FuzzRead(f *testing.F) {
	for _, c := range samples {
		f.Add(c.data)
	}
	f.Add(gzipped(objectTrace))
	f.Add(`[{"ph":"B","ts":1,"name":"a"},{"ph":"b","ts":2,"id":0,"name":"b"},{"ph":"E","ts":3},{"ph":"e","ts":4,"id":0}]`)
	f.Add(`{"traceEvents":[{"ph":"X","ts":0,"dur":9,"cat":"pass","name":"a"},` +
		`{"ph":"X","tid":2,"ts":1,"dur":2,"cat":"pass,attach","name":"a"},` +
		`{"ph":"s","ts":1,"name":"attach","id":1},{"ph":"f","tid":2,"ts":1,"name":"attach","id":1}],"producer":"passtime"}`)
	f.Add(`{"version":1,"rows":[],"processes":[{"events":[{"kind":"run","name":"a","start_ns":1,"duration_ns":2},` +
		`{"kind":"wait","duration_ns":2}]}]}`)
	f.Fuzz(func(t *testing.T, data string) {
		r := read(data, everything)
		s := total(r)
		if s.Check() != nil {
			return
		}
		var b bytes.Buffer
		if err := write.Named("json").Write(&b, s); err != nil {
			t.Fatal(err)
		}
		if _, err := report.ReadJSON(&b); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(strings.ToLower(data), "rows") || !strings.HasPrefix(data, "[") {
			return // a snapshot's tree and rows need not agree
		}
		var rows, tree time.Duration
		for _, row := range s.Snapshot.Rows {
			rows += row.Self
		}
		for _, n := range s.Snapshot.Tree {
			tree += n.Self
		}
		if rows != tree {
			t.Errorf("rows have %v of self time, and the tree has %v", rows, tree)
		}
	})
}
