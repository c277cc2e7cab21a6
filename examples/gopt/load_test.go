package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"golang.org/x/tools/go/packages"

	"github.com/passtime/passtime/registry"
)

func needTool(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		if os.Getenv("PASSTIME_REQUIRE_TOOLS") == "1" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
}

func testStages() *registry.Group { return registry.New(registry.Options{}).Group("stage", "") }

func loadForTest(t *testing.T, patterns ...string) *module {
	t.Helper()
	needTool(t, "go")
	m, err := load(t.Context(), testStages(), patterns, 2)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// inModule moves the test into a new module, named m unless files say otherwise.
func inModule(t *testing.T, files map[string]string) {
	tree := fstest.MapFS{"go.mod": {Data: []byte("module m\ngo 1.26\n")}}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for name, value := range map[string]string{"GOFLAGS": "", "GOPROXY": "off", "GOWORK": "off"} {
		t.Setenv(name, value)
	}
}

func functionNames(m *module) (names []string) {
	for _, f := range m.functions {
		names = append(names, f.name)
	}
	return names
}

func TestLoadNamesEveryFunctionOnce(t *testing.T) {
	inModule(t, map[string]string{
		"go.mod":             "module m\ngo 1.26\nrequire example.com/v v1.0.0\n",
		"vendor/modules.txt": "# example.com/v v1.0.0\n## explicit; go 1.26\nexample.com/v\n",

		"vendor/example.com/v/v.go": "package v; func F() {}",
		"onlytests/x_test.go":       "package onlytests",
		"m.go": `package m; import ("example.com/v"; _ "unsafe")
			var hook = func() {}
			type T[E any] struct{}
			func (*T[E]) F() { func() { v.F() }() }
			func init() {}; func init() {}; func _() {}; func _() {}`,
	})
	want := []string{"example.com/v.init", "example.com/v.F", "m.init", "m.init$1", "(*m.T[E]).F", "(*m.T[E]).F$1", "m.init#1", "m.init#2"}
	if got := functionNames(loadForTest(t, "./...")); !slices.Equal(got, want) {
		t.Errorf("functions = %q, want %q", got, want)
	}
}

func TestLoadCgoAndTheVendoredStandardLibrary(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("needs cgo, and loads the runtime")
	}
	needTool(t, "gcc")
	inModule(t, map[string]string{
		"m.go": "package m\n// static int one(void) { return 1; }\nimport \"C\"\nfunc One() int { return int(C.one()) }",
	})
	t.Setenv("CGO_ENABLED", "1")
	names := functionNames(loadForTest(t, ".", "vendor/golang.org/x/net/dns/dnsmessage"))
	for _, want := range []string{"m.One", "m._Cfunc_one", "vendor/golang.org/x/net/dns/dnsmessage.NewName"} {
		if !slices.Contains(names, want) {
			t.Errorf("%s was not loaded", want)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	needTool(t, "go")
	inModule(t, map[string]string{
		"syntax/a.go":  "package syntax\nfunc f() {",
		"types/a.go":   "package types\nvar X int = missing",
		"user/a.go":    "package user\nimport \"m/types\"\nvar _ = types.X",
		"cycle/a.go":   "package cycle\nimport _ \"m/cycle\"",
		"absent/a.go":  "package absent\nimport _ \"m/nowhere\"",
		"many/a.go":    "package many\n" + strings.Repeat("var _ = missing\n", 25),
		"empty/README": "",
	})
	for pattern, want := range map[string]string{
		"./syntax":    "a.go:2:11: expected '}'",
		"./user":      "a.go:2:13: undefined: missing",
		"./cycle":     "import cycle not allowed",
		"./absent":    "package m/nowhere",
		"./many":      "and 15 more errors",
		"./empty/...": "no packages with Go files match ./empty/...",
	} {
		_, err := load(t.Context(), testStages(), []string{pattern}, 2)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "m/user") {
			t.Errorf("loading %s: error = %v, want %q", pattern, err, want)
		}
	}
}

func TestStageIsBoundedAndStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &loader{stages: testStages(), workers: 3}
		for range 10 {
			l.packages = append(l.packages, new(packages.Package))
		}
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			synctest.Wait()
			cancel()
		}()
		var started atomic.Int64
		err := l.stage(ctx, "hold", anyOrder, func(*packages.Package) error {
			started.Add(1)
			<-ctx.Done()
			return nil
		})
		if !errors.Is(err, context.Canceled) || started.Load() != 3 {
			t.Errorf("%d packages started, error %v; want 3 and cancellation", started.Load(), err)
		}
	})
}
