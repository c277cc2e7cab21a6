package checkout

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// shell runs a script in a new folder, with a git that has none of the user's settings.
func shell(t *testing.T, script string) (dir string) {
	t.Helper()
	for _, program := range []string{"git", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir = t.TempDir()
	const git = `git() { command git -c user.name=a -c user.email=a@example.org -c protocol.file.allow=always "$@"; }; `
	cmd := exec.Command("sh", "-ec", git+script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dir
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, path))
			files[path] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestRevisionLeavesTheRepositoryAlone(t *testing.T) {
	dir := shell(t, `
		git init -q lib; cd lib; echo lib >f; git add .; git commit -qm lib; cd ..
		git init -qb main repo; cd repo; git config core.splitIndex true
		mkdir tool; echo old >tool/f; git submodule -q add ../lib tool/lib; git add .; git commit -qm old
		echo stashed >tool/f; git stash -q; echo staged >tool/f; git add .; echo edited >tool/f; echo new >tool/untracked`)
	before := contents(t, dir)
	tree, err := Revision(filepath.Join(dir, "repo", "tool"), "main", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if got, want := contents(t, tree.Dir), map[string]string{"f": "old\n", "lib/f": "lib\n"}; !maps.Equal(got, want) {
		t.Errorf("checked out %q, want %q", got, want)
	}
	if !maps.Equal(contents(t, dir), before) {
		t.Error("the repository has changed")
	}
}

func TestMissingRevision(t *testing.T) {
	dir := shell(t, `
		git init -qb main full; cd full; git commit -qm 1 --allow-empty; git checkout -qb topic; git commit -qm 2 --allow-empty; cd ..
		git clone -q --depth=1 "file://$PWD/full" shallow; git clone -q full clone`)
	for _, c := range []struct{ clone, revision, want string }{
		{"shallow", "main", `"git fetch --depth=1 origin main:main"`},
		{"shallow", "origin/main", `"git fetch --depth=1 origin main:refs/remotes/origin/main"`},
		{"shallow", "HEAD~1", `"git fetch --unshallow"`},
		{"clone", "main", "it has origin/main"},
		{"clone", "--all", "no revision --all"},
	} {
		if _, err := Revision(filepath.Join(dir, c.clone), c.revision, t.TempDir()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s in %s: got %v, want %s", c.revision, c.clone, err, c.want)
		}
	}
}
