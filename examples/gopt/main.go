package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/npm/pipeline"
	"github.com/passtime/passtime/registry"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// options holds gopt's own flags and its arguments.
type options struct {
	passes      string
	workers     int
	legacy      bool
	countVisits bool
	mostVisited int
	skip        []string // this and the next two hold the names of rows
	dumpIn      string
	printBefore string
	patterns    []string
}

func main() { os.Exit(gopt()) }

// gopt is apart from main because os.Exit does not run deferred calls.
func gopt() (status int) {
	opts := parseFlags()
	defer func() {
		// Flush prints its own error.
		if passtime.Flush() != nil {
			status = max(status, exitFailure)
		}
	}()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once

	err := run(ctx, opts, os.Stdout)
	if bad, ok := errors.AsType[*pipeline.ParseError](err); ok {
		fmt.Fprintf(os.Stderr, "gopt: -passes: %v\n%s\n", bad, bad.Excerpt())
		return exitUsage
	}
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		for line := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintln(os.Stderr, "gopt:", clean.Printable(strings.TrimSpace(line)))
		}
		return exitFailure
	}
	return 0
}

func parseFlags() *options {
	var o options
	flag.StringVar(&o.passes, "passes", "default<O2>", "run this `pipeline`")
	flag.IntVar(&o.workers, "j", runtime.GOMAXPROCS(0), "use at most `n` workers in every stage")
	flag.BoolVar(&o.legacy, "legacy", false, "run the passes as a plain list, with one timer per instance")
	flag.BoolVar(&o.countVisits, "count-cgscc-max-visits", false, "put count-visits first in the function pipeline of default<On>")
	flag.IntVar(&o.mostVisited, "most-visited", 0, "list the `n` functions that count-visits saw most often")
	passFlag("skip-pass", "skip every run of these comma-separated `passes`", func(row string) { o.skip = append(o.skip, row) })
	passFlag("dump-timers-in", "dump the running timers to stderr when `pass` first runs", func(row string) { o.dumpIn = row })
	passFlag("print-timers-before", "print and reset the pass and analysis tables before `pass` first runs", func(row string) {
		o.printBefore = row
	})
	passtime.RegisterFlags(flag.CommandLine)
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: gopt [flags] PACKAGES\n\n%s\nFlags:\n", passHelp())
		flag.PrintDefaults()
	}
	flag.Parse()
	o.patterns = flag.Args()
	if err := o.check(); err != nil {
		fmt.Fprintf(os.Stderr, "gopt: %v\nusage: gopt [flags] PACKAGES (gopt -help lists the flags)\n", err)
		os.Exit(exitUsage)
	}
	return &o
}

// passFlag defines a flag whose value names passes, and calls set for each.
func passFlag(name, usage string, set func(row string)) {
	flag.Func(name, usage, func(value string) error {
		for pass := range strings.SplitSeq(value, ",") {
			row, ok := rowName(pass)
			if !ok {
				return fmt.Errorf("unknown pass %q", pass)
			}
			set(row)
		}
		return nil
	})
}

func (o *options) check() error {
	switch {
	case o.workers < 1:
		return fmt.Errorf("-j must be at least 1, not %d", o.workers)
	case o.mostVisited < 0:
		return fmt.Errorf("-most-visited must not be negative, but is %d", o.mostVisited)
	case len(o.patterns) == 0:
		return errors.New("no packages given")
	}
	for _, pattern := range o.patterns {
		if strings.HasPrefix(pattern, "-") {
			return fmt.Errorf("flag %s must come before the packages", clean.Printable(pattern))
		}
	}
	return nil
}

func run(ctx context.Context, o *options, stdout io.Writer) error {
	// The pipeline is built first, so that a typo costs no loading time.
	b := newBuilder(o.countVisits)
	passes, err := b.modules.Parse(o.passes)
	if err != nil {
		return err
	}
	if o.mostVisited > 0 && len(b.counters) == 0 {
		return errors.New("-most-visited needs the count-visits pass: add it to -passes, or give -count-cgscc-max-visits")
	}
	if o.legacy {
		passes = schedule(b.instances)
	}
	callbacks := instrument(o)

	stages := registry.Default().Group("stage", "Compilation stage timing report")
	m, err := load(ctx, stages, o.patterns, o.workers)
	if err != nil {
		return err
	}
	// Adaptors have no rows, so their own time and their waiting go to this one.
	span := stages.Timer("optimize").Start().Detail(m.name)
	err = pipeline.Run(ctx, pipeline.Options{Callbacks: callbacks, Workers: o.workers}, passes, m)
	span.End()
	if err != nil {
		return err
	}
	return writeSummary(stdout, m, npm.MostVisited(o.mostVisited, b.counters...))
}
