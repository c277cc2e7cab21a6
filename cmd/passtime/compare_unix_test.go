//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/child/gocmd"
	"github.com/passtime/passtime/internal/read/readtest"
)

func fileWords(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(string(text)), " ")
}

func TestCompareTakesTurns(t *testing.T) {
	readtest.Populate(t, map[string]string{"side.sh": `read line; echo $1-$line >>log; echo chatter; echo chatter >&2; exit 1`})
	o := invoke("in\n", "compare", "-n=2", "-keep=kept", `-prepare=sh -c 'echo p >>log'`, "sh side.sh old", "sh side.sh new")
	if o.status != 0 || !strings.HasPrefix(o.stdout, "The elapsed time") || strings.Contains(o.stdout+o.stderr, "chatter") {
		t.Errorf("got %+v", o)
	}
	if got, want := fileWords(t, "log"), "p new-in p old-in p old-in p new-in p new-in p old-in"; got != want {
		t.Errorf("ran %s, want %s", got, want)
	}
	expect(t, []expectation{{"diff kept/old kept/new", 0, "old: kept/old: 2 runs.*ended with status 1", ""}})
	if o := invoke("", "compare", "-keep=kept", "true", "true"); o.status != exitFailure {
		t.Errorf("into the same folder: %+v", o)
	}
}

func TestCompareRefusesWhatItCannotJudge(t *testing.T) {
	readtest.Populate(t, map[string]string{
		"later.sh": `echo >>count; [ $(wc -l <count) -lt 3 ] || { echo out of luck; exit 7; }`,
		"crash.sh": `kill -KILL $$`,
	})
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"true", "sh later.sh"}, exitUnjudged, "new side ended with status 0 or status 7.*out of luck"},
		{[]string{"sh crash.sh", "sh crash.sh"}, exitUnjudged, `a signal \(killed\)`},
		{[]string{"-n=2", "-fail-over=1000%", "true", "true"}, exitUnjudged, "too few runs"},
		{[]string{"-prepare=sh -c 'echo no room; false'", "true", "true"}, exitFailure, "no room.*-prepare ended with status 1"},
		{[]string{"true", "./missing"}, exitFailure, "on the new side: ./missing: command not found"},
		{[]string{"true"}, exitUsage, "name two commands"},
		{[]string{"true", " "}, exitUsage, "a command is empty"},
		{[]string{"-base=main", "go", "test"}, exitUsage, "name one command"},
	} {
		o := invoke("", append([]string{"compare"}, c.args...)...)
		if o.status != c.status || !readtest.Matches(o.stdout+o.stderr, c.want, "") {
			t.Errorf("%q: got %+v", c.args, o)
		}
	}
}

func TestCompareReportsWhenInterrupted(t *testing.T) {
	readtest.Populate(t, map[string]string{"stop.sh": `echo >>count; [ $(wc -l <count) -lt 4 ] || { kill -TERM $PPID; exec sleep 60; }`})
	o := invoke("", "compare", "-n=50", "true", "sh stop.sh")
	if o.status != 143 || !readtest.Matches(o.stdout, "^The elapsed time.*stop.sh: 2 runs.*interrupted", "") {
		t.Errorf("got %+v", o)
	}
}

func TestCompareWithBase(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	readtest.Populate(t, map[string]string{"tool.sh": "exit 0"})
	const commit = `git init -q; git add .; git -c user.name=a -c user.email=a@example.org -c commit.gpgsign=false commit -qm old`
	if out, err := exec.Command("sh", "-ec", commit+`; echo 'exit 3' >tool.sh`).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	o := invoke("", "compare", "-base=HEAD", "sh tool.sh")
	if o.status != exitUnjudged || !readtest.Matches(o.stdout, "old side ended with status 0.*status 3.*at HEAD.*in the working tree", "") {
		t.Errorf("got %+v", o)
	}
	if left, _ := filepath.Glob(filepath.Join(temporary, "*")); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestCompareBuildsEachSideOnce(t *testing.T) {
	// The program takes its own source away, so that it could not be built again.
	const source = "package main\n\nimport \"os\"\n\nfunc main() {\n\tos.RemoveAll(os.Args[1])\n\tos.Exit(5)\n}\n"
	readtest.Populate(t, map[string]string{
		"go.mod": "module example.org/m\n\ngo 1.26\n", "a/main.go": source, "b/main.go": source, "broken/main.go": "package main\nfunc",
	})
	o := invoke("", "compare", "-n=1", "go run ./a a", "go run ./b b")
	if o.status != 0 || !strings.Contains(o.stdout, "ended with status 5") {
		t.Errorf("got %+v", o)
	}
	o = invoke("", "compare", "true", "go run ./broken")
	if o.status != exitUnjudged || !readtest.Matches(o.stderr, "syntax error.*on the new side: the program does not build", "") {
		t.Errorf("got %+v", o)
	}
}

func TestKeptRunsSayHowTheyEnded(t *testing.T) {
	readtest.Populate(t, map[string]string{"flaky.sh": `[ ! -e ran ] && touch ran`})
	succeed(t, "run", "-n=2", "-keep=old", "-prepare=rm -f ran", "--", "sh", "flaky.sh")
	if err := os.Remove("ran"); err != nil {
		t.Fatal(err)
	}
	expect(t, []expectation{
		{"run -n=2 -keep=new -- sh flaky.sh", 1, "cannot be compared, since they ended with status 0 or status 1", ""},
		{"diff old new", exitUnjudged, "^The runs cannot be compared", ""},
	})
}

func TestRepeatedTestsReallyRun(t *testing.T) {
	for _, c := range []struct {
		repeated   bool
		args, want string
	}{
		{true, "test ./...", "test -count=1 ./..."},
		{true, "test -count=3 ./...", "test -count=3 ./..."},
		{true, "build ./...", "build ./..."},
		{false, "test ./...", "test ./..."},
	} {
		command := gocmd.Command{Settings: (&job{command: []string{"make"}, repeated: c.repeated}).settings(), Args: strings.Fields(c.args)}
		if err := reallyTest.Command(&command); err != nil || !slices.Equal(command.Args, strings.Fields(c.want)) {
			t.Errorf("%s: got %q, %v", c.args, command.Args, err)
		}
	}
}
