package readtest

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/passtime/passtime/report"
)

// Populate changes to a new folder that holds the given files.
func Populate(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

// PopulateSnapshots is [Populate] with a file for each snapshot.
func PopulateSnapshots(t *testing.T, snapshots map[string]*report.Snapshot) {
	t.Helper()
	files := map[string]string{}
	for name, s := range snapshots {
		files[name] = Written(t, report.WriteJSON, s)
	}
	Populate(t, files)
}

// Written returns what write makes of the snapshots, one after another.
func Written(t interface{ Fatal(...any) }, write func(io.Writer, *report.Snapshot) error, snapshots ...*report.Snapshot) string {
	var b strings.Builder
	for _, s := range snapshots {
		if err := write(&b, s); err != nil {
			t.Fatal(err)
		}
	}
	return b.String()
}

// EventsOnly writes a trace that carries no rows.
func EventsOnly(w io.Writer, s *report.Snapshot) error {
	return report.WriteTrace(w, &report.Snapshot{Processes: s.Processes})
}

// External runs another program in the current folder and returns its output.
func External(t *testing.T, name string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		if os.Getenv("PASSTIME_REQUIRE_TOOLS") == "1" {
			t.Fatal(err)
		}
		t.Skipf("%s is not installed", name)
	}
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

// FindRow returns the first row of that name.
func FindRow(t *testing.T, s *report.Snapshot, name string) report.Row {
	t.Helper()
	i := slices.IndexFunc(s.Rows, func(r report.Row) bool { return r.Name == name })
	if i < 0 {
		t.Fatalf("no row %q in %+v", name, s.Rows)
	}
	return s.Rows[i]
}
