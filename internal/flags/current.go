package flags

import (
	"flag"
	"io"
	"sync"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/stacks"
	"github.com/passtime/passtime/registry"
)

var (
	mu      sync.Mutex
	current = Defaults()
	listen  = func(bool) {}
)

// ProvideListener has f told, at each change, whether -time-on-interrupt is set. Calls do not
// overlap. Package flush provides it as it is initialized.
func ProvideListener(f func(on bool)) { listen = f }

// Current returns the values in force.
func Current() Values {
	mu.Lock()
	defer mu.Unlock()
	return current
}

// Register defines the flags that fs lacks. Setting one takes effect at once.
func Register(fs *flag.FlagSet) { register(fs, Update) }

// Update changes the values in force, unless change fails, and brings the global
// registry into line.
func Update(change func(*Values) error) error { return update(change, false) }

// UpdateEarly is Update for while packages are being initialized, and profile may be yet to come.
func UpdateEarly(change func(*Values) error) error { return update(change, true) }

func update(change func(*Values) error, early bool) error {
	mu.Lock()
	defer mu.Unlock()
	next := current
	if err := change(&next); err != nil || next == current {
		return err
	}
	if next.Profiling() != current.Profiling() || next.ProfileFile != current.ProfileFile {
		if err := updateProfiler(&next); err != nil && !early {
			return err
		}
	}
	listen(next.OnInterrupt)
	old := current
	current = next

	r := internal.Open(registry.Default())
	r.SetDefaultOutput(next.Output())
	if next.Timing() || next.Labels || r.Recorder().Enabled() {
		r.Enable(func(o *stacks.Settings) {
			// What the program has asked for in code stays, unless a flag asked for it.
			o.PerRun = next.PerRun || o.PerRun && !old.PerRun
			o.Trace = next.Trace || o.Trace && !old.Trace
			o.Labels = next.Labels || o.Labels && !old.Labels
			if next.Trace {
				o.Granularity = next.Granularity
			}
		})
	}
	if (old.Timing() || old.Labels) && !next.Timing() && !next.Labels {
		r.Recorder().Disable()
	}
	return nil
}

// Output returns the destination of reports.
func (v *Values) Output() io.Writer { return output.File(v.OutputFile) }
