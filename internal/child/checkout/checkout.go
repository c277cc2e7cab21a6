// Package checkout copies a revision of a git repository into a folder. It leaves the repository's
// working tree, index, stash and list of worktrees alone, so there is nothing to undo.
package checkout

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Tree is a revision that has been checked out.
type Tree struct {
	// Commit is its full hash.
	Commit string
	// Dir is the folder in it that stands for the one from which it was asked for.
	Dir string
}

// Revision checks out a revision of the repository that dir is in. It keeps all that it writes in
// scratch, an empty folder with an absolute path.
func Revision(dir, revision, scratch string) (Tree, error) {
	here := repository{dir: dir}
	top, err := here.git("rev-parse", "--show-toplevel")
	if err != nil {
		return Tree{}, err
	}
	prefix, err := here.git("rev-parse", "--show-prefix")
	if err != nil {
		return Tree{}, err
	}
	commit, err := here.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return Tree{}, here.missing(revision)
	}
	// Some tools take their name from their folder's.
	root := filepath.Join(scratch, "tree", filepath.Base(top))
	if err := copyCommit(top, commit, root, filepath.Join(scratch, "index")); err != nil {
		return Tree{}, err
	}
	tree := Tree{Commit: commit, Dir: filepath.Join(root, prefix)}
	if _, err := os.Stat(tree.Dir); err != nil {
		return Tree{}, fmt.Errorf("%s has no folder %s", revision, prefix)
	}
	return tree, nil
}

// copyCommit writes the files of a commit, and of the submodules that are in use, by way of an index of its own.
func copyCommit(top, commit, root, index string) error {
	if err := os.MkdirAll(root, 0o777); err != nil {
		return err
	}
	r := repository{dir: top, env: []string{"GIT_INDEX_FILE=" + index}}
	if _, err := r.git("read-tree", "--no-recurse-submodules", commit); err != nil {
		return err
	}
	if _, err := r.git("checkout-index", "--all", "--prefix="+filepath.ToSlash(root)+"/"); err != nil {
		return err
	}
	entries, err := r.git("ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		link, isSubmodule := strings.CutPrefix(entry, "160000 ")
		hash, path, _ := strings.Cut(link, " 0\t")
		if !isSubmodule {
			continue
		}
		if _, err := os.Stat(filepath.Join(top, path, ".git")); err != nil {
			continue // it is empty in the working tree too
		}
		if err := copyCommit(filepath.Join(top, path), hash, filepath.Join(root, path), index); err != nil {
			return fmt.Errorf("in the submodule %s: %w", path, err)
		}
	}
	return nil
}

type repository struct {
	dir string
	env []string
}

// git returns the output of a command. Its settings keep the command from running hooks, from writing
// beside the repository's own index, and from leaving files out.
func (r repository) git(args ...string) (string, error) {
	cmd := exec.Command("git", "-c", "core.hooksPath="+os.DevNull, "-c", "core.fsmonitor=false",
		"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
	cmd.Args = append(cmd.Args, args...)
	cmd.Dir = r.dir
	cmd.Env = append(cmd.Environ(), r.env...)
	var messages bytes.Buffer
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(messages.String()), err.Error()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// missing says how to get a revision that the repository lacks.
func (r repository) missing(revision string) error {
	message := "this repository has no revision " + revision
	if _, err := r.git("rev-parse", "--verify", "--quiet", "origin/"+revision+"^{commit}"); err == nil {
		return fmt.Errorf("%s, but it has origin/%s", message, revision)
	}
	fetch := "git fetch"
	if shallow, _ := r.git("rev-parse", "--is-shallow-repository"); shallow == "true" {
		message += ", and is a shallow clone"
		fetch += " --depth=1"
		if strings.ContainsAny(revision, "~^") {
			return errors.New(message + `: get its history with "git fetch --unshallow"`)
		}
	}
	if strings.ContainsAny(revision, "~^") {
		return errors.New(message)
	}
	refspec := revision + ":" + revision
	if branch, isRemote := strings.CutPrefix(revision, "origin/"); isRemote {
		refspec = branch + ":refs/remotes/" + revision
	} else if len(revision) >= 40 && strings.Trim(revision, "0123456789abcdef") == "" {
		refspec = revision
	}
	return fmt.Errorf(`%s: get it with "%s origin %s"`, message, fetch, refspec)
}
