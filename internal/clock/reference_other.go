//go:build !gc || purego || windows || !(amd64 || arm64)

package clock

// reference is the clock that the counter, if there is one, is calibrated against.
func reference() int64 { return monotonic() }
