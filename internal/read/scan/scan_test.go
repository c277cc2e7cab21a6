package scan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-faster/jx"
)

// numbers reads an array of objects such as {"n":1,"pad":"..."}.
func numbers(s *Stream, input string) (got []int, err error) {
	s.Reset(iotest.HalfReader(strings.NewReader(input)))
	err = s.Elements(func(d *jx.Decoder, _ bool) error {
		n := 0
		err := d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
			if string(key) != "n" {
				return d.Skip()
			}
			n, err = d.Int()
			return err
		})
		if err == nil {
			got = append(got, n)
		}
		return err
	})
	return got, err
}

func array(count, pad int, separator string) (text string, want []int) {
	var elements []string
	for n := range count {
		elements = append(elements, fmt.Sprintf(`{"n":%d,"pad":"%s"}`, n, strings.Repeat("x", pad+n%7)))
		want = append(want, n)
	}
	return "[" + strings.Join(elements, separator) + "]", want
}

func TestElementsAreParsedOnceAcrossWindows(t *testing.T) {
	s := new(Stream)
	for _, c := range []struct{ count, pad int }{
		{0, 0}, {1, 0}, {65, 0}, {66, 0}, {67, 0}, {131, 0}, {30000, 3}, {300, 5000}, {3, 3 * windowSize},
	} {
		for _, separator := range []string{",", "\r\n , "} {
			text, want := array(c.count, c.pad, separator)
			got, err := numbers(s, text+"rest")
			if err != nil || !slices.Equal(got, want) || string(s.Peek(9)) != "rest" {
				t.Errorf("%+v, separator %q: got %d elements, error %v", c, separator, len(got), err)
			}
		}
	}
}

func TestElementsCutAnywhere(t *testing.T) {
	s := new(Stream)
	text, want := array(140, 0, ",")
	for n := range len(text) {
		for _, padding := range []string{"", "\x00\x00\x00"} {
			got, err := numbers(s, text[:n]+padding)
			if !errors.Is(err, ErrCut) || !slices.Equal(got, want[:strings.Count(text[:n], "}")]) {
				t.Fatalf("cut at %d, padded with %q: got %d elements, error %v", n, padding, len(got), err)
			}
		}
	}
}

func TestErrorsHaveOffsets(t *testing.T) {
	s := new(Stream)
	long, _ := array(30000, 3, ",")
	long = strings.TrimSuffix(long, "]") + ","
	for _, c := range []struct{ before, after, want string }{
		{`[{"n":`, `?}]`, "invalid character '?'"},
		{`[{"n":1} `, `{"n":2}]`, "expected ',' or ']'"},
		{long + `{"n":1`, `x}]`, "invalid character 'x'"},
		{long, `{"n":"one"}]`, "unexpected"},
		{`[`, `"` + strings.Repeat("x", MaxValue) + `"]`, "limit of 16 MiB"},
		{`[` + strings.Repeat("[", MaxNesting), "[", "limit of 10000 levels"},
	} {
		_, err := numbers(s, c.before+c.after)
		fault, ok := errors.AsType[*Error](err)
		if !ok || fault.Offset != int64(len(c.before)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %.200v, want %q at offset %d", err, c.want, len(c.before))
		}
	}
}

func TestNumberAtEndOfWindow(t *testing.T) {
	var s Stream
	s.Reset(strings.NewReader(strings.Repeat(" ", windowSize-2) + "12345,"))
	if got, err := s.Value(MaxValue); string(got) != "12345" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLine(t *testing.T) {
	var s Stream
	s.Reset(strings.NewReader("a\r\nb\rc\n" + strings.Repeat("x", 3*windowSize) + "\nd"))
	var got []string
	for len(s.Peek(1)) > 0 {
		line, more := s.Line()
		whole := string(line)
		for more {
			line, more = s.Line()
			whole += string(line)
		}
		got = append(got, whole)
	}
	if want := []string{"a", "b", "c", strings.Repeat("x", 3*windowSize), "d"}; !slices.Equal(got, want) {
		t.Errorf("got %.20q, want %q", got, want)
	}
}
