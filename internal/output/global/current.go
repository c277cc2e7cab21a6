// Package global holds the values of the flags that are in force for the global registry, and does what
// they ask: as they change, at Flush, and at a signal.
package global

import (
	"flag"
	"sync"

	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/registry"
)

var (
	mu      sync.Mutex
	current = config.Defaults()
	probes  config.Probes
)

func engine() *record.Registry { return (*record.Registry)(registry.Default()) }

// Current returns the values in force, and what they have started.
func Current() (config.Values, config.Probes) {
	mu.Lock()
	defer mu.Unlock()
	return current, probes
}

// Register defines the flags that fs lacks. Setting one takes effect at once.
func Register(fs *flag.FlagSet) { config.Register(fs, Update) }

// Update changes the values in force, unless change fails, and brings the global registry into line.
func Update(change func(*config.Values) error) error {
	mu.Lock()
	defer mu.Unlock()
	next := current
	if err := change(&next); err != nil || next == current {
		return err
	}
	r := engine()
	if err := probes.Update(r, &next); err != nil {
		return err
	}
	listen(next.OnInterrupt)
	current = next
	r.SetDefaultOutput(next.Output())
	r.Ask(record.Flags, record.Wish{
		On: next.Timing() || next.Labels, PerRun: next.PerRun, Trace: next.Trace, Labels: next.Labels, Granularity: next.Granularity,
	})
	return nil
}

// Reset returns the values in force to the defaults, for a process that only runs or reads others.
func Reset() {
	_ = Update(func(v *config.Values) error { // nothing is started
		*v = config.Defaults()
		return nil
	})
}
