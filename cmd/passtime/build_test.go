package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/report"
)

// enterArchive makes a copy of one in testdata the working folder, and checks at the end that nothing has written to that.
func enterArchive(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil || testing.Short() {
		t.Skip("it builds programs")
	}
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv("GOPROXY", "off")
	t.Cleanup(func() {
		if got, want := contents(t, os.DirFS(dir)), contents(t, files); !maps.Equal(got, want) {
			t.Errorf("the checkout has changed, and has %q", slices.Sorted(maps.Keys(got)))
		}
	})
}

func contents(t *testing.T, files fs.FS) map[string]string {
	all := map[string]string{}
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := fs.ReadFile(files, name) // a folder has none
		all[name] = string(data)
		return err
	})
	if err != nil {
		t.Error(err)
	}
	return all
}

// studied runs passtime run, and returns its report too.
func studied(t *testing.T, args ...string) (outcome, *report.Snapshot) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.json")
	o := invoke("", append([]string{"run", "-format=json", "-o", path}, args...)...)
	data, _ := os.ReadFile(path)
	s, err := report.ReadJSON(strings.NewReader(string(data)))
	if err != nil {
		t.Fatalf("%q: status %d, and %v\n%s%s", args, o.status, err, o.stdout, o.stderr)
	}
	return o, s
}

func passOf(s *report.Snapshot, name string) report.Row {
	for _, row := range s.Rows {
		if row.Group == "pass" && row.Name == name {
			return row
		}
	}
	return report.Row{}
}

const lintPass = "lint.(*File).lint"

