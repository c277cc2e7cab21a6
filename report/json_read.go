package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/passtime/passtime/internal/read/damage"
	"github.com/passtime/passtime/internal/snapshot"
)

// nextSnapshotRE finds where reading can go on after damage.
var nextSnapshotRE = regexp.MustCompile(`\{\s*"version"|(?m:^\{)`)

// ReadJSON reads what [WriteJSON] wrote, in this release or an earlier one. If
// several snapshots were appended to the input, it returns their [Merge].
// It ignores unknown keys, and refuses a newer format version.
//
// Older files have no key "builtin". If nothing in a snapshot has it, ReadJSON sets Builtin for the rows and nodes that
// passtime makes: (other), the sampler's three rows in the group "runtime", and another tool's (unlisted) and (merged events).
//
// A snapshot that is cut short, damaged or refused costs only itself: ReadJSON
// returns an error that gives the offset of the fault, together with the merge
// of the other snapshots, or nil if there are none.
func ReadJSON(r io.Reader) (*Snapshot, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("reading snapshot: %w", err)
	}
	var (
		all    []*Snapshot
		faults damage.Faults
		replay damage.Replay
	)
	for rest := data; ; {
		rest = bytes.TrimLeft(rest, " \t\r\n\ufeff")
		if len(rest) == 0 {
			break
		}
		start := int64(len(data) - len(rest))
		value, err := firstValue(rest)
		if err != nil {
			// What seemed to be part of this snapshot may be the next one.
			from := 1
			if !replay.Allow(start, int64(len(value))) {
				from = len(value)
			}
			faults.Add(damage.DamagedSnapshot(start, damage.Shift(err, start)))
			next := nextSnapshotRE.FindIndex(rest[from:])
			if next == nil {
				break
			}
			rest = rest[from+next[0]:]
			continue
		}
		if s, err := decodeSnapshot(value); err != nil {
			faults.Add(damage.Shift(err, start))
		} else {
			all = append(all, s)
		}
		rest = rest[len(value):]
	}
	switch {
	case len(all) > 1:
		return Merge(all...), faults.Err()
	case len(all) == 1:
		return all[0], faults.Err()
	case faults.Err() == nil:
		return nil, errors.New("no snapshot: the input is empty")
	}
	return nil, faults.Err()
}

// firstValue returns the JSON value that data starts with, or else the text up to
// the fault in it.
func firstValue(data []byte) ([]byte, error) {
	dec := json.NewDecoder(bytes.NewReader(data))
	err := dec.Decode(new(struct{}))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := max(0, syntax.Offset-1)
		return data[:at], &damage.OffsetError{Offset: at, Err: err}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return data, &damage.OffsetError{Offset: int64(len(data)), Err: err}
	}
	return data[:dec.InputOffset()], nil
}

func decodeSnapshot(data []byte) (*Snapshot, error) {
	// The version is read alone, because a newer one may change any other key.
	head, err := damage.DecodeJSON[struct {
		Version *int `json:"version"`
	}](data, nil)
	switch {
	case err != nil:
		return nil, err
	case head.Version == nil:
		return nil, errors.New(`not a passtime snapshot: it has no "version"`)
	case *head.Version < 1:
		return nil, fmt.Errorf("not a passtime snapshot: version %d does not exist", *head.Version)
	case *head.Version > snapshot.SnapshotVersion:
		return nil, fmt.Errorf("format version %d is newer than version %d, which this program reads: upgrade passtime",
			*head.Version, snapshot.SnapshotVersion)
	}
	s, err := damage.DecodeJSON(data, (*Snapshot).validate)
	if err != nil {
		return nil, err
	}
	if s.Rows == nil {
		return nil, errors.New(`not a passtime snapshot: it has no "rows"`)
	}
	if len(s.Rows) == 0 {
		s.Rows = nil
	}
	deepest := 0
	for i, n := range s.Tree {
		if n.Depth < 0 || n.Depth > deepest {
			return nil, damage.ErrorAtKey(data, fmt.Sprintf("tree[%d].depth", i),
				fmt.Errorf("node %q has depth %d, and so no parent", n.Name, n.Depth))
		}
		deepest = n.Depth + 1
	}
	s.markBuiltin()
	return s, nil
}

// validate rejects what no registry can produce and what would spoil a sum. Each
// test is of one value alone, which is how [damage.DecodeJSON] finds that value.
func (s *Snapshot) validate() error {
	if s.Elapsed < 0 {
		return errors.New("the elapsed time is negative")
	}
	if s.ProcessCPU < 0 || s.PeakHeap < 0 || s.InputLimit < 0 {
		return errors.New("the process's CPU time, its peak heap or the limit on inputs is negative")
	}
	for i, part := range s.Intervals {
		if part.Elapsed < 0 {
			return fmt.Errorf("interval %d has a negative duration", i)
		}
	}
	for i := range s.Rows {
		r := &s.Rows[i]
		if r.Max < 0 || r.sums().Negative() {
			return fmt.Errorf("row %d (%q) has a negative count or duration", i, r.Name)
		}
	}
	for i := range s.Tree {
		n := &s.Tree[i]
		if n.sums().Negative() {
			return fmt.Errorf("tree node %d (%q) has a negative count or duration", i, n.Name)
		}
	}
	for i, in := range s.Inputs {
		if in.Max < 0 || in.CPU < 0 || in.Size < 0 {
			return fmt.Errorf("input %d (%q) has a negative duration or size", i, in.Name)
		}
	}
	for i, f := range s.Functions {
		if min(f.CPU, f.Cumulative) < 0 || min(f.Allocated, f.Peak) < 0 {
			return fmt.Errorf("function %d (%q) has a negative duration or allocation", i, f.Name)
		}
	}
	for i := range s.Distributions {
		if fault := s.Distributions[i].fault(); fault != "" {
			return fmt.Errorf("distribution %d (%q) has %s", i, s.Distributions[i].Name, fault)
		}
	}
	for _, p := range s.Processes {
		for i, o := range p.Open {
			if o.Self < 0 {
				return fmt.Errorf("open span %d (%q) has a negative duration", i, o.Name)
			}
		}
		for i, e := range p.Events {
			if e.Duration < 0 {
				return fmt.Errorf("event %d (%q) has a negative duration", i, e.Name)
			}
		}
	}
	return nil
}

// fault is validate's for a distribution. It returns what is wrong, or "".
func (d *Distribution) fault() string {
	if min(d.P50, d.P90, d.P99) < 0 || d.Growth < 0 {
		return "a negative percentile or growth"
	}
	for _, b := range d.Buckets {
		if min(b[0], b[1]) < 0 {
			return "a bucket with a negative length or count"
		}
	}
	for _, c := range d.Sizes {
		if c.Bits < 0 || c.Bits > 64 {
			return "sizes of a number of bits that is not from 0 to 64"
		}
		if min(c.Count, c.LogSize, c.LogTime, c.Squares) < 0 {
			return "sizes with a negative count or sum"
		}
	}
	return ""
}
