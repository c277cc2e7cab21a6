package analyzers

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/internal/output/global"
)

// timingFlags returns the flags that Main adds: all whose names the program and
// its analyzers leave free.
func timingFlags(options *Options, list []*analysis.Analyzer) *flag.FlagSet {
	all := new(flag.FlagSet)
	free := new(flag.FlagSet)
	global.Register(all)
	all.IntVar(&options.Concurrency, "time-concurrency", 0,
		"while timing, run `n` analyzers at once; 0 is one for each core, and -1 is no limit")

	all.VisitAll(func(f *flag.Flag) {
		// A program that has called passtime.RegisterFlags has not taken the names.
		if defined := flag.Lookup(f.Name); defined != nil && !config.Owns(defined) {
			return
		}
		// multichecker names a flag after each analyzer. singlechecker adopts its flags.
		if slices.ContainsFunc(list, func(a *analysis.Analyzer) bool {
			return a != nil && (a.Name == f.Name || len(list) == 1 && a.Flags.Lookup(f.Name) != nil)
		}) {
			return
		}
		free.Var(f.Value, f.Name, f.Usage)
		free.Lookup(f.Name).DefValue = f.DefValue
	})
	return free
}

// A commandLine is a tool's arguments, sorted by whom they are for.
type commandLine struct {
	timing []string // each as -name=value
	rest   []string // for the driver or go vet
}

// parseCommandLine sets the timing flags ahead of the driver, which parses only
// when it is too late to start a child. The driver's flags aren't defined yet, so
// there is no telling where they end; but no package's name starts with a dash.
func parseCommandLine(fs *flag.FlagSet, args []string) (commandLine, error) {
	var line commandLine
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		name, value, hasValue := config.Cut(args[0])
		f := fs.Lookup(name)
		if f == nil {
			line.rest = append(line.rest, args[0])
			continue
		}
		switch b, ok := f.Value.(interface{ IsBoolFlag() bool }); {
		case hasValue:
		case ok && b.IsBoolFlag():
			value = "true"
		case len(args) == 1:
			return line, fmt.Errorf("flag needs an argument: -%s", name)
		default:
			args = args[1:]
			value = args[0]
		}
		if err := f.Value.Set(value); err != nil {
			return line, fmt.Errorf("invalid value %q for flag -%s: %w", value, name, err)
		}
		line.timing = append(line.timing, "-"+name+"="+value)
	}
	line.rest = append(line.rest, args...)
	return line, nil
}

// cutGoVet splits a go vet command line, less the word go, where flags may be added.
func (c commandLine) cutGoVet() (before, after []string, ok bool) {
	if len(c.rest) == 0 || c.rest[0] != "go" {
		return nil, nil, false
	}
	args := c.rest[1:]
	at := child.GoFlagsAt(args, "vet")
	if at < 0 {
		return nil, nil, false
	}
	return args[:at], args[at:], true
}

func (c commandLine) isGoVet() bool {
	_, _, ok := c.cutGoVet()
	return ok
}

// isUnit reports whether a build system has started the tool on one package.
func (c commandLine) isUnit() bool {
	return len(c.rest) > 0 && strings.HasSuffix(c.rest[len(c.rest)-1], ".cfg")
}

// usesStdout reports whether the driver prints something there for a program to read.
func (c commandLine) usesStdout() bool {
	return c.isUnit() || slices.ContainsFunc(c.rest, func(arg string) bool {
		name, value, _ := config.Cut(arg)
		return (name == "json" || name == "diff") && value != "false"
	})
}
