package config

import (
	"flag"
	"io"
	"sync"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/registry"
)

var (
	mu      sync.Mutex
	current = Defaults()
	probes  Probes // of the global registry
	listen  = func(Interrupt) {}
)

// ProvideListener has f told, at each change, the value of -time-on-interrupt. Calls do not
// overlap. Package flush provides it as it is initialized.
func ProvideListener(f func(Interrupt)) { listen = f }

// Current returns the values in force.
func Current() Values {
	mu.Lock()
	defer mu.Unlock()
	return current
}

// CurrentProbes returns what the values in force have started.
func CurrentProbes() Probes {
	mu.Lock()
	defer mu.Unlock()
	return probes
}

// Register defines the flags that fs lacks. Setting one takes effect at once.
func Register(fs *flag.FlagSet) {
	register(fs, Update)
	hostMu.Lock()
	hostSets = append(hostSets, fs)
	hostMu.Unlock()
	updateProbes()
}

// updateProbes follows a change to the program's own flags.
func updateProbes() {
	mu.Lock()
	defer mu.Unlock()
	_ = probes.Update(internal.Open(registry.Default()), &current) // a sampler that restarts has no rival
}

// Update changes the values in force, unless change fails, and brings the global
// registry into line.
func Update(change func(*Values) error) error {
	mu.Lock()
	defer mu.Unlock()
	old, next := current, current
	if err := change(&next); err != nil || next == old {
		return err
	}
	r := internal.Open(registry.Default())
	if err := probes.Update(r, &next); err != nil {
		return err
	}
	listen(next.OnInterrupt)
	current = next
	r.Configure(func(s *internal.Settings) {
		// What the program has asked for in code stays, unless a flag asked for it.
		s.On = next.Timing() || next.Labels || s.On && !old.Timing() && !old.Labels
		s.PerRun = next.PerRun || s.PerRun && !old.PerRun
		s.Trace = next.Trace || s.Trace && !old.Trace
		s.Labels = next.Labels || s.Labels && !old.Labels
		if next.Trace {
			s.Granularity = next.Granularity
		}
		s.DefaultOutput = next.Output()
	})
	return nil
}

// Reset returns the values in force to the defaults, for a process that only runs or reads others.
func Reset() {
	_ = Update(func(v *Values) error { *v = Defaults(); return nil }) // nothing is started
}

// Output returns the destination of reports.
func (v *Values) Output() io.Writer { return output.File(v.OutputFile.String()) }
