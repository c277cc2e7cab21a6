// Passtime says what to fix to make a Go program or a build faster.
//
// Usage:
//
//	passtime run [flags] [--] COMMAND...
//	passtime build [-pass=FUNC] [go build's arguments]
//	passtime report [flags] FILE|DIR|-...
//	passtime compare [flags] 'OLD' 'NEW'
//	passtime diff [flags] OLD NEW
//	passtime vet [flags] [packages]
//
// It reads passtime's snapshots and traces, Go's execution traces and action graphs,
// the Chrome traces of clang, opt, the go command and TypeScript, and the reports of
// LLVM, MLIR, clang-tidy and the Go compiler. Each subcommand describes itself when
// given -h, and docs/command.md is the reference.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/passtime/passtime/internal/child/gocmd"
	"github.com/passtime/passtime/internal/output/global"
	"github.com/passtime/passtime/internal/render/clean"
)

const (
	exitFailure    = 1 // an input was broken, or the output could not be written
	exitUsage      = 2
	exitRegression = 3 // the gate closed
	exitUnjudged   = 4 // the runs cannot be compared, or the gate could not judge
)

const usage = `Passtime says what to fix to make a Go program or a build faster.

Usage:
  passtime run [flags] [--] COMMAND...    what should I fix in this command?
  passtime build [-pass=FUNC] [packages]  build a program for run to study
  passtime report [flags] FILE|DIR|-...   what is slow, and on which input?
  passtime compare [flags] 'OLD' 'NEW'    did this make it slower, and where?
  passtime diff [flags] OLD NEW           the same, from files
  passtime vet [flags] [packages]         which of go vet's analyzers is slow?

Examples:
  passtime run -- go run ./cmd/tool ./...
  passtime run -- mytool ./...
  passtime run -- go build ./...
  passtime report build/
  passtime report -format=html -o build.html build/
  passtime compare -base=main -fail-over=5% 'go run ./cmd/tool ./...'
  passtime diff -fail-over=10% yesterday/ today/

Run "passtime COMMAND -h" for a command's flags.
`

// A console is the standard streams.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

func main() {
	global.Reset() // PASSTIME is for the programs that this one runs and reads
	gocmd.Serve(goHooks...)
	os.Exit(run(os.Args[1:], console{os.Stdin, os.Stdout, os.Stderr}))
}

func run(args []string, c console) int {
	if len(args) == 0 {
		_, _ = io.WriteString(c.stderr, usage)
		return exitUsage
	}
	switch args[0] {
	case "run":
		return runCommand(args[1:], c)
	case "build":
		return runBuild(args[1:], c)
	case "report":
		return runReport(args[1:], c)
	case "compare":
		return runCompare(args[1:], c)
	case "diff":
		return runDiff(args[1:], c)
	case "vet":
		return runVet(args[1:], c.stdout, c.stderr)
	case "help", "-h", "-help", "--help":
		if args[0] == "help" && len(args) > 1 {
			return run([]string{args[1], "-h"}, c)
		}
		return c.help(usage)
	}
	c.logf("unknown command %q: use run, build, report, compare, diff or vet", args[0])
	return exitUsage
}

// logf prints one line on standard error, whatever a file's name or content put
// into the arguments.
func (c console) logf(format string, args ...any) {
	_, _ = io.WriteString(c.stderr, "passtime: "+clean.Printable(fmt.Sprintf(format, args...))+"\n")
}

func (c console) help(message string) int {
	if _, err := io.WriteString(c.stdout, message); err != nil {
		c.logf("%v", err)
		return exitFailure
	}
	return 0
}

// misuse reports a bad command line.
func (c console) misuse(fs *flag.FlagSet, err error) int {
	c.logf(`%v (see "passtime %s -h")`, err, fs.Name())
	return exitUsage
}

// parse parses flags wherever they stand among the operands. If ok is false, the
// command is to exit with the given status.
func (c console) parse(fs *flag.FlagSet, args []string, intro, examples string) (operands []string, status int, ok bool) {
	fs.SetOutput(io.Discard)
	for len(args) > 0 {
		if err := fs.Parse(args); errors.Is(err, flag.ErrHelp) {
			var defaults strings.Builder
			fs.SetOutput(&defaults)
			fs.PrintDefaults()
			return nil, c.help(intro + "\nFlags:\n" + defaults.String() + "\nExamples:\n" + examples), false
		} else if err != nil {
			return nil, c.misuse(fs, err), false
		}
		rest := fs.Args()
		// What follows the name of a command to run is that command's.
		if used := len(args) - len(rest); len(rest) == 0 || fs.Name() == "run" || used > 0 && args[used-1] == "--" {
			return append(operands, rest...), 0, true
		}
		operands = append(operands, rest[0])
		args = rest[1:]
	}
	return operands, 0, true
}
