package inject

import (
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/record/marks"
)

// This covers the files of every system, which a build does not.
func TestAddedCodeNeedsOnlyItselfAndTheStandardLibrary(t *testing.T) {
	err := fs.WalkDir(internal.Source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") || path.Base(path.Dir(name)) == "beside" {
			return err
		}
		source, _ := internal.Source.ReadFile(name)
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			_, missing := internal.Source.ReadDir(strings.TrimPrefix(imported, marks.Module+"/internal/"))
			if strings.Contains(imported, ".") && missing != nil {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestExitHookIsRecognized(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src/internal/runtime/exithook/hooks.go"))
	if err != nil {
		t.Skip(err)
	}
	source := string(data)
	if !isKnownExitHook(source) {
		t.Error("this toolchain's is not")
	}
	for from, to := range map[string]string{
		"func() //": "func(int) //", "RunOnFailure bool": "RunOnFailure bool\nLast bool", "Add(h": "Add(n int, h",
	} {
		if isKnownExitHook(strings.Replace(source, from, to, 1)) {
			t.Errorf("one with %q is", to)
		}
	}
}

func TestEmbeds(t *testing.T) {
	added := filepath.FromSlash("/m/_/passtime/hook.go")
	for pattern, want := range map[string]bool{"*": true, "all:*": true, "*/*/*.go": true, "*.go": false, "static": false} {
		if got := embeds(filepath.FromSlash("/m"), pattern, added); got != want {
			t.Errorf("%s: got %v", pattern, got)
		}
	}
	if embeds(filepath.FromSlash("/m/page"), "*", added) {
		t.Error("a pattern reaches above its package")
	}
}

func TestWithoutBuilding(t *testing.T) {
	at := func(seconds time.Duration) time.Time { return time.Unix(1000, 0).Add(seconds * time.Second) }
	ran := func(start, end, cpu time.Duration, resident int64) child.Result {
		return child.Result{Start: at(start), Elapsed: (end - start) * time.Second, CPU: cpu * time.Second, Resident: resident}
	}
	first := note{Start: at(0), End: at(3), CPU: 5 * time.Second, Program: new(ran(3, 6, 2, 70))}
	for _, c := range []struct {
		name        string
		account     Account
		whole, want child.Result
		recorded    []child.Result
	}{
		{name: "no go command", whole: ran(0, 9, 9, 90), want: ran(0, 9, 9, 90)},
		{
			name: "go run", account: Account{opts: Options{Direct: true}, notes: []note{first}},
			whole: ran(0, 7, 8, 90), want: ran(3, 6, 2, 70),
		},
		{name: "a script", account: Account{notes: []note{first}}, whole: ran(0, 7, 8, 70), want: ran(0, 4, 3, 70)},
		{
			name:    "one builds while another runs",
			account: Account{notes: []note{first, {Start: at(2), End: at(7), CPU: 6 * time.Second, Program: new(ran(7, 9, 1, 10))}}},
			whole:   ran(0, 10, 15, 90), want: ran(0, 6, 4, 0),
		},
		{
			name:    "go test",
			account: Account{notes: []note{{Start: at(0), End: at(9), CPU: 12 * time.Second, HasTests: true}}},
			whole:   ran(0, 9, 12, 90), recorded: []child.Result{ran(2, 5, 3, 0), ran(4, 6, 1, 0)}, want: ran(0, 4, 4, 0),
		},
	} {
		if got := c.account.WithoutBuilding(c.whole, c.recorded); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}
