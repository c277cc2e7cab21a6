package main

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/report"
)

// An outcome is what a run of the command left behind.
type outcome struct {
	stdout, stderr string
	status         int
}

func invoke(stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(args, console{strings.NewReader(stdin), &stdout, &stderr})
	return outcome{stdout.String(), stderr.String(), status}
}

// succeed runs the command and returns its output.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	o := invoke("", args...)
	if o.status != 0 {
		t.Fatalf("passtime %q: status %d\n%s", args, o.status, o.stderr)
	}
	return o.stdout
}

// reportOf returns the merged snapshot of the inputs.
func reportOf(t *testing.T, args ...string) *report.Snapshot {
	t.Helper()
	s, err := report.ReadJSON(strings.NewReader(succeed(t, append([]string{"report", "-format=json"}, args...)...)))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// An expectation has patterns for a command's output, as [readtest.Matches] takes them.
type expectation struct {
	args         string
	status       int
	want, unless string
}

func expect(t *testing.T, cases []expectation) {
	t.Helper()
	for _, c := range cases {
		o := invoke("", strings.Fields(c.args)...)
		if o.status != c.status || !readtest.Matches(o.stdout+o.stderr, c.want, c.unless) {
			t.Errorf("%s: status %d\n%s%swant status %d and %q, without %q",
				c.args, o.status, o.stdout, o.stderr, c.status, c.want, c.unless)
		}
	}
}

func TestHelp(t *testing.T) {
	for _, args := range []string{"-h", "help", "report -h", "diff --help", "help diff"} {
		if out := succeed(t, strings.Fields(args)...); !strings.Contains(out, "Examples:\n  ") {
			t.Errorf("%s: no examples in\n%s", args, out)
		}
	}
}

func TestMisuse(t *testing.T) {
	readtest.Populate(t, map[string]string{"a.json": readtest.Trace("1 A 0 1")})
	for args, want := range map[string]string{
		"":                                 "Usage:",
		"frob":                             `unknown command "frob"`,
		"report":                           "name a file",
		"report - -":                       "only once",
		"report -format=xml a.json":        "use one of table, summary, tree",
		"report a.json -top=-1":            `invalid value "-1"`,
		"report -filter=( a.json":          "missing closing )",
		"report -by=detail -format=llvm .": "needs -format=table",
		"report -top=1 -format=trace .":    "does not apply",
		"report -o ./a.json a.json":        "would overwrite",
		"diff a.json":                      "name two",
		"diff -fail-over=0.1 . .":          "such as 10%",
		"diff -fail-over=NaN% . .":         "such as 10%",
	} {
		if o := invoke("", strings.Fields(args)...); o.status != exitUsage || o.stdout != "" || !strings.Contains(o.stderr, want) {
			t.Errorf("%s: got %+v, want a usage error with %q", args, o, want)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestFailedWrite(t *testing.T) {
	readtest.Populate(t, map[string]string{"a.json": readtest.Trace("1 A 0 1 f")})
	commands := []string{"diff . .", "report -by=detail ."}
	for _, format := range []string{"table", "tree", "llvm", "json", "bench", "pprof", "trace", "html"} {
		commands = append(commands, "report . -format="+format)
	}
	for _, args := range commands {
		var stderr strings.Builder
		status := run(strings.Fields(args), console{nil, fullDisk{}, &stderr})
		if status != exitFailure || !strings.Contains(stderr.String(), "disk full") {
			t.Errorf("%s: status %d, %q", args, status, &stderr)
		}
	}
	if o := invoke("", "report", "-o", "missing/out", "."); o.status != exitFailure || !strings.Contains(o.stderr, "missing/out") {
		t.Errorf("got %+v", o)
	}
}

func TestProgress(t *testing.T) {
	var screen strings.Builder
	var now time.Time
	p := progress{w: &screen, total: 3, due: now.Add(progressInterval)}
	p.step(now)
	p.step(now.Add(progressInterval))
	p.step(now.Add(progressInterval + 1))
	p.erase()
	p.erase()
	line := "\rreading: 2 of 3 files"
	if want := line + "\r" + strings.Repeat(" ", len(line)) + "\r"; screen.String() != want {
		t.Errorf("got %q, want %q", &screen, want)
	}
}
