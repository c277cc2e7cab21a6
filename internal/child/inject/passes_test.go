package inject

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/child/gocmd"
)

// withPasses returns the change to a package of one file, which imports nothing.
func withPasses(t *testing.T, source string, passes ...string) (ch *change, edited string) {
	t.Helper()
	p := &goPackage{ImportPath: "example.org/tool/lint", Name: "lint", Dir: t.TempDir(), GoFiles: []string{"lint.go"}}
	if err := os.WriteFile(p.sources()[0], []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	ch = &change{command: &gocmd.Command{Args: []string{"run"}}, files: map[string][]byte{}, recorder: "recorder"}
	if err := ch.addPasses([]*goPackage{p}, passes); err != nil {
		t.Fatal(err)
	}
	return ch, string(ch.files[filepath.Join(p.Dir, "lint.go")])
}

const declarations = `package lint
type (
	File struct{ Size int; Path, Name string }
	Unit struct{ *File }
	Tree[T any] struct{ Filename string }
	Word string
	Named struct{ Name func() string }
)
func Run() { func() { func() {}() }(); go func() {}() }
func (*File) lint() {}
func (f File) Lint() {}
func (*Named) lint() {}
func (*Tree[T]) walk() {}
func Map[T any]() {}
`

var spanRE = regexp.MustCompile(`Prefix\+"([^"]*)"`)

func TestNames(t *testing.T) {
	for pass, want := range map[string]string{
		"lint.Run":                  "lint.Run",
		"tool/lint.Run":             "tool/lint.Run",
		"example.org/tool/lint.Run": "example.org/tool/lint.Run",
		"int.Run":                   "",
		"Run":                       "",
		"lint.(*File).lint":         "lint.(*File).lint",
		"lint.File.Lint":            "lint.File.Lint",
		"lint.(*Tree[...]).walk":    "lint.(*Tree[...]).walk",
		"lint.Map":                  "lint.Map",
		"*.lint":                    "lint.(*File).lint lint.(*Named).lint",
		"lint.(*).walk":             "lint.(*Tree[...]).walk",
		"lint.R*":                   "lint.Run",
		"lint.Run.func2":            "lint.Run.func2",
		"lint.Run.func*":            "lint.Run.func1 lint.Run.func1.1 lint.Run.func2",
	} {
		ch, edited := withPasses(t, declarations, pass)
		var got []string
		for _, found := range spanRE.FindAllStringSubmatch(edited, -1) {
			got = append(got, found[1])
		}
		if strings.Join(got, " ") != want || ch.matches[0].Found != (want != "") {
			t.Errorf("%s: got %q and %+v, want %s", pass, got, ch.matches, want)
		}
	}
}

func TestNoMatchListsNearNames(t *testing.T) {
	passes := []string{"lint.Run", "lint.Tree.wlak"}
	ch, _ := withPasses(t, declarations, passes...)
	err := unmatched(passes, ch.matches)
	if !errors.Is(err, ErrNoMatch) || !strings.Contains(err.Error(), "The nearest are lint.(*Tree[...]).walk,") {
		t.Errorf("got %v", err)
	}
	if err := unmatched(passes, append(ch.matches, match{Pattern: passes[1], Found: true})); err != nil {
		t.Errorf("after another command had it: %v", err)
	}
}

func TestInputs(t *testing.T) {
	readRE := regexp.MustCompile(`(?:if ([^{]*) \{ )?_passtimeInput = _passtime.Text\(([^)]*)\)`)
	for signature, want := range map[string]string{
		"F()":                        "",
		"F(n int, a, b string)":      "|a",
		"(f *File) F(path string)":   "|path",
		"F(w Word)":                  "|w",
		"F(all ...string)":           "",
		"F(int, string)":             "|_passtimeParameter",
		"F(_ int, _ string)":         "|_passtimeParameter",
		"F(string string)":           "|string",
		"(f *File) F(t Tree[int])":   "f != nil|f.Name",
		"(*File) F()":                "_passtimeParameter != nil|_passtimeParameter.Name",
		"(n Named) F(t *Tree[int])":  "t != nil|t.Filename",
		"(t Tree[T]) F()":            "|t.Filename",
		"F(u *Unit)":                 "u != nil && u.File != nil|u.Name",
		"F(f **File, s interface{})": "",
		"F[T ~string](t T)":          "",
	} {
		_, edited := withPasses(t, declarations+"func "+signature+" {}\n", "*.F")
		got := ""
		if found := readRE.FindStringSubmatch(edited); found != nil {
			got = found[1] + "|" + found[2]
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", signature, got, want)
		}
		mustCompile(t, edited)
	}
}

type recorderImporter struct{}

func (recorderImporter) Import(string) (*types.Package, error) {
	return checkSource(`package recorder
type Text = string
type Call struct{}
const Prefix = ""
func Start(name, input string) Call
func (Call) End()`)
}

func checkSource(source string) (*types.Package, error) {
	fileSet := token.NewFileSet()
	file, err := parser.ParseFile(fileSet, "", source, 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: recorderImporter{}}
	return config.Check(file.Name.Name, fileSet, []*ast.File{file}, nil)
}

func mustCompile(t *testing.T, source string) {
	t.Helper()
	if _, err := checkSource(source); err != nil {
		t.Errorf("%v in\n%s", err, source)
	}
}

func TestEditsKeepLinesAndColumns(t *testing.T) {
	const source = "package lint // first\nfunc A(int, string) { one() }\n//line made.y:40:3\nfunc B(_ string) { two()\n\tthree() }\n"
	places := func(source string) map[string]string {
		fileSet := token.NewFileSet()
		file, err := parser.ParseFile(fileSet, "lint.go", source, 0)
		if err != nil {
			t.Fatal(err)
		}
		found := map[string]string{}
		for n := range ast.Preorder(file) {
			if name, isName := n.(*ast.Ident); isName && slices.Contains([]string{"int", "one", "two", "three"}, name.Name) {
				found[name.Name] = fileSet.Position(name.Pos()).String()
			}
		}
		return found
	}
	_, edited := withPasses(t, source, "lint.*")
	if got, want := places(edited), places(source); len(want) != 4 || !maps.Equal(got, want) {
		t.Errorf("got %v, want %v, in\n%s", got, want, edited)
	}
}
