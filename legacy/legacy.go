// Package legacy times passes as LLVM's legacy pass manager does: with one timer
// for each pass instance, so that two copies of a pass in a pipeline have a row
// each. The rows are in the group "legacy".
//
// # Rows
//
// A row's name is the pass's Argument, if it has one that is not empty, and
// otherwise its Name. Its label is the Name, with " #2", " #3" and so on for
// later instances of that row name. Per-run mode leaves these rows as they are.
//
// # Instances
//
// Two passes are one instance if they are equal under ==, as a pointer is to
// itself. Where == cannot tell instances apart, all values of one type with the
// same Name and Argument are one instance. That is so for a pointer to a
// zero-size type, a value that is not comparable, and one that holds a NaN.
package legacy

import (
	"cmp"
	"io"
	"reflect"
	"strings"
	"sync"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/registry"
)

const group = "legacy"

// A Pass is an instance of a pass. It may also have the methods
//
//	Argument() string // its name on the command line
//	IsManager() bool  // true if it only runs other passes
type Pass interface{ Name() string }

// Timers finds the timers of pass instances. It is safe for concurrent use, and
// many goroutines may run one instance at once. The timers are kept in the
// registry, so every Timers on one registry sees the same ones. A nil or zero Timers
// records nothing.
type Timers struct {
	registry *registry.Registry
	group    *record.Group
}

// New returns the instance timers of a registry.
func New(r *registry.Registry) *Timers {
	return &Timers{r, (*record.Registry)(r).OrOff().OwnGroup(group, snapshot.GroupTitle(snapshot.PassGroup))}
}

// Timer returns the instance's timer, creating it on first use. It returns nil,
// which records nothing, for a manager or a nil pass and while timing is off.
// The registry keeps the instance alive until it is released.
func (ts *Timers) Timer(p Pass) *registry.Timer {
	if ts == nil || !ts.registry.Enabled() || p == nil {
		return nil
	}
	v := reflect.ValueOf(p)
	if v.Kind() == reflect.Pointer {
		if t := ts.group.Instance(p); t != nil || v.IsNil() {
			return (*registry.Timer)(t)
		}
	}
	if m, ok := p.(interface{ IsManager() bool }); ok && m.IsManager() {
		return nil
	}
	key := identity(p)
	t := ts.group.Instance(key)
	if t == nil {
		if k, ok := key.(byName); ok {
			key = byName{k.typ, strings.Clone(k.row), strings.Clone(k.label)}
		}
		t = ts.group.AddInstance(key, rowName(p), p.Name())
	}
	return (*registry.Timer)(t)
}

// Release lets go of an instance and keeps its time. If the same pass is used
// again, it is a new instance. Its timer must not be started again, since after the
// next drain that may pass to another instance of the same name.
func (ts *Timers) Release(p Pass) {
	if v := reflect.ValueOf(p); ts != nil && ts.group != nil && p != nil && (v.Kind() != reflect.Pointer || !v.IsNil()) {
		ts.group.ReleaseInstance(identity(p))
	}
}

// ReportAndReset prints the legacy rows and problems to w, or to the registry's output if w is
// nil, and resets them. Other groups are left alone. If the write fails, the
// report goes to stderr.
func (ts *Timers) ReportAndReset(w io.Writer) error {
	if ts == nil {
		return nil
	}
	return (*record.Registry)(ts.registry).OrOff().Print(w, group)
}

// byName stands in for a pass that == cannot identify.
type byName struct {
	typ        reflect.Type
	row, label string
}

func (k byName) Name() string { return k.label }

func identity(p Pass) Pass {
	v := reflect.ValueOf(p)
	if v.Kind() == reflect.Pointer && v.Type().Elem().Size() == 0 || !v.Comparable() || !v.Equal(v) {
		return byName{v.Type(), rowName(p), p.Name()}
	}
	return p
}

func rowName(p Pass) string {
	if a, ok := p.(interface{ Argument() string }); ok {
		return cmp.Or(a.Argument(), p.Name())
	}
	return p.Name()
}

var global = sync.OnceValue(func() *Timers { return New(registry.Default()) })

// Timer is [Timers.Timer] on the global registry.
func Timer(p Pass) *registry.Timer {
	if !registry.Default().Enabled() {
		return nil
	}
	return global().Timer(p)
}

// Release is [Timers.Release] on the global registry.
func Release(p Pass) { global().Release(p) }

// ReportAndReset is [Timers.ReportAndReset] on the global registry.
func ReportAndReset(w io.Writer) error { return global().ReportAndReset(w) }
