package chrometrace

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-faster/jx"
)

// An event holds the fields that matter, as views of the input. Numbers stay
// text until the phase says that they are needed.
type event struct {
	phase, name, category []byte
	pid, tid, id          []byte
	ts, dur               []byte
	// An async id is unique within its category and scope and, if local, its process.
	scope []byte
	local bool

	detail     []byte
	detailRank int
	figure     []byte // a summary's count, a thread's lane or a trace's version
	average    bool   // it has the "avg ms" of a summary
	unfinished bool
	last       bool // piece of a snapshot
	// passtime numbers a span that another names as its parent.
	span, parent []byte

	// guess lets parse fail if a member has an unusual type, which saves a look ahead.
	// Once that has happened, the trace is unusual, and it guesses no more.
	guess, unusual bool
}

func (e *event) parse(d *jx.Decoder, guess bool) error {
	guess = guess && !e.unusual
	*e = event{guess: guess, unusual: e.unusual}
	// A method value here would cost a second call for every member.
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		switch string(key) {
		case "ph":
			e.phase, err = e.text(d)
		case "name":
			e.name, err = e.text(d)
		case "cat":
			e.category, err = scalar(d)
		case "pid":
			e.pid, err = number(d)
		case "tid":
			e.tid, err = number(d)
		case "id":
			e.id, err = scalar(d)
		case "id2":
			if d.Next() != jx.Object {
				e.id, err = scalar(d)
				return err
			}
			return d.ObjBytes(e.qualifiedID)
		case "scope":
			e.scope, err = scalar(d)
		case "ts":
			e.ts, err = number(d)
		case "dur":
			e.dur, err = number(d)
		case "args":
			if !guess && d.Next() != jx.Object {
				return d.Skip()
			}
			return d.ObjBytes(e.argument)
		default:
			return d.Skip()
		}
		return err
	})
	if err != nil { // any member may hold any value, and bad syntax is reported elsewhere
		e.unusual = e.unusual || !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF)
		return errNoObject
	}
	return nil
}

var errNoObject = errors.New("an event is not a JSON object")

func (e *event) qualifiedID(d *jx.Decoder, key []byte) (err error) {
	e.local = string(key) == "local"
	e.id, err = scalar(d)
	return err
}

// argument takes as the detail the value of the best known key or, failing that,
// the first string.
func (e *event) argument(d *jx.Decoder, key []byte) (err error) {
	const anyString = 1
	rank := anyString
	switch string(key) {
	case "detail": // LLVM and passtime
		rank = 5
	case "path", "fileName", // TypeScript
		"functionArgs", // CMake
		"arg0":         // crox, whose arguments come in any order
		rank = 4
	case "file", "containingFileName", "configFilePath":
		rank = 3
	case "name": // metadata
		rank = 2
	case "count", "lane", "version":
		e.figure, err = scalar(d)
		return err
	case "span":
		e.span, err = scalar(d)
		return err
	case "parent":
		e.parent, err = scalar(d)
		return err
	case "loc": // where D declares what the name has
		return d.Skip()
	case "avg ms":
		e.average = true
		return d.Skip()
	case "unfinished":
		e.unfinished, err = isTrue(d)
		return err
	case "last":
		e.last, err = isTrue(d)
		return err
	}
	if rank <= e.detailRank || rank == anyString && d.Next() != jx.String {
		return d.Skip()
	}
	detail, err := e.text(d)
	if len(detail) > 0 {
		e.detail = detail
		e.detailRank = rank
	}
	return err
}

func isTrue(d *jx.Decoder) (bool, error) {
	value, err := scalar(d)
	return string(value) == "true", err
}

// scalar returns a string's content, nil for null, or any other value's text.
// Producers disagree on which fields are strings and which are numbers.
func scalar(d *jx.Decoder) ([]byte, error) {
	switch d.Next() {
	case jx.String:
		return d.StrBytes()
	case jx.Null:
		return nil, d.Null()
	}
	return d.Raw()
}

// text is scalar for a field that is nearly always a string.
func (e *event) text(d *jx.Decoder) ([]byte, error) {
	if e.guess {
		return d.StrBytes()
	}
	return scalar(d)
}

// number is scalar for a field that is seldom a string, without the look ahead.
func number(d *jx.Decoder) ([]byte, error) {
	text, err := d.Raw()
	switch {
	case err != nil || text[0] == 'n':
		return nil, err
	case text[0] == '"':
		return text[1 : len(text)-1], nil
	}
	return text, nil
}

func parseTime(key string, text []byte) (time.Duration, error) {
	d, ok := micros(text)
	switch {
	case ok:
		return d, nil
	case text == nil:
		return 0, fmt.Errorf("an event has no %q", key)
	}
	return 0, fmt.Errorf("%q is %.40q, which is not a number of microseconds within 146 years", key, text)
}
