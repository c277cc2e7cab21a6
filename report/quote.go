package report

import (
	"encoding/json"
	"strings"
)

// appendString appends s as a JSON string. Most names need no escape, and
// skipping the encoder for them matters in a trace of millions of events.
func appendString(dst []byte, s string) []byte {
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		quoted, _ := json.Marshal(s) // a string always encodes
		return append(dst, quoted...)
	}
	dst = append(dst, '"')
	dst = append(dst, s...)
	return append(dst, '"')
}
