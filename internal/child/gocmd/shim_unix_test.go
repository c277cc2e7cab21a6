//go:build unix

package gocmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/read/actiongraph"
)

func TestMain(m *testing.M) {
	Serve()
	os.Exit(m.Run())
}

const testsSource = `package m

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
)

func TestPath(t *testing.T) {
	if path := os.Getenv("PATH"); strings.Contains(path, "/shim/bin") {
		t.Error(path)
	}
}

func TestTable(t *testing.T) {
	t.Run("row", func(t *testing.T) { t.Parallel() })
}

func TestBubble(t *testing.T) {
	synctest.Test(t, func(*testing.T) {})
	t.Run("after", func(*testing.T) {})
}
`

func newModule(t *testing.T) string {
	if testing.Short() {
		t.Skip("it runs the go command")
	}
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module m\n\ngo 1.26\n", "m.go": "package m\n", "m_test.go": testsSource} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// shell runs a script, beneath a shim unless that is nil.
func shell(t *testing.T, shim *Shim, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if shim != nil {
		shim.Reach(cmd)
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func study(t *testing.T, dir, script string) (output string, builds []*actiongraph.Build) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "shim")
	if err := os.Mkdir(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	shim, err := NewShim(folder, Settings{Peaks: true})
	if err != nil {
		t.Fatal(err)
	}
	output = shell(t, shim, dir, script)
	if err := shim.Collect(folder); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "go-*.json"))
	for _, path := range paths {
		var kept actiongraph.Kept
		if err := readJSON(path, &kept); err != nil {
			t.Fatal(err)
		}
		b, err := actiongraph.Analyze(&kept.Record)
		if err != nil {
			t.Fatal(err)
		}
		builds = append(builds, b)
	}
	return output, builds
}

func TestEachCommandIsReached(t *testing.T) {
	dir := newModule(t)
	const ask = "go env GOFLAGS GOROOT GOVERSION"
	out, builds := study(t, dir, "go build . & env A=b go build . && wait; "+ask)
	if plain := shell(t, nil, dir, ask); out != plain || len(builds) != 2 {
		t.Errorf("got %d builds and the output %q, want 2 and %q", len(builds), out, plain)
	}
}

func TestTestsAreSeenAndShareTheCache(t *testing.T) {
	for _, script := range []string{"go test .", "go test -cover ."} {
		dir := newModule(t)
		_, builds := study(t, dir, script)
		var tests []string
		for _, r := range builds[0].Snapshot.Rows {
			if r.Group == "test" {
				tests = append(tests, strings.TrimSuffix(r.Name, " in m"))
			}
			if r.Group == "link" && r.Peak == 0 {
				t.Errorf("%s: the link has no peak", script)
			}
		}
		want := []string{"TestBubble", "TestBubble/after", "TestMain", "TestPath", "TestTable", "TestTable/row", "init"}
		if !slices.Equal(tests, want) {
			t.Errorf("%s: the tests are %q, want %q", script, tests, want)
		}
		if out := shell(t, nil, dir, script); !strings.Contains(out, "(cached)") {
			t.Errorf("%s: a plain command ran the tests again: %s", script, out)
		}
		if _, builds := study(t, dir, script); builds[0].Findings.CachedTests != 1 {
			t.Errorf("%s: a second run found %+v", script, builds[0].Findings)
		}
	}
}

func TestKeptBinaryIsPlain(t *testing.T) {
	dir := newModule(t)
	study(t, dir, "go test -c -o studied .")
	shell(t, nil, dir, "go test -c -o plain . && cmp plain studied")
}
