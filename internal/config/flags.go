// Package config parses the library's flags, and starts what they ask for beside a registry.
package config

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/render/phrase"
)

// Values holds one value for each flag.
type Values struct {
	TimePasses, PerRun, Stats, StatsJSON, Trace  bool
	CPU, Labels, Profile                         bool
	OnInterrupt                                  Interrupt
	Format                                       string // empty unless it was given
	OutputFile, TraceFile, ProfileFile, Schedule output.Path
	Granularity                                  time.Duration
	// Run is no flag, but the folder that passtime run has given the process.
	Run string
}

// An Interrupt says what to do at SIGINT or SIGTERM.
type Interrupt string

// The values of -time-on-interrupt, other than false.
const (
	FlushAndEnd Interrupt = "true"
	// OnlyFlush leaves it to the program's own handler to end the program.
	OnlyFlush Interrupt = "flush"
)

// Defaults returns the values that hold when no flag is given.
func Defaults() Values { return Values{Granularity: 500 * time.Microsecond} }

// Profiling reports whether the values ask for functions and allocation, besides CPU time.
func (v *Values) Profiling() bool { return v.Profile || v.ProfileFile.Given != "" }

// Reporting reports whether they ask for a timing report.
func (v *Values) Reporting() bool {
	return v.TimePasses || v.PerRun || v.Profiling() || v.Schedule.Given != ""
}

// Timing reports whether they ask for anything that is made from spans.
func (v *Values) Timing() bool { return v.Reporting() || v.Trace }

// Wanted reports whether they ask for any output.
func (v *Values) Wanted() bool { return v.Timing() || v.Stats || v.StatsJSON }

// Output returns the destination of reports.
func (v *Values) Output() io.Writer { return output.File(v.OutputFile.String()) }

func (v *Values) format() string {
	if v.Profiling() {
		return cmp.Or(v.Format, "summary")
	}
	return cmp.Or(v.Format, "llvm")
}

// A definition is one flag.
type definition struct {
	name, usage string
	isBool      bool
	get         func(*Values) string
	set         func(*Values, string) error
}

var definitions = []definition{
	boolean("time-passes", "time each pass, and print a report on exit", func(v *Values) *bool { return &v.TimePasses }),
	boolean("time-passes-per-run", "like -time-passes, with one row for each run", func(v *Values) *bool { return &v.PerRun }),
	boolean("time-profile", "like -time-passes, with each pass's sampled CPU time, allocation and hottest functions",
		func(v *Values) *bool { return &v.Profile }),
	path("time-profile-file", "like -time-profile, and write the CPU profile to `file`, or to a new file there if it ends in /",
		func(v *Values) *output.Path { return &v.ProfileFile }),
	boolean("time-labels", "set profiler labels in spans, and let new goroutines inherit their place",
		func(v *Values) *bool { return &v.Labels }),
	{
		name: "time-on-interrupt", isBool: true,
		usage: "on SIGINT or SIGTERM, write the reports and end; with =flush, leave the ending to the program's own handler",
		get:   func(v *Values) string { return string(cmp.Or(v.OnInterrupt, "false")) },
		set: func(v *Values, s string) error {
			switch on, err := strconv.ParseBool(s); {
			case s == string(OnlyFlush):
				v.OnInterrupt = OnlyFlush
			case err != nil:
				return errors.New("want true, false or flush")
			case on:
				v.OnInterrupt = FlushAndEnd
			default:
				v.OnInterrupt = ""
			}
			return nil
		},
	},
	{
		name:  "time-schedule",
		usage: "like -time-passes, and write a Go execution trace with the spans to `file`, or to a new file there if it ends in /",
		get:   func(v *Values) string { return v.Schedule.Given },
		set: func(v *Values, s string) error {
			if s == "-" {
				return errors.New("want a file or a folder: the trace is written while the program runs")
			}
			v.Schedule = output.NewPath(s)
			return nil
		},
	},
	boolean("time-cpu", "also measure CPU time, from samples", func(v *Values) *bool { return &v.CPU }),
	boolean("stats", "print statistics on exit", func(v *Values) *bool { return &v.Stats }),
	boolean("stats-json", "print statistics on exit, as JSON", func(v *Values) *bool { return &v.StatsJSON }),
	boolean("time-trace", "write a timeline in Chrome's trace format on exit",
		func(v *Values) *bool { return &v.Trace }),
	path("info-output-file", "append timing and statistics reports to `file`; - is stdout (default stderr)",
		func(v *Values) *output.Path { return &v.OutputFile }),
	path("time-trace-file", "write the timeline to `file`, or to a new file there if it ends in / (default PROGRAM.time-trace.json)",
		func(v *Values) *output.Path { return &v.TraceFile }),
	{
		name: "time-trace-granularity", usage: "leave spans shorter than `microseconds` off the timeline",
		get: func(v *Values) string { return strconv.FormatInt(v.Granularity.Microseconds(), 10) },
		set: func(v *Values, s string) error {
			n, err := strconv.ParseInt(s, 10, 64)
			if err != nil || n < 0 || n > math.MaxInt64/int64(time.Microsecond) {
				return errors.New("want a whole number of microseconds, zero or more")
			}
			v.Granularity = time.Duration(n) * time.Microsecond
			return nil
		},
	},
	{
		name: "time-format", usage: "`layout` of the timing report: " + phrase.Either(FormatNames()),
		get: func(v *Values) string { return v.format() },
		set: func(v *Values, s string) error {
			if formats[s] == nil {
				return errors.New("want " + phrase.Either(FormatNames()))
			}
			v.Format = s
			return nil
		},
	},
}

