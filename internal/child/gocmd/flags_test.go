package gocmd

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func command(t *testing.T, goflags, line string) *Command {
	return &Command{Args: strings.Fields(line), Folder: t.TempDir(), goEnv: &GoEnv{GOFLAGS: goflags}}
}

func TestFlags(t *testing.T) {
	for _, c := range []struct{ goflags, line, value, set string }{
		{"", "build -p 3 ./...", "3", "build -p=9 ./..."},
		{"-p=2", "-C dir vet .", "2", "-C dir vet -p=9 ."},
		{"'-p=2'", "test ./a --p=4 -args -p=5", "4", "test -p=9 ./a -args -p=5"},
		{"", "run -o -p . -p=5", "", "run -p=9 -o -p . -p=5"},
	} {
		cmd := command(t, c.goflags, c.line)
		value, _ := cmd.Flag("p")
		cmd.SetFlag("p", "9")
		if set := strings.Join(cmd.Args, " "); value != c.value || set != c.set {
			t.Errorf("go %s: got %q and %q, want %q and %q", c.line, value, set, c.value, c.set)
		}
	}
}

func TestOwnOverlayAndWrapperAreKept(t *testing.T) {
	dir := t.TempDir()
	if err := writeJSON(filepath.Join(dir, "own.json"), overlayFile{map[string]string{"a.go": "b.go", "gone.go": ""}}); err != nil {
		t.Fatal(err)
	}
	c := command(t, `"-toolexec=wrap 'a b'"`, "build -overlay own.json .")
	c.Args = slices.Insert(c.Args, 0, "-C", dir)
	in := func(name string) string { return filepath.Join(dir, name) }
	for range 2 {
		if err := c.WrapTools("link"); err != nil {
			t.Fatal(err)
		}
		if err := c.AddOverlay(map[string]string{in("c.go"): in("d.go")}); err != nil {
			t.Fatal(err)
		}
	}
	got, err := c.Overlay()
	if want := map[string]string{in("a.go"): in("b.go"), in("gone.go"): "", in("c.go"): in("d.go")}; err != nil || !maps.Equal(got, want) {
		t.Errorf("the overlay is %v, %v", got, err)
	}
	if !slices.Equal(c.Wrapper, []string{"wrap", "a b"}) {
		t.Errorf("the wrapper is %q", c.Wrapper)
	}
}
