package gocmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/child"
)

// A Command is a go command that is about to start.
type Command struct {
	Settings Settings
	// Go is the path of the real go command, and Args are its arguments.
	Go   string
	Args []string
	// Env has entries to add to its environment, which its tools, tests and programs inherit.
	Env []string
	// Folder is for this command's files. It lasts as long as the run.
	Folder string
	// Wrapper is the user's own -toolexec, once WrapTools has taken its place.
	Wrapper []string
	// Probed says that its test binaries are to time their tests.
	Probed bool

	start time.Time
	given []string // Args, before any hook
	goEnv *GoEnv
	tools []string // that are wrapped
}

func commandPath(folder string) string { return filepath.Join(folder, "command.json") }

var verbs = []string{"build", "install", "run", "test", "tool", "vet"}

// Verb returns the subcommand, or "" if it builds nothing.
func (c *Command) Verb() string {
	for _, verb := range verbs {
		if child.GoFlagsAt(c.Args, verb) >= 0 {
			return verb
		}
	}
	return ""
}

// Dir returns the absolute path of the folder in which the command works, which -C may name.
func (c *Command) Dir() string {
	dir := "."
	for _, f := range parseFlags(c.Args[:c.flagsAt()], true).flags {
		dir = f.value
	}
	dir, _ = filepath.Abs(dir) // without a working folder, the go command fails too
	return dir
}

// Abs returns the absolute form of a path in the command's arguments.
func (c *Command) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Dir(), path)
}

// GoEnv is a part of what go env says, after any switch of toolchain.
type GoEnv struct {
	GOFLAGS, GOVERSION, GOROOT, GOOS, GOARCH, GOMOD, GOWORK, GOMODCACHE string
}

// GoEnv asks the go command once. If that fails the result is empty, and the command itself will say why.
func (c *Command) GoEnv() GoEnv {
	if c.goEnv != nil {
		return *c.goEnv
	}
	c.goEnv = new(GoEnv)
	cmd := exec.Command(c.Go, "-C", c.Dir(), "env", "-json",
		"GOFLAGS", "GOVERSION", "GOROOT", "GOOS", "GOARCH", "GOMOD", "GOWORK", "GOMODCACHE")
	var messages bytes.Buffer
	cmd.Stderr = &messages
	if out, err := cmd.Output(); err == nil && json.Unmarshal(out, c.goEnv) == nil {
		// The command would have said that it fetched a toolchain, and now has no need to.
		for line := range bytes.Lines(messages.Bytes()) {
			if bytes.HasPrefix(line, []byte("go: downloading ")) {
				_, _ = os.Stderr.Write(line)
			}
		}
	}
	return *c.goEnv
}

// overlayFile is what -overlay names.
type overlayFile struct{ Replace map[string]string }

// Overlay returns the files that -overlay replaces so far, and what with, as absolute paths. A deleted file has "".
func (c *Command) Overlay() (map[string]string, error) {
	files := map[string]string{}
	path, _ := c.Flag("overlay")
	if path == "" {
		return files, nil
	}
	var overlay overlayFile
	if err := readJSON(c.Abs(path), &overlay); err != nil {
		return nil, fmt.Errorf("reading -overlay: %w", err)
	}
	for file, replacement := range overlay.Replace {
		if replacement != "" {
			replacement = c.Abs(replacement)
		}
		files[c.Abs(file)] = replacement
	}
	return files, nil
}

// AddOverlay adds to -overlay, keeping the user's own entries for other files. The paths are absolute.
func (c *Command) AddOverlay(files map[string]string) error {
	all, err := c.Overlay()
	if err != nil {
		return err
	}
	maps.Copy(all, files)
	dir, err := os.MkdirTemp(c.Folder, "overlay")
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "overlay.json")
	c.SetFlag("overlay", path)
	return writeJSON(path, overlayFile{all})
}

// WrapTools has the named tools, or all if none is named, go through the hooks' Tool functions, and then
// through the user's own -toolexec. Others may too. That alone changes no key of the build cache.
func (c *Command) WrapTools(names ...string) error {
	if len(names) == 0 {
		names = []string{"*"}
	}
	if len(c.tools) == 0 {
		own, _ := c.Flag("toolexec")
		wrapper, err := splitQuoted(own)
		if err != nil {
			return fmt.Errorf("-toolexec: %w", err)
		}
		c.Wrapper = wrapper
	}
	c.tools = slices.Concat(c.tools, names)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	words := []string{self, asTool, c.Folder}
	if shellPath != "" && len(c.Wrapper) == 0 && !slices.Contains(c.tools, "*") {
		// A shell starts several times sooner than this program, which counts over thousands of actions.
		script := `case $4 in */` + strings.Join(c.tools, "|*/") + `) ;; *) shift 3;; esac; exec "$@"`
		words = slices.Concat([]string{shellPath, "-c", script, "sh"}, words)
	}
	value, err := joinQuoted(words...)
	if err != nil {
		return fmt.Errorf("-toolexec: %w", err)
	}
	c.SetFlag("toolexec", value)
	return nil
}