func TestStudy(t *testing.T) {
	enterArchive(t, "study")

	t.Run("go run", func(t *testing.T) {
		o, s := studied(t, "-pass="+lintPass, "--", "go", "run", ".", "exit")
		const want = "traced true, version plain, mode plain, line lint.go:17\n"
		if o.stdout != want || o.stderr != "exit status 3\n" || o.status != 1 {
			t.Errorf("got %+v", o)
		}
		if row := passOf(s, lintPass); row.Count != 4 || row.Slowest != "slow.go" || row.Max < 200e6 || row.Peak < 16<<20 {
			t.Errorf("got %+v", row)
		}
		if len(s.Distributions) != 1 || len(s.Processes) != 1 {
			t.Errorf("got %+v and %+v", s.Distributions, s.Processes)
		}
		holds := func(f report.Function) bool {
			return f.Function == "example.org/tool/lint.(*File).lint" && f.Peak > 16<<20
		}
		if !slices.ContainsFunc(s.Functions, holds) || s.ProcessCPU == 0 {
			t.Errorf("got %v of CPU time, and %+v", s.ProcessCPU, s.Functions)
		}
	})
	t.Run("a second run builds nothing", func(t *testing.T) {
		o, _ := studied(t, "-pass="+lintPass, "--", "go", "run", "-x", ".")
		if !strings.Contains(o.stderr, "WORK=") || regexp.MustCompile(`[/\\](compile|link)(\.exe)?"? `).MatchString(o.stderr) {
			t.Errorf("got %s", o.stderr)
		}
	})
	t.Run("the plain program is left alone", func(t *testing.T) {
		plain := filepath.Join(t.TempDir(), "plain.exe")
		succeed(t, "run", "-pass="+lintPass, "--", "go", "run", ".")
		succeed(t, "run", "-functions", "--", "go", "build", "-o", plain, ".")
		o := invoke("", "run", plain)
		if !strings.HasPrefix(o.stdout, "traced false") || !readtest.Matches(o.stderr, "go run.*passtime build", "") {
			t.Errorf("got %+v", o)
		}
	})
	t.Run("the user's flags", func(t *testing.T) {
		t.Setenv("GOFLAGS", "-buildvcs=false -tags=tagged '-ldflags=-X main.version=linked'")
		o, s := studied(t, "-pass=main.check", "--", "go", "run", "-C", "lint", "-overlay", "../overlay.json", "../main.go", "../mode.go")
		if !strings.HasPrefix(o.stdout, "traced true, version linked, mode overlaid") || passOf(s, "main.check").Count != 1 {
			t.Errorf("got %+v and %+v", o, s.Rows)
		}
	})
	t.Run("beneath a script", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("it has no sh")
		}
		o, s := studied(t, "-pass="+lintPass, "--", "sh", "-c", "go run . && go run ./profiled "+filepath.Join(t.TempDir(), "own"))
		if o.status != 0 || o.stderr != "" || len(s.Processes) != 2 || passOf(s, lintPass).Count != 4 {
			t.Errorf("got %+v and %+v", o, s)
		}
	})
	t.Run("go test", func(t *testing.T) {
		o, s := studied(t, "-pass=lint*.Test*", "--", "go", "test", "./lint")
		if o.status != 0 || o.stderr != "" || passOf(s, "lint_test.TestLint").Count != 1 {
			t.Errorf("got %+v and %+v", o, s.Rows)
		}
	})
	t.Run("passtime build", func(t *testing.T) {
		program := filepath.Join(t.TempDir(), "tool.exe")
		succeed(t, "build", "-o", program, "-pass", lintPass, ".")
		if out, err := exec.Command(program).CombinedOutput(); err != nil || !strings.HasPrefix(string(out), "traced false") {
			t.Errorf("alone: %v, %s", err, out)
		}
		if _, s := studied(t, program); passOf(s, lintPass).Count != 4 {
			t.Errorf("got %+v", s.Rows)
		}
	})
	t.Run("errors", func(t *testing.T) {
		want, _ := exec.Command("go", "run", "./broken").CombinedOutput()
		for _, args := range []string{"run -pass=main.main -- go run ./broken", "build -pass=main.main ./broken"} {
			if o := invoke("", strings.Fields(args)...); o.stderr != string(want) || o.status != 1 {
				t.Errorf("%s: got %+v, want %s", args, o, want)
			}
		}
		expect(t, []expectation{
			{"run -pass=lint.File.lnt -- go run .", exitUsage, `nearest are .*lint.\(\*File\).lint`, "traced|Elapsed"},
			{"build -pass=main.chek .", exitUsage, "nearest are main.check", ""},
			{"run -pass=main.check -- go version", exitUsage, "needs a command with go run", ""},
			{"run -- go run example.org/absent@v1.0.0", 1, "GOPROXY=off", "passtime:"},
			{"run -- go run ./embeds", 0, `(?s)1 file.*embeds \*.go.*narrow`, ""},
			{"run -pass=main.check -- go test -coverpkg=./... .", 0, "Leave out -cover", "matches no"},
			{"build -cover .", exitFailure, "Leave out -cover", ""},
		})
	})
}

func TestStudyInVendoredWorkspace(t *testing.T) {
	enterArchive(t, "workspace")
	o, s := studied(t, "-pass=parse.File", "--", "go", "run", "example.org/app")
	if row := passOf(s, "parse.File"); o.stdout != "from vendor\n" || row.Count != 1 || row.Slowest != "a.c" {
		t.Errorf("got %+v and %+v", o, row)
	}
}

func TestStudyOutsideAnyModule(t *testing.T) {
	enterArchive(t, "script")
	files := []string{"script.go"}
	if out, _ := exec.Command("go", "env", "CGO_ENABLED").Output(); string(out) == "1\n" {
		files = append(files, "native.go")
	}
	_, s := studied(t, append([]string{"-pass=main.work*", "--", "go", "run"}, files...)...)
	if passOf(s, "main.work").Count != 1 || passOf(s, "main.workInC").Count != int64(len(files)-1) {
		t.Errorf("got %+v", s.Rows)
	}
}

func TestStudyBesideSpans(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	o, s := studied(t, "-pass=main.check", "--", "go", "run", "./testdata/spans")
	if o.stderr != "exit status 3\n" || len(s.Processes) != 1 || passOf(s, "own").Count != 1 || passOf(s, "main.check").Slowest != "a.go" {
		t.Errorf("got %+v and %+v", o, s)
	}
}
