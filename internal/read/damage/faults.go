// Package damage says where and how an input is damaged, in words that name no Go type.
package damage

import (
	"errors"
	"fmt"
	"slices"
)

// An OffsetError is a fault at a known place in an input.
type OffsetError struct {
	Offset int64
	Err    error
}

func (e *OffsetError) Error() string { return fmt.Sprintf("offset %d: %v", e.Offset, e.Err) }
func (e *OffsetError) Unwrap() error { return e.Err }

// Shift turns a fault in the part of an input that begins at start into a fault
// in the whole. A fault with no offset is placed at start.
func Shift(err error, start int64) error {
	if e, ok := errors.AsType[*OffsetError](err); ok {
		return &OffsetError{start + e.Offset, e.Err}
	}
	return &OffsetError{start, err}
}

// DamagedSnapshot explains a syntax error in the snapshot that begins at start.
func DamagedSnapshot(start int64, err error) error {
	if e, ok := errors.AsType[*OffsetError](err); ok {
		return &OffsetError{e.Offset, fmt.Errorf("%w; left out the cut or damaged snapshot that starts at offset %d", e.Err, start)}
	}
	return err
}

// maxFaults keeps a garbled input from filling the screen.
const maxFaults = 5

// Faults collects the faults of one input. The zero value is empty.
type Faults struct {
	first []error
	more  int
}

// Add adds err, unless it is nil or repeats an earlier fault.
func (f *Faults) Add(err error) {
	switch {
	case err == nil || slices.ContainsFunc(f.first, func(e error) bool { return e.Error() == err.Error() }):
	case len(f.first) < maxFaults:
		f.first = append(f.first, err)
	default:
		f.more++
	}
}

// Err returns the faults as an error of one line, or nil.
func (f *Faults) Err() (err error) {
	for _, next := range f.first {
		if err != nil {
			next = fmt.Errorf("%w; %w", err, next)
		}
		err = next
	}
	if f.more > 0 {
		err = fmt.Errorf("%w; and %d more fault(s)", err, f.more)
	}
	return err
}

// A Replay counts what is read again after faults, so that reading stays linear
// however the damaged parts nest.
type Replay int64

// Allow reports whether n bytes may be read again at the given offset.
func (r *Replay) Allow(offset, n int64) bool {
	if int64(*r) > 4*offset+1<<20 {
		return false
	}
	*r += Replay(n)
	return true
}
