package inject

import (
	"errors"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/passtime/passtime/internal/child/gocmd"
)

// language is the version of Go that the recording code is written in.
const language = "go1.26"

// languageOf returns the language of a toolchain, or "" if its version does not say.
func languageOf(goVersion string) string {
	return version.Lang(versionRE.FindString(goVersion))
}

var versionRE = regexp.MustCompile(`go1\.\d+`)

// checkToolchain returns why c's toolchain cannot build the recording code, if it cannot.
func checkToolchain(c *gocmd.Command) error {
	env := c.GoEnv()
	compiler, _ := c.Flag("compiler")
	switch {
	case env.GOROOT == "":
		return errBroken
	case version.Compare(languageOf(env.GOVERSION), language) < 0:
		return fmt.Errorf("that needs %s, and this is %s. Set GOTOOLCHAIN=%[1]s.0, or a later one", language, env.GOVERSION)
	case compiler != "" && compiler != "gc":
		return errors.New("that needs Go's own compiler. Leave out -compiler")
	case env.GOMOD == "":
		return errors.New("that needs modules. Unset GO111MODULE")
	}
	source, _ := os.ReadFile(filepath.Join(env.GOROOT, "src", "internal", "runtime", "exithook", "hooks.go"))
	if !isKnownExitHook(string(source)) {
		return fmt.Errorf("the exit hook of %s is not one that this passtime knows. Update passtime, or set GOTOOLCHAIN=%s.0",
			env.GOVERSION, language)
	}
	return nil
}

var commentRE = regexp.MustCompile(`//.*`)

// isKnownExitHook reports whether the runtime's source declares what [exitHookSource] takes it to. No compiler checks that.
func isKnownExitHook(source string) bool {
	code := strings.Join(strings.Fields(commentRE.ReplaceAllString(source, "")), " ")
	return strings.Contains(code, "type Hook struct { F func() RunOnFailure bool }") && strings.Contains(code, "func Add(h Hook) {")
}

// exitHookSource is the one file that is not the library's own, since a program that has it links only with -checklinkname=0.
// It takes the package's name, and the argument of Record.
const exitHookSource = `package %s

import _ "unsafe"

type exitHook struct {
	run       func()
	onFailure bool
}

//go:linkname addExitHook internal/runtime/exithook.Add
func addExitHook(exitHook)

func init() {
	if atExit := Record(%d); atExit != nil {
		addExitHook(exitHook{atExit, true})
	}
}
`
