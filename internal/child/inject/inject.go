// Package inject has the go command build a program that records itself under passtime run, with no change to its source.
//
// All is done with -overlay. The library's recording code appears as packages of the user's own module, in a folder that
// exists only for the go command, and one more file in each main package imports it. So the go command's cache keys
// cover every change, and go.mod, go.sum and vendor have nothing to do with it.
//
// The packages are beneath _/passtime, and the link gets -checklinkname=0 for the exit hook. The user's own -overlay and -ldflags
// are merged with those. The module's go line may be of any age.
//
// The recording starts as the program does, unless the program may want the same tools. The samples start a tenth of a second later
// if any of its packages mentions pprof.StartCPUProfile. So does the trace if they mention both trace.Start and
// trace.NewFlightRecorder, or if the program imports passtime.
package inject

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/passtime/passtime/internal/child/gocmd"
)

// errBroken says that the packages cannot be loaded, which the plain command will explain.
var errBroken = errors.New("the packages cannot be loaded")

// A change is what is to be different in one go command.
type change struct {
	command *gocmd.Command
	overlay map[string]string // the user's own
	files   map[string][]byte // what is added or replaced, by absolute path
	// recorder is the import path of the package that starts the recording.
	recorder string
	// listed is a file to add to those that the command names, if it names files.
	listed string
	// matches says what became of each name of a pass.
	matches []match
}

// plan works out the change to a go run, build or test.
func plan(c *gocmd.Command, passes []string) (*change, error) {
	if err := checkToolchain(c); err != nil {
		return nil, err
	}
	if coversChange(c, passes) {
		return nil, errors.New("the coverage tool does not see what passtime adds. Leave out -cover")
	}
	overlay, err := c.Overlay()
	if err != nil {
		return nil, errBroken
	}
	ch := &change{command: c, overlay: overlay, files: map[string][]byte{}}
	packages, err := listProgram(c)
	if err != nil {
		return nil, err
	}
	roots, err := rootsOf(c, packages)
	if err != nil {
		return nil, err
	}
	if err := ch.addRecorder(packages); err != nil {
		return nil, err
	}
	for _, p := range roots {
		ch.addImport(p)
	}
	if len(passes) > 0 {
		if err := ch.addPasses(packages, passes); err != nil {
			return nil, err
		}
	}
	return ch, ch.checkEmbeds(packages)
}

// coversChange reports whether coverage would be measured in any file that is added or edited. By default go test
// measures it only in the packages that it tests, and not in their tests.
func coversChange(c *gocmd.Command, passes []string) bool {
	given := func(name string) bool { return len(c.FlagValues(name)) > 0 }
	covers := c.Is("cover") || given("covermode") || given("coverprofile")
	return given("coverpkg") || covers && (c.Verb() != "test" || len(passes) > 0)
}

// addImport makes a main package, or a package's test binary, import the recorder.
func (ch *change) addImport(p *goPackage) {
	name := "passtime_added.go"
	if ch.command.Verb() == "test" {
		name = "passtime_added_test.go"
	}
	ch.files[filepath.Join(p.Dir, name)] = fmt.Appendf(nil, "package %s\n\nimport _ %q\n", p.Name, ch.recorder)
	if p.ImportPath == listedFiles {
		dir, _ := filepath.Split(targets(ch.command)[0]) // the go command wants it spelled as the others are
		ch.listed = dir + name
	}
}

// checkEmbeds refuses a change that would show in a program's embedded files.
func (ch *change) checkEmbeds(packages []*goPackage) error {
	for _, p := range packages {
		for _, pattern := range p.EmbedPatterns {
			for file := range ch.files {
				if embeds(p.Dir, pattern, file) {
					return fmt.Errorf("%s embeds %s, which would take in what passtime adds: narrow that pattern", p.ImportPath, pattern)
				}
			}
		}
	}
	return nil
}

// embeds reports whether a pattern in dir matches a file or one of the folders above it.
func embeds(dir, pattern, file string) bool {
	pattern = filepath.FromSlash(strings.TrimPrefix(pattern, "all:"))
	name, err := filepath.Rel(dir, file)
	for ; err == nil && name != "." && filepath.IsLocal(name); name = filepath.Dir(name) {
		if matched, _ := filepath.Match(pattern, name); matched {
			return true
		}
	}
	return false
}

// apply returns the command with the change.
func (ch *change) apply() (*gocmd.Command, error) {
	c := *ch.command
	c.Args = slices.Clone(c.Args)
	dir, err := os.MkdirTemp(c.Folder, "added")
	if err != nil {
		return nil, err
	}
	replaced := map[string]string{}
	for i, file := range slices.Sorted(maps.Keys(ch.files)) {
		replaced[file] = filepath.Join(dir, strconv.Itoa(i)+"_"+filepath.Base(file))
		if err := os.WriteFile(replaced[file], ch.files[file], 0o666); err != nil {
			return nil, err
		}
	}
	if ch.listed != "" {
		named := targets(&c)
		c.Args = slices.Insert(c.Args, slices.Index(c.Args, named[len(named)-1])+1, ch.listed)
	}
	c.AddLinkerFlags("-checklinkname=0") // for the exit hook
	return &c, c.AddOverlay(replaced)
}

// read returns a file as the user's own command would see it.
func (ch *change) read(path string) ([]byte, error) {
	if replacement := ch.overlay[path]; replacement != "" {
		path = replacement
	}
	return os.ReadFile(path)
}
