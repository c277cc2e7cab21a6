package gocmd

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/child"
)

// Tests are timed by a probe that is added as their binary is linked. The go command caches no test
// binary, and the probe changes neither a test's output nor what it is seen to depend on. So every key
// and every entry of the build cache and the test cache is that of the plain command. An overlay of
// package testing would be simpler, but would rebuild and rerun all that a plain go test has cached.

//go:embed probe/*.go
var probeSources embed.FS

// leavesBinary has the flags with which the test binary is kept, is run some other way, or is not an ordinary one.
var leavesBinary = []string{
	"c", "o", "cpuprofile", "memprofile", "blockprofile", "mutexprofile", "exec", "n", "fuzz", "linkshared", "buildmode", "compiler",
}

// testFile returns the name, without an ending, of the files about a package's tests.
func testFile(pkg string) string { return fmt.Sprintf("test-%.12x", sha256.Sum256([]byte(pkg))) }

// The endings of those files.
const (
	probedSuffix = ".probed" // the binary was linked with the probe
	logSuffix    = ".log"
)

func watchTests(c *Command) error {
	if c.Verb() != "test" || slices.ContainsFunc(leavesBinary, func(name string) bool { return len(c.FlagValues(name)) > 0 }) {
		return nil
	}
	env := c.GoEnv()
	testing, _ := os.ReadFile(filepath.Join(env.GOROOT, "src", "testing", "testing.go"))
	if env.GOOS != runtime.GOOS || !bytes.Contains(testing, []byte("\trunning sync.Map")) {
		return nil
	}
	// The user's own wrapper may do to the main package what compiling it again would undo.
	if own, _ := c.Flag("toolexec"); len(c.Wrapper) > 0 || own != "" && len(c.tools) == 0 {
		return nil
	}
	c.Probed = true
	return c.WrapTools("link")
}

func linkProbe(t *Tool, next func() int) int {
	pkg, isTest := strings.CutSuffix(t.Package(), ".test")
	if !t.Of.Probed || !isTest || t.Name() != "link" || t.Flag("-importcfg") == "" {
		return next()
	}
	// If another hook has a main package of its own, or the probe does not fit, the tests are reported as unseen.
	last := len(t.Args) - 1
	if t.Args[last] != t.mainArchive {
		return next()
	}
	stem := filepath.Join(t.Of.Folder, testFile(pkg))
	archive, err := compileProbe(t, stem+logSuffix)
	if err != nil {
		return next()
	}
	var output bytes.Buffer
	link := t.Cmd(t.Path, append(t.Args[:last:last], archive)...)
	link.Stdout = &output
	link.Stderr = &output
	if t.result, err = child.RunBriefly(link); err != nil || t.result.Status != 0 {
		return next() // whose messages are those of the plain command
	}
	_, _ = output.WriteTo(os.Stderr)
	_ = os.WriteFile(stem+probedSuffix, nil, 0o666) // without it, tests that never start count as unseen
	return 0
}

// compileProbe compiles the main package of a test again, with the probe, and returns its archive.
func compileProbe(t *Tool, log string) (string, error) {
	work := filepath.Dir(t.Flag("-importcfg")) // which the go command removes
	main := filepath.Join(work, "_testmain.go")
	source, sourceErr := os.ReadFile(main)
	config, configErr := os.ReadFile(t.Flag("-importcfg"))
	if err := errors.Join(sourceErr, configErr); err != nil {
		return "", err
	}
	files := map[string][]byte{"probe_importcfg": nil}
	for line := range bytes.Lines(config) {
		if bytes.HasPrefix(line, []byte("packagefile ")) {
			files["probe_importcfg"] = append(files["probe_importcfg"], line...)
		}
	}
	names := []string{"probe.go", probeCPUSource}
	if bytes.Contains(source, []byte(`"internal/coverage/cfile"`)) {
		names = append(names, "cover.go")
	}
	archive := filepath.Join(work, "probe.a")
	args := []string{"-o", archive, "-p", "main", "-pack", "-dwarf=false", "-trimpath", work + "=>"}
	args = append(args, "-importcfg", filepath.Join(work, "probe_importcfg"))
	for _, arg := range t.Args {
		switch {
		case arg == "-race", arg == "-msan", arg == "-asan":
			args = append(args, arg)
		case arg == "-buildmode=pie" && runtime.GOOS != "windows":
			args = append(args, "-shared")
		}
	}
	for _, name := range names {
		text, err := probeSources.ReadFile("probe/" + name)
		if err != nil {
			return "", err
		}
		files["probe_"+name] = text
		args = append(args, filepath.Join(work, "probe_"+name))
	}
	files["probe_probe.go"] = fmt.Appendf(files["probe_probe.go"], "\nconst probeLog = %q\n", log)
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(work, name), text, 0o666); err != nil {
			return "", err
		}
	}
	return archive, exec.Command(t.Sibling("compile"), append(args, main)...).Run()
}
