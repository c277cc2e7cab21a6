package flags

import (
	"errors"
	"io"

	"github.com/passtime/passtime/registry"
)

// A Profiler is a running profile. Package profile provides it, since the core cannot
// import what reads one.
type Profiler interface {
	Stop()
	// WriteProfile writes the CPU profile up to the last snapshot, if it was to be kept.
	WriteProfile(io.Writer) error
}

// ErrNoProfiler says that package profile is not in the program.
var ErrNoProfiler = errors.New(`-time-profile needs this line in the program: import _ "github.com/passtime/passtime/profile"`)

// These are guarded by mu.
var (
	startProfiler func(r *registry.Registry, keepFile bool) (Profiler, error)
	profiler      Profiler // that of the values in force
	profilerKeeps bool
)

// ProvideProfiler is called as package profile is initialized, which may be after
// PASSTIME has asked for it.
func ProvideProfiler(start func(r *registry.Registry, keepFile bool) (Profiler, error)) {
	mu.Lock()
	defer mu.Unlock()
	startProfiler = start
	_ = updateProfiler(&current) // no other profile can be running yet
}

// updateProfiler starts or stops the global registry's profile to suit v.
func updateProfiler(v *Values) (err error) {
	keep := v.ProfileFile != ""
	if profiler != nil && (!v.Profiling() || keep && !profilerKeeps) {
		profiler.Stop()
		profiler = nil
	}
	if profiler != nil || !v.Profiling() {
		return nil
	}
	if startProfiler == nil {
		return ErrNoProfiler
	}
	p, err := startProfiler(registry.Default(), keep)
	if err == nil {
		profiler, profilerKeeps = p, keep
	}
	return err
}

// CurrentProfiler returns the profile that the values in force have started, or nil.
func CurrentProfiler() Profiler {
	mu.Lock()
	defer mu.Unlock()
	return profiler
}

// StartProfiler starts a profile of a registry other than the global one, if v asks for
// it, and otherwise returns nil. Any that PASSTIME has started makes way.
func (v *Values) StartProfiler(r *registry.Registry) (Profiler, error) {
	mu.Lock()
	defer mu.Unlock()
	switch {
	case !v.Profiling():
		return nil, nil
	case startProfiler == nil:
		return nil, ErrNoProfiler
	case profiler != nil:
		profiler.Stop()
		profiler = nil
	}
	return startProfiler(r, v.ProfileFile != "")
}
