package tracefmt

import (
	"bytes"
	"io"
	"os"
	"strconv"
)

// HeadSize is how much of a file IsOwn needs.
const HeadSize = 128

// IsOwn reports whether a file that starts with head is one of passtime's traces, of version 2 or later.
func IsOwn(head []byte) bool {
	return bytes.HasPrefix(head, []byte(`{"traceEvents":[`)) && bytes.Contains(head, []byte(`"`+VersionEvent+`"`))
}

// Head returns the start of a regular file, or nil.
func Head(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close() //nolint:errcheck // nothing was written
	head, _ := io.ReadAll(io.LimitReader(f, HeadSize))
	return head
}

// PartName returns the name of a trace's nth file, from 2.
func PartName(path string, n int) string { return path + "." + strconv.Itoa(n) }

// Parts returns the files that a trace goes on in.
func Parts(path string) (parts []string) {
	for n := 2; IsOwn(Head(PartName(path, n))); n++ {
		parts = append(parts, PartName(path, n))
	}
	return parts
}
