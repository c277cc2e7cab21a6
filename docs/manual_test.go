// Package docs_test checks the manual against the product.
package docs_test

import (
	"flag"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var commands = flag.Bool("commands", false, "run the manual's shell commands, which takes minutes")

func pages(t *testing.T) iter.Seq2[string, string] {
	paths, _ := filepath.Glob("*.md")
	return func(yield func(path, text string) bool) {
		for _, path := range append(paths, "../README.md", "../CHANGELOG.md") {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if !yield(path, string(text)) {
				return
			}
		}
	}
}

var (
	fenced  = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	code    = regexp.MustCompile("`[^`]*`")
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
	dropped = regexp.MustCompile(`[^\w -]`)
)

// anchors returns the names by which a link can reach a page's headings.
func anchors(text string) (names []string) {
	for _, h := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		names = append(names, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return names
}

func TestLinks(t *testing.T) {
	for path, text := range pages(t) {
		for _, l := range link.FindAllStringSubmatch(code.ReplaceAllString(fenced.ReplaceAllString(text, ""), ""), -1) {
			target, anchor := path, l[2]
			if l[1] != "" {
				target = filepath.Join(filepath.Dir(path), l[1])
			}
			page, err := os.ReadFile(target)
			if err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(anchors(string(page)), anchor) {
				t.Errorf("%s: %s has no heading #%s", path, target, anchor)
			}
		}
	}
}

// TestCommands runs the blocks of each page in turn, in a copy of testdata/mytool that is the page's own.
// There, mytool is gopt.
func TestCommands(t *testing.T) {
	if !*commands {
		t.Skip("needs -commands")
	}
	bin := t.TempDir()
	shell(t, "..", bin, `go build -o "$BIN/" ./cmd/passtime ./examples/gopt && cp "$BIN/gopt" "$BIN/mytool"`)
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS("testdata/mytool")); err != nil {
				t.Fatal(err)
			}
			shell(t, dir, bin, `git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.com commit -qm start`)
			for _, block := range fenced.FindAllStringSubmatch(text, -1) {
				if block[1] == "sh" {
					shell(t, dir, bin, block[2])
				}
			}
		})
	}
}

// With -e alone, a command that fails before && would go unnoticed. And a comparison of such short runs may never be sure.
var forTest = strings.NewReplacer(" && ", "; ", "passtime compare ", "passtime compare -n=4 ")

func shell(t *testing.T, dir, bin, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-e", "-o", "pipefail", "-c", forTest.Replace(script))
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "BIN="+bin, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	// Noise decides what a gate says of two runs that are the same.
	if judged := strings.Contains(script, "-fail-over") && strings.Contains(string(out), "The gate "); err != nil && !judged {
		t.Errorf("%s\n%v:\n%s", script, err, out)
	}
}
