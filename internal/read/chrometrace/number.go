package chrometrace

import (
	"bytes"
	"strconv"
	"time"
)

// maxTime is about 146 years, so that two times can be added or subtracted.
const maxTime = 1<<62 - 1

// micros converts a decimal number of microseconds, rounding to the nanosecond.
// It does not go through a float64, which at the size of an epoch time cannot
// tell apart instants less than 250 ns from each other.
func micros(text []byte) (d time.Duration, ok bool) {
	const shortDigits = 15
	if len(text) == 0 || len(text) > shortDigits {
		return decimalMicros(text)
	}
	for _, c := range text {
		if c-'0' > 9 {
			return decimalMicros(text)
		}
		d = d*10 + time.Duration(c-'0')
	}
	return d * time.Microsecond, true
}

func decimalMicros(text []byte) (d time.Duration, ok bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	exponent := int64(0)
	if i := bytes.IndexAny(text, "eE"); i >= 0 {
		var err error
		exponent, err = strconv.ParseInt(string(text[i+1:]), 10, 16)
		if err != nil {
			return 0, false
		}
		text = text[:i]
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	if len(whole)+len(fraction) == 0 {
		return 0, false
	}
	left := len(whole) + int(exponent) + 3 // digits down to the nanosecond
	for _, digits := range [...][]byte{whole, fraction} {
		for _, c := range digits {
			switch {
			case c-'0' > 9, left > 0 && d > maxTime/10:
				return 0, false
			case left > 0:
				d = d*10 + time.Duration(c-'0')
			case left == 0 && c >= '5':
				d++
			}
			left--
		}
	}
	for ; left > 0 && d != 0; left-- {
		if d > maxTime/10 {
			return 0, false
		}
		d *= 10
	}
	if d > maxTime {
		return 0, false
	}
	if negative {
		d = -d
	}
	return d, true
}

// identifier gives 7, 7.0 and 7e0 one spelling, as a process or thread id.
func identifier(text []byte) string {
	if bytes.ContainsAny(text, ".eE") {
		if d, ok := micros(text); ok && d%time.Microsecond == 0 {
			return strconv.FormatInt(d.Microseconds(), 10)
		}
	}
	return string(text)
}
