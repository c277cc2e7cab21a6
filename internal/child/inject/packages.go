package inject

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/child/gocmd"
)

// listedFiles is the import path of a package that is given as files.
const listedFiles = "command-line-arguments"

// A goPackage is a part of what go list says of one.
type goPackage struct {
	ImportPath, Name, Dir, ForTest, Export string
	Standard, DepOnly                      bool
	Module                                 *module

	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles      []string
	Imports, TestImports, XTestImports, EmbedPatterns []string
}

const packageFields = "ImportPath,Name,Dir,ForTest,Standard,DepOnly,Module," +
	"GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Imports,TestImports,XTestImports,EmbedPatterns"

type module struct {
	Path, Dir string
	Main      bool
}

// sources returns the absolute paths of the package's Go files.
func (p *goPackage) sources() (paths []string) {
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		if !filepath.IsAbs(name) { // or it is generated
			paths = append(paths, filepath.Join(p.Dir, name))
		}
	}
	return paths
}

// withTests returns the package with its own tests, and that of its external ones.
func (p *goPackage) withTests() []*goPackage {
	own := *p
	own.GoFiles = slices.Concat(p.GoFiles, p.TestGoFiles)
	own.Imports = slices.Concat(p.Imports, p.TestImports)
	external := &goPackage{ImportPath: p.ImportPath + "_test", Name: p.Name + "_test", Dir: p.Dir}
	external.GoFiles = p.XTestGoFiles
	external.Imports = p.XTestImports
	return []*goPackage{&own, external}
}

// targets returns the operands that say what to build.
func targets(c *gocmd.Command) []string {
	operands := c.Operands()
	files := 0
	for files < len(operands) && strings.HasSuffix(operands[files], ".go") {
		files++
	}
	switch {
	case files > 0:
		return operands[:files]
	case c.Verb() == "run":
		return operands[:min(1, len(operands))]
	}
	return operands
}

// loadingFlags are those that decide which files a package has, or under which key it is compiled.
var loadingFlags = strings.Fields("asan asmflags gcflags installsuffix mod modcacherw modfile msan overlay race tags toolexec trimpath")

// list runs go list as c would load packages, and returns what it printed as JSON.
func list[T any](c *gocmd.Command, args ...string) (all []*T, err error) {
	words := []string{"-C", c.Dir(), "list", "-buildvcs=false", "-pgo=off"}
	for _, name := range loadingFlags {
		for _, value := range c.FlagValues(name) {
			words = append(words, "-"+name+"="+value)
		}
	}
	cmd := exec.Command(c.Go, append(words, args...)...)
	var messages bytes.Buffer
	cmd.Stderr = &messages
	out, err := cmd.Output()
	for line := range bytes.Lines(messages.Bytes()) {
		if bytes.HasPrefix(line, []byte("go: downloading ")) { // which the command itself now has no need to say
			_, _ = os.Stderr.Write(line)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", errBroken, firstError(messages.String()))
	}
	for values := json.NewDecoder(bytes.NewReader(out)); values.More(); {
		value := new(T)
		if err := values.Decode(value); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		all = append(all, value)
	}
	return all, nil
}

// firstError returns the first line of the go command's output that is not a heading.
func firstError(output string) string {
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, "#") {
			return strings.TrimSpace(line)
		}
	}
	return "it gave no reason"
}

const cloneAdvice = "it is in the module cache, where Go lets nothing be added. Clone its module, and run the command there"

// listProgram returns all the packages that c builds.
func listProgram(c *gocmd.Command) ([]*goPackage, error) {
	named := targets(c)
	if c.Verb() == "run" && len(named) == 0 {
		return nil, errBroken
	}
	for _, name := range named {
		if strings.Contains(name, "@") && !strings.HasSuffix(name, ".go") && !strings.HasPrefix(name, ".") && !filepath.IsAbs(name) {
			return nil, errors.New(cloneAdvice)
		}
	}
	args := []string{"-e", "-deps", "-json=" + packageFields}
	if c.Verb() == "test" {
		args = append(args, "-test")
	}
	return list[goPackage](c, append(args, named...)...)
}

// rootsOf returns the packages from which c makes programs.
func rootsOf(c *gocmd.Command, packages []*goPackage) (roots []*goPackage, err error) {
	env := c.GoEnv()
	for _, p := range packages {
		isRoot := p.Name == "main"
		if c.Verb() == "test" {
			isRoot = p.Name != "" && len(p.TestGoFiles)+len(p.XTestGoFiles) > 0
		}
		switch {
		case !isRoot || p.DepOnly || p.ForTest != "":
		case p.Standard:
			return nil, errors.New("it is a part of Go itself. Copy it to a module of your own, and run the command there")
		case isWithin(env.GOMODCACHE, p.Dir):
			return nil, errors.New(cloneAdvice)
		default:
			roots = append(roots, p)
		}
	}
	if len(roots) == 0 {
		return nil, errBroken
	}
	return roots, nil
}

func isWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
