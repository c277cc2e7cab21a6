// Package units formats times, sizes and shares for people.
package units

import (
	"strconv"
	"time"
)

// Duration formats d to three significant digits in the unit that fits it.
func Duration(d time.Duration) string { return scaled(float64(d), "ns", "µs", "ms", "s") }

// Bytes is Duration for a number of bytes, in powers of 1,000.
func Bytes(n int64) string { return scaled(float64(n), "B", "kB", "MB", "GB", "TB") }

func scaled(v float64, units ...string) string {
	if v == 0 {
		return "0"
	}
	sign := ""
	if v < 0 {
		sign = "-"
		v = -v
	}
	unit := 0
	for ; unit < len(units)-1 && v >= 999.5; unit++ {
		v /= 1000
	}
	decimals := 2
	switch {
	case unit == 0 || v >= 99.95:
		decimals = 0
	case v >= 9.995:
		decimals = 1
	}
	return sign + strconv.FormatFloat(v, 'f', decimals, 64) + units[unit]
}

// Share formats part as a percentage of whole, or "-" if whole is zero.
func Share[N ~int64](part, whole N) string {
	if whole == 0 {
		return "-"
	}
	return strconv.FormatFloat(100*float64(part)/float64(whole), 'f', 1, 64) + "%"
}
