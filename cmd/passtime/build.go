package main

import (
	"cmp"
	"debug/buildinfo"
	"errors"
	"flag"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/child/gocmd"
	"github.com/passtime/passtime/internal/child/inject"
	"github.com/passtime/passtime/internal/config"
)

const buildIntro = `Usage: passtime build [-pass=FUNC] [go build's arguments]

Build is go build for a program that is to be studied, with no change to its
source. Under passtime run the program records itself, as it would under
passtime run -- go run. Otherwise it does nothing more than the plain one.
`

const buildExamples = `  passtime build -o mytool ./cmd/mytool && passtime run -- ./mytool ./...
  passtime build -pass='lint.(*File).lint' -race ./cmd/mytool
`

// registerPass defines -pass.
func registerPass(flags *flag.FlagSet, passes *[]string) {
	flags.Func("pass", "make each call of `function` a span; * is any text, and the flag may be repeated", func(name string) error {
		if name == "" {
			return errors.New("name a function")
		}
		*passes = append(*passes, name)
		return nil
	})
}

func runBuild(args []string, c console) int {
	builder := inject.Builder{Stdout: c.stdout, Stderr: c.stderr}
	flags := flag.NewFlagSet("build", flag.ContinueOnError)
	registerPass(flags, &builder.Passes)
	own, forGo := splitBuildArguments(args)
	if _, status, ok := c.parse(flags, own, buildIntro, buildExamples); !ok {
		return status
	}
	goPath, err := exec.LookPath("go")
	if err != nil {
		c.logf("go: command not found")
		return child.StatusNotFound
	}
	builder.Supervisor = child.Supervise()
	defer builder.Supervisor.Close()
	dir, err := builder.Supervisor.TempDir("passtime-build-")
	status := 0
	if err == nil {
		status, err = builder.Build(&gocmd.Command{Go: goPath, Args: slices.Concat([]string{"build"}, forGo), Folder: dir})
	}
	switch {
	case errors.Is(err, inject.ErrNoMatch):
		c.logf("%v", err)
		return exitUsage
	case err != nil:
		c.logf("%v", err)
		return cmp.Or(status, exitFailure)
	}
	return status
}

// splitBuildArguments takes passtime's own flags from wherever they stand among the go command's.
func splitBuildArguments(args []string) (own, forGo []string) {
	for i := 0; i < len(args); i++ {
		switch name, _, hasValue := config.Cut(args[i]); {
		case name == "pass" && !hasValue && i+1 < len(args):
			own = append(own, args[i], args[i+1])
			i++
		case name == "pass", name == "h", name == "help":
			own = append(own, args[i])
		default:
			forGo = append(forGo, args[i])
		}
	}
	return own, forGo
}

// adviseOnBinary follows a command that recorded nothing. If that is a Go program, it says how to study it.
func adviseOnBinary(cmd *exec.Cmd, c console) {
	path := cmd.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmd.Dir, path)
	}
	if _, err := buildinfo.ReadFile(path); err == nil {
		c.logf("%s is a Go program that recorded nothing. To study its functions, start it from its source with "+
			"passtime run -- go run PACKAGE, or make it with passtime build", filepath.Base(path))
	}
}
