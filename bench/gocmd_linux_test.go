package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/read/actiongraph"
	"github.com/passtime/passtime/internal/read/testlog"
	"github.com/passtime/passtime/internal/render/write"
)

// summarizeFile reads a file's content and writes its summary, as passtime report does.
func summarizeFile(b *testing.B, content []byte) *analyze.Summary {
	var sum analyze.Sum
	read.Read([]read.File{{Path: "input", Content: content}}, read.Options{}, func(r *read.Result) {
		must(b, r.Err)
		sum.Add(r.Parts[0])
	})
	s := sum.Summary()
	must(b, write.Named("summary").Write(io.Discard, s))
	return s
}

// BenchmarkGoGraph has 20,000 actions on 8 workers: 2,000 packages of the user's, each of which alone imports a chain of nine.
func BenchmarkGoGraph(b *testing.B) {
	const (
		imports = 2000
		chain   = 10
	)
	record := actiongraph.Record{Cores: 8, Workers: 8, Modules: []actiongraph.Module{{Path: "m", Own: true}}}
	free := make([]time.Duration, record.Workers)
	start := time.Unix(1e9, 0)
	for id := range imports * chain {
		worker := &free[id/chain%len(free)]
		a := actiongraph.Action{ID: id, Mode: "build", Package: fmt.Sprint("x.org/p", id), Cmd: []string{"compile"}}
		a.TimeStart = start.Add(*worker)
		*worker += time.Duration(uneven(id) * float64(20*time.Millisecond))
		a.TimeDone = start.Add(*worker)
		if id%chain > 0 {
			a.Deps = []int{id - 1}
		}
		if id%chain == chain-1 {
			a.Package = fmt.Sprint("m/p", id)
		}
		record.Actions = append(record.Actions, a)
	}
	content, err := json.Marshal(actiongraph.Kept{Record: record})
	must(b, err)
	for b.Loop() {
		if priced := len(summarizeFile(b, content).Schedule.Changes); priced < imports {
			b.Fatalf("%d imports have a price", priced)
		}
	}
}

// BenchmarkGoTestLog has 100,000 tests in 100 packages.
func BenchmarkGoTestLog(b *testing.B) {
	const tests = 100_000
	var log bytes.Buffer
	encoder := json.NewEncoder(&log)
	now := time.Unix(1e9, 0)
	for i := range tests {
		name := fmt.Sprint("Test", i)
		for _, e := range []testlog.Event{
			{Action: "run"}, {Action: "output", Output: "=== RUN   " + name + "\n"},
			{Action: "output", Output: "--- PASS: " + name + " (0.00s)\n"}, {Action: "pass"},
		} {
			now = now.Add(100 * time.Microsecond)
			e.Time = now
			e.Package = fmt.Sprint("example.org/m/p", i/1000)
			e.Test = name
			must(b, encoder.Encode(e))
		}
		if i%1000 == 999 {
			must(b, encoder.Encode(testlog.Event{Time: now, Action: "pass", Package: fmt.Sprint("example.org/m/p", i/1000)}))
		}
	}
	for b.Loop() {
		if rows := len(summarizeFile(b, log.Bytes()).Snapshot.Rows); rows < tests {
			b.Fatalf("%d rows", rows)
		}
	}
}

// BenchmarkGoOverhead runs each command by itself and beneath passtime run, in turn.
func BenchmarkGoOverhead(b *testing.B) {
	install(b)
	dir := b.TempDir()
	files := map[string]string{"go.mod": "module m\n\ngo 1.26\n", "m.go": "package m\n\nimport _ \"go/types\"\n"}
	for i := range 10 {
		files[fmt.Sprintf("p%d/p_test.go", i)] = "package p\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n\n" +
			"func TestNap(*testing.T) { time.Sleep(2 * time.Second) }\n"
	}
	for name, text := range files {
		must(b, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	execute(b, "go", "-C", dir, "test", "-run=^$", "./...")
	for _, c := range [][2]string{{"cached", "build ."}, {"cold", "build -a ."}, {"tests", "test -p=2 -count=1 ./..."}} {
		b.Run(c[0], func(b *testing.B) {
			command := append([]string{"go", "-C", dir}, strings.Fields(c[1])...)
			var added, ratios []float64
			for b.Loop() {
				plain, _ := execute(b, command...)
				studied, _ := execute(b, append([]string{"passtime", "run", "--"}, command...)...)
				added = append(added, studied-plain)
				ratios = append(ratios, studied/plain)
			}
			b.ReportMetric(median(added), "s-added")
			b.ReportMetric(median(ratios), "ratio")
		})
	}
}
