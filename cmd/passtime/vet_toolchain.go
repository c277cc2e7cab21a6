package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/passtime/passtime/internal/child"
)

// A toolchain is the one that the go command uses in the current folder.
type toolchain struct{ GOVERSION, GOROOT string }

// useToolchain returns it, and puts it first on the PATH as go run does. Package packages asks for the
// version of the standard library in a way that does not switch toolchains. If the go command fails,
// the result is the zero value, and loading says why.
func useToolchain() (t toolchain) {
	out, err := exec.Command("go", "env", "-json", "GOVERSION", "GOROOT").Output()
	if err != nil || json.Unmarshal(out, &t) != nil || t.GOROOT == "" {
		return toolchain{}
	}
	bin := filepath.Join(t.GOROOT, "bin")
	path := os.Getenv("PATH")
	if !strings.HasPrefix(path, bin+string(filepath.ListSeparator)) {
		_ = os.Setenv("PATH", bin+string(filepath.ListSeparator)+path) // it is a valid name and value
	}
	return t
}

// isNewer reports whether its language is newer than this program's type checker, which then
// cannot read even its standard library.
func (t toolchain) isNewer() bool {
	language := func(v string) string {
		v, _, _ = strings.Cut(v, " ")
		return version.Lang(v)
	}
	own := language(runtime.Version())
	return own != "" && version.Compare(language(t.GOVERSION), own) > 0
}

// vet builds this program with the toolchain, and has that do the work.
func (t toolchain) vet(args []string, c console) int {
	supervisor := child.Supervise()
	defer supervisor.Close()
	dir, err := supervisor.TempDir("passtime-")
	if err != nil {
		c.logf("%v", err)
		return exitFailure
	}

	c.logf("building passtime with %s, which the go command uses here", t.GOVERSION)
	program := filepath.Join(dir, "passtime.exe")
	built, err := t.build(supervisor, program)
	if built.Interrupted {
		return cmp.Or(built.Status, exitFailure)
	}
	if err != nil {
		c.logf("%v\nInstall it with that toolchain: GOTOOLCHAIN=%s go install %s@latest", err, t.GOVERSION, ownPackage)
		return exitFailure
	}
	cmd := exec.Command(program, append([]string{"vet"}, args...)...)
	cmd.Stdout, cmd.Stderr = c.stdout, c.stderr
	result, err := supervisor.Run(cmd)
	if err != nil {
		c.logf("%v", err)
		return exitFailure
	}
	return result.Status
}

const ownPackage = "github.com/passtime/passtime/cmd/passtime"

// build uses the source that this program was built from, which go install leaves in the module cache.
func (t toolchain) build(supervisor *child.Supervisor, program string) (child.Result, error) {
	_, file, _, _ := runtime.Caller(0)
	_, err := os.Stat(file)
	if err != nil || !filepath.IsAbs(file) {
		return child.Result{}, errors.New("the source of passtime is not on this machine")
	}
	cmd := exec.Command(filepath.Join(t.GOROOT, "bin", "go"), "build", "-buildvcs=false", "-o", program, ".")
	cmd.Dir = filepath.Dir(file)
	cmd.Env = append(os.Environ(),
		"GOTOOLCHAIN=local", "GOROOT="+t.GOROOT, "GOFLAGS=-mod=readonly", "GOWORK=off", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	result, err := supervisor.Run(cmd)
	if err == nil && result.Status != 0 {
		err = fmt.Errorf("%s: %s", cmd.ProcessState, strings.TrimSpace(output.String()))
	}
	return result, err
}