func boolean(name, usage string, field func(*Values) *bool) definition {
	return definition{
		name: name, usage: usage, isBool: true,
		get: func(v *Values) string { return strconv.FormatBool(*field(v)) },
		set: func(v *Values, s string) error {
			b, err := strconv.ParseBool(s)
			if err != nil {
				return errors.New("want true or false")
			}
			*field(v) = b
			return nil
		},
	}
}

func path(name, usage string, field func(*Values) *output.Path) definition {
	return definition{
		name: name, usage: usage,
		get: func(v *Values) string { return field(v).Given },
		set: func(v *Values, s string) error { *field(v) = output.NewPath(s); return nil },
	}
}

// An Accessor runs use on some Values, and keeps its changes unless it fails.
type Accessor func(use func(*Values) error) error

// A value is a definition bound to some Values.
type value struct {
	definition
	access Accessor
}

// A boolValue is a type of its own because pflag takes any flag with this method for a boolean.
type boolValue struct{ value }

func (*boolValue) IsBoolFlag() bool { return true }

// Type is for pflag's help.
func (f *value) Type() string {
	if f.isBool {
		return "bool"
	}
	return "string"
}

// Owns reports whether f is one of the library's flags.
func Owns(f *flag.Flag) bool {
	switch f.Value.(type) {
	case *value, *boolValue:
		return true
	}
	return false
}

func (f *value) Set(s string) error {
	return f.access(func(v *Values) error {
		err := f.set(v, s)
		if v.Trace && v.TraceFile == (output.Path{}) { // the default name is relative too
			v.TraceFile = output.NewPath("")
		}
		return err
	})
}

func (f *value) String() (s string) {
	if f.access != nil { // package flag also asks a zero value
		_ = f.access(func(v *Values) error { s = f.get(v); return nil })
	}
	return s
}

// Register defines the flags that fs lacks.
func Register(fs *flag.FlagSet, access Accessor) {
	for _, d := range definitions {
		if fs.Lookup(d.name) != nil {
			continue
		}
		if !d.isBool {
			fs.Var(&value{d, access}, d.name, d.usage)
			continue
		}
		fs.Var(&boolValue{value{d, access}}, d.name, d.usage)
		if f := fs.Lookup(d.name); f.DefValue == "false" {
			f.DefValue = "" // keeps "(default false)" out of the usage message
		}
	}
}

func (v *Values) flagSet() *flag.FlagSet {
	fs := flag.NewFlagSet("passtime", flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	v.Register(fs)
	return fs
}

// Register defines the flags that fs lacks, bound to v.
func (v *Values) Register(fs *flag.FlagSet) {
	Register(fs, func(use func(*Values) error) error { return use(v) })
}

// Parse sets v from arguments that must all be flags.
func (v *Values) Parse(args []string) error {
	fs := v.flagSet()
	if err := fs.Parse(args); err != nil {
		return err
	}
	if fs.NArg() > 0 {
		return fmt.Errorf("%q is not a flag", fs.Arg(0))
	}
	return nil
}
