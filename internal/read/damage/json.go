package damage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/passtime/passtime/internal/render/clean"
)

// DecodeJSON decodes data, and gives the result to check unless that is nil. Its
// error is an [OffsetError] that names the key of a bad value, and no Go type. For
// that, check must refuse a bad value even when it stands alone at its key.
func DecodeJSON[T any](data []byte, check func(*T) error) (*T, error) {
	decodes := func(doc []byte) bool { return json.Unmarshal(doc, new(T)) == nil }
	v := new(T)
	if err := json.Unmarshal(data, v); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, &OffsetError{max(0, syntax.Offset-1), err}
		}
		p := descend(data, func(p place, value []byte) bool { return !decodes(p.holding(value)) })
		for _, kind := range jsonKinds {
			if decodes(p.holding([]byte(kind.example))) {
				return nil, p.fault(fmt.Errorf("found %s, expected %s", p.describe(), kind.name))
			}
		}
		return nil, p.fault(errors.New("cannot read " + p.describe()))
	}
	if check == nil {
		return v, nil
	}
	if err := check(v); err != nil {
		return nil, descend(data, func(p place, value []byte) bool {
			alone := new(T)
			return json.Unmarshal(p.holding(value), alone) == nil && check(alone) != nil
		}).fault(err)
	}
	return v, nil
}

// ErrorAtKey places err at a key of data, such as "tree[3].depth".
func ErrorAtKey(data []byte, key string, err error) error {
	return descend(data, func(p place, value []byte) bool {
		rest, ok := strings.CutPrefix(key, p.key)
		return ok && (rest == "" || len(value) > len("{}") && (p.key == "" || rest[0] == '.' || rest[0] == '['))
	}).fault(err)
}

// jsonKinds has each kind before any narrower one.
var jsonKinds = [...]struct{ example, name string }{
	{`""`, "a string"},
	{`"2026-01-02T03:04:05Z"`, `a time such as "2026-01-02T03:04:05Z"`},
	{`0.5`, "a number"},
	{`0`, "a whole number that fits in 64 bits"},
	{`true`, "true or false"},
	{`[]`, "an array"},
	{`{}`, "an object"},
}

// A place is a value in a JSON document.
type place struct {
	key    string
	offset int
	value  []byte
	// before and after are the least text that puts a value at this key.
	before, after string
}

func (p place) holding(value []byte) []byte { return []byte(p.before + string(value) + p.after) }

func (p place) describe() string {
	const most = 40
	switch {
	case bytes.HasPrefix(p.value, []byte("{")):
		return "an object"
	case bytes.HasPrefix(p.value, []byte("[")):
		return "an array"
	case len(p.value) > most:
		return clean.Printable(clean.Cut(string(p.value), most)) + "..."
	}
	return clean.Printable(string(p.value))
}

func (p place) fault(err error) error {
	if p.key != "" {
		err = fmt.Errorf("key %q: %w", p.key, err)
	}
	return &OffsetError{int64(p.offset), err}
}

// descend returns the innermost place that is bad for what it holds, rather than
// for being an array or object at all.
func descend(data []byte, bad func(p place, value []byte) bool) place {
	p := place{value: bytes.TrimLeft(data, " \t\r\n")}
	p.offset = len(data) - len(p.value)
	for deeper := true; deeper; {
		deeper = false
		if len(p.value) == 0 || p.value[0] != '{' && p.value[0] != '[' ||
			bad(p, []byte{p.value[0], p.value[len(bytes.TrimSpace(p.value))-1]}) {
			break
		}
		for child := range p.children() {
			deeper = bad(child, child.value)
			if deeper {
				p = child
				break
			}
		}
	}
	return p
}

// children yields the members of an object or the elements of an array.
func (p place) children() iter.Seq[place] {
	return func(yield func(place) bool) {
		dec := json.NewDecoder(bytes.NewReader(p.value))
		opener, _ := dec.Token() // a fault shows again at the first value
		for i := 0; dec.More(); i++ {
			child := place{key: p.key + "[" + strconv.Itoa(i) + "]", before: p.before + "[", after: "]" + p.after}
			if opener == json.Delim('{') {
				token, _ := dec.Token()
				name, _ := token.(string)
				quoted, _ := json.Marshal(name) // a string always encodes
				child = place{
					key: strings.TrimPrefix(p.key+"."+name, "."), before: p.before + "{" + string(quoted) + ":", after: "}" + p.after,
				}
			}
			var value json.RawMessage
			if dec.Decode(&value) != nil {
				return
			}
			child.value = value
			child.offset = p.offset + int(dec.InputOffset()) - len(value)
			if !yield(child) {
				return
			}
		}
	}
}
