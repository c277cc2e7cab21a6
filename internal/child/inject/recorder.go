package inject

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/output/recording"
	"github.com/passtime/passtime/internal/record/marks"
)

// addRecorder adds the recording code to the user's module.
func (ch *change) addRecorder(packages []*goPackage) error {
	host, err := ch.hostModule(packages)
	if err != nil {
		return err
	}
	ch.recorder = host.Path + marks.AddedFolder
	root := filepath.Join(host.Dir, filepath.FromSlash(marks.AddedFolder))

	entry := "alone"
	if recordsItself(packages) {
		entry = "beside"
	}
	hook := fmt.Appendf(nil, exitHookSource, entry, ch.unusedTools(packages))
	ch.files[filepath.Join(root, "hook.go")] = ch.moved(hook)
	return fs.WalkDir(internal.Source, ".", func(name string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() || strings.HasSuffix(name, "_test.go") {
			return err
		}
		to := filepath.Join(root, "internal", filepath.FromSlash(name))
		if path.Base(path.Dir(name)) == entry {
			to = filepath.Join(root, file.Name()) // where any package may import it
		}
		source, err := internal.Source.ReadFile(name)
		ch.files[to] = ch.moved(source)
		return err
	})
}

var constraintRE = regexp.MustCompile(`^//go:build ([^\r\n]*)`)

// moved returns a file of passtime's as it must be in the user's module. A build constraint gives
// a file its own version of the language, whatever the module's is.
func (ch *change) moved(source []byte) []byte {
	source = bytes.ReplaceAll(source, []byte(`"`+marks.Module+"/internal/"), []byte(`"`+ch.recorder+"/internal/"))
	if constraintRE.Match(source) {
		return constraintRE.ReplaceAll(source, []byte("//go:build "+language+" && ($1)"))
	}
	return append([]byte("//go:build "+language+"\n\n"), source...)
}

// hostModule returns a main module. All packages of the build can import from it.
func (ch *change) hostModule(packages []*goPackage) (*module, error) {
	c := ch.command
	for _, p := range packages {
		if p.Module != nil && p.Module.Main {
			return p.Module, nil
		}
	}
	if env := c.GoEnv(); env.GOMOD == os.DevNull && (env.GOWORK == "" || env.GOWORK == "off") {
		// Files outside any module can import only the standard library, so one with no requirements changes nothing.
		host := &module{Path: "main.invalid", Dir: c.Dir()}
		if host.Dir == filepath.Clean(os.TempDir()) { // where the go command ignores a go.mod
			host.Dir = filepath.Dir(host.Dir)
		}
		goLine := strings.TrimPrefix(languageOf(env.GOVERSION), "go")
		ch.files[filepath.Join(host.Dir, "go.mod")] = fmt.Appendf(nil, "module %s\n\ngo %s\n", host.Path, goLine)
		return host, nil
	}
	modules, err := list[module](c, "-m", "-json")
	if err != nil || len(modules) == 0 {
		return nil, errBroken
	}
	return modules[0], nil
}

// recordsItself reports whether a program has a version of the library that records under passtime run.
func recordsItself(packages []*goPackage) bool {
	hasRoot := slices.ContainsFunc(packages, func(p *goPackage) bool { return p.ImportPath == marks.Module })
	return hasRoot && slices.ContainsFunc(packages, func(p *goPackage) bool {
		return p.ImportPath == marks.Module+"/internal/output/global" && slices.Contains(p.GoFiles, "exit.go")
	})
}

// unusedTools returns those that nothing in the program can ask for: the tracers at any time, and the profiler as it starts.
func (ch *change) unusedTools(packages []*goPackage) (unused recording.Tools) {
	servesTraces := slices.ContainsFunc(packages, func(p *goPackage) bool { return p.ImportPath == "net/http/pprof" })
	testsAsk := func(flag string) bool {
		return len(ch.command.FlagValues(flag)) > 0 ||
			slices.ContainsFunc(ch.command.Args, func(arg string) bool { return strings.Contains(arg, "test."+flag) })
	}
	if !servesTraces && !testsAsk("trace") && !ch.mentions(packages, "runtime/trace", "Start") {
		unused |= recording.TraceWriter
	}
	if !ch.mentions(packages, "runtime/trace", "NewFlightRecorder") {
		unused |= recording.FlightRecorder
	}
	if !testsAsk("cpuprofile") && !ch.mentions(packages, "runtime/pprof", "StartCPUProfile") {
		unused |= recording.Profiler
	}
	return unused
}

// mentions reports whether any package outside the standard library may use a function of one in it.
func (ch *change) mentions(packages []*goPackage, importPath, function string) bool {
	word := regexp.MustCompile(`\b` + function + `\b`)
	for _, p := range packages {
		if p.Standard || !slices.Contains(p.Imports, importPath) {
			continue
		}
		for _, file := range p.sources() {
			if source, err := ch.read(file); err != nil || word.Match(source) {
				return true
			}
		}
	}
	return false
}
