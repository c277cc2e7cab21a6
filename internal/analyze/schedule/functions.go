package schedule

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Function is the time that goroutines spent in one, with all that it called on the same goroutine.
type Function struct {
	// Name has the whole path of its package.
	Name string `json:"name"`
	// Saving is how much sooner the run would end if Time were half as long. It is nil if it is unknown.
	Saving *time.Duration `json:"saving_ns,omitempty"`
	// Range may then bound it, as a row's does.
	Range *Range `json:"saving_range,omitempty"`
	// Time has its sleeps and I/O, but not its waits for other goroutines.
	Time time.Duration `json:"time_ns"`
	// Rough says that Time rests on too few samples. It then has no saving.
	Rough bool `json:"rough,omitempty"`
	// Awaiting is the part of Time that is among the schedule's Awaits. It is only for [Compose].
	Awaiting time.Duration `json:"-"`

	// The rest is only for a function of the program's own module.

	// Source is its file, and the first of its lines that the recording shows.
	Source string `json:"source,omitempty"`
	// Self is the part of Time that is in no other such function.
	Self time.Duration `json:"self_ns,omitempty"`
	// Caller is the one from which it was called for most of Time, or "".
	Caller string `json:"caller,omitempty"`
}

// IsOwn reports whether the function is of the program's own module, so that its author can change it.
func (f *Function) IsOwn() bool { return f.Source != "" }

func (f *Function) row() *Row { return &Row{Saving: f.Saving, Range: f.Range} }

// Rank is [Row.Rank], but -1 if nothing is known.
func (f *Function) Rank() time.Duration {
	if saving, ok := f.row().Rank(); ok {
		return saving
	}
	return -1
}

// SavingText is [Row.SavingText].
func (f *Function) SavingText() string { return f.row().SavingText() }

// SortFunctions puts the largest saving first, and those that are unknown last.
func SortFunctions(functions []Function) {
	slices.SortFunc(functions, func(a, b Function) int {
		return cmp.Or(cmp.Compare(b.Rank(), a.Rank()), cmp.Compare(b.Time, a.Time), strings.Compare(a.Name, b.Name))
	})
}

// ShortName drops the folders of a function's package.
func ShortName(function string) string {
	head, _, _ := strings.Cut(function, "[")
	return function[strings.LastIndexByte(head, '/')+1:]
}
