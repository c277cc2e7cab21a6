package report_test

import (
	"math"
	"os"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/passtime/passtime/report"
)

func TestReadsBackWhole(t *testing.T) {
	written := render(t, report.WriteJSON, sample())
	// The fixture was written by the first release, and must never be regenerated.
	fixture, err := os.ReadFile("testdata/snapshot-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	for name, input := range map[string]string{
		"just written": written,
		"version 1":    string(fixture),
		"unknown keys": strings.ReplaceAll(written, `"name":`, `"later":{"a":[1]},"name":`),
		"from Windows": "\ufeff" + strings.ReplaceAll(written, "\n", "\r\n"),
	} {
		if got, err := report.ReadJSON(strings.NewReader(input)); err != nil || !reflect.DeepEqual(got, sample()) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
	if got, err := report.ReadJSON(strings.NewReader(written + written)); err != nil || got.Rows[1].Count != 80 {
		t.Errorf("two appended: %+v, %v", got, err)
	}
}

var badJSON = map[string]string{
	``:                                  "empty",
	`{"version":2,"rows":"reshaped"}`:   "version 2 is newer",
	`{"rows":[]}`:                       `no "version"`,
	`{"version":1}`:                     `no "rows"`,
	`{"version":1,"rows":[`:             "unexpected EOF",
	`oops`:                              "offset 0",
	`{"version":1,"rows":[{"run":""}]}`: "run",
	`{"version":1,"rows":[{"name":"a","self_ns":-1}]}`: `"a") has a negative`,
	`{"version":1,"rows":[],"tree":[{"depth":1}]}`:     "no parent",

	`{"version":1,"rows":[],"process_cpu_ns":-1}`:                                 `key "process_cpu_ns"`,
	`{"version":1,"rows":[],"input_limit":-1}`:                                    `key "input_limit"`,
	`{"version":1,"rows":[{"allocated_bytes":-1}]}`:                               `key "rows[0].allocated_bytes"`,
	`{"version":1,"rows":[],"inputs":[{"max_ns":1,"size":-1}]}`:                   `key "inputs[0].size"`,
	`{"version":1,"rows":[],"functions":[{},{"cpu_ns":-1}]}`:                      `key "functions[1].cpu_ns"`,
	`{"version":1,"rows":[],"distributions":[{"growth":-1}]}`:                     `key "distributions[0].growth"`,
	`{"version":1,"rows":[],"distributions":[{"buckets":[[1,-1]]}]}`:              `key "distributions[0].buckets[0][1]"`,
	`{"version":1,"rows":[],"distributions":[{"sizes":[{"count":1,"bits":65}]}]}`: `key "distributions[0].sizes[0].bits"`,
	`{"version":1,"rows":[],"distributions":[{"sizes":[{"bits":1,"count":-1}]}]}`: `key "distributions[0].sizes[0].count"`,
	`{"version":1,"rows":[],"processes":[{"open":[{"self_ns":-1}]}]}`:             `key "processes[0].open[0].self_ns"`,
}

// extreme has the largest of every value that reading allows.
var extreme = strings.ReplaceAll(`{"version":1,"sampled":true,"process_cpu_ns":MAX,"input_limit":MAX,
"rows":[{"count":MAX,"self_ns":MAX,"max_ns":MAX,"user_ns":MAX,"system_ns":MAX,"allocated_bytes":MAX}],
"inputs":[{"max_ns":MAX,"cpu_ns":MAX,"size":MAX}],"functions":[{"cpu_ns":MAX,"allocated_bytes":MAX}],
"distributions":[{"growth":1e308,"buckets":[[MAX,MAX],[0,MAX],[0,0]],"sizes":[
{"bits":1,"count":2},{"bits":2,"count":MAX,"log_time":MAX},
			{"bits":3,"count":MAX,"log_size":MAX,"squares":MAX,"least":-MAX},{"bits":64,"count":2}]}]}`,
	"MAX", strconv.Itoa(math.MaxInt))

func TestWideDistributionsTakeLittleRoom(t *testing.T) {
	var (
		s             report.Snapshot
		before, after runtime.MemStats
	)
	for i := range 1000 {
		s.Distributions = append(s.Distributions, report.Distribution{Instance: i, Buckets: [][2]int64{{0, 1}, {math.MaxInt64, 1}}})
	}
	runtime.ReadMemStats(&before)
	report.Merge(&s)
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / 1000; each > 1000 {
		t.Errorf("merging two buckets took %d bytes", each)
	}
}

func TestRefusals(t *testing.T) {
	for input, want := range badJSON {
		if s, err := report.ReadJSON(strings.NewReader(input)); s != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", input, err, want)
		}
	}
}

func FuzzReadJSON(f *testing.F) {
	f.Add(render(f, report.WriteJSON, sample()))
	f.Add(extreme)
	f.Add(`{"version":1,"rows":[{"count":9,"self_ns":9}],"inputs":[{"detail":"f",` +
		`"max_ns":3,"size":8}],"distributions":[{"growth":2,"buckets":[[1,9]],"sizes":[` +
		`{"bits":1,"count":3},{"bits":3,"count":3,"log_size":1536,"log_time":3072,"squares":786432,"least":512},` +
		`{"bits":5,"count":3,"log_size":3072,"log_time":6144,"squares":3145728,"least":1024}]}]}`)
	for input := range badJSON {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		s, err := report.ReadJSON(strings.NewReader(input))
		if err != nil {
			return
		}
		var first strings.Builder
		if report.WriteJSON(&first, s) != nil {
			return // encoding/json reads some time zones that it will not write
		}
		for _, write := range writers {
			render(t, write, s)
		}
		render(t, report.WriteTable, report.Merge(s, s))
		again, err := report.ReadJSON(strings.NewReader(first.String()))
		if err != nil {
			t.Skip("appended snapshots overflowed a sum:", err)
		}
		wantText(t, render(t, report.WriteJSON, again), first.String())
	})
}
