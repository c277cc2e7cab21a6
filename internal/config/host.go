package config

import (
	"flag"
	"os"
	"slices"
	"strconv"
	"sync"
)

// Go has one CPU profiler and one execution trace. If the program is told to use either itself, it
// wins. It starts them only after its flags are parsed, so they are found beforehand.

// The names of the program's flags. Package testing puts "test." before them.
const (
	cpuProfileFlag = "cpuprofile"
	traceFlag      = "trace"
)

var (
	hostMu   sync.Mutex
	hostSets []*flag.FlagSet // those given to Register
)

// hostFile returns the file that the program's own flag of that name has been given, or "". If it
// may yet be given one, the probes are then updated.
func hostFile(name string) string {
	hostMu.Lock()
	defer hostMu.Unlock()
	for _, name := range [...]string{name, "test." + name} {
		for _, fs := range hostSets {
			f := fs.Lookup(name)
			if f == nil {
				continue
			}
			if value := f.Value.String(); value != f.DefValue && namesFile(value) {
				return value
			}
			if _, watched := f.Value.(*hostValue); !watched && isString(f) {
				f.Value = &hostValue{f.Value.(flag.Getter)}
			}
		}
		if value := argument(os.Args, name); namesFile(value) {
			return value
		}
	}
	return ""
}

// namesFile tells a file from a switch, as which many programs have -trace.
func namesFile(value string) bool {
	_, err := strconv.ParseBool(value)
	return value != "" && value[0] != '-' && err != nil
}

// argument returns the value of a flag on a command line, or "".
func argument(args []string, name string) string {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	for i, arg := range args {
		key, value, hasValue := Cut(arg)
		switch {
		case key != name:
		case hasValue:
			return value
		case i+1 < len(args) && name != traceFlag: // which may be a switch
			return args[i+1]
		}
	}
	return ""
}

func isString(f *flag.Flag) bool {
	getter, ok := f.Value.(flag.Getter)
	if ok {
		_, ok = getter.Get().(string)
	}
	return ok
}

// A hostValue is a flag of the program's that updates the probes when it is set.
type hostValue struct{ flag.Getter }

func (v *hostValue) Set(s string) error {
	if err := v.Getter.Set(s); err != nil {
		return err
	}
	updateProbes()
	return nil
}

func (v *hostValue) String() string {
	if v.Getter == nil { // package flag also asks a zero value
		return ""
	}
	return v.Getter.String()
}
