//go:build gc && !purego && !windows && (amd64 || arm64)

package clock

import _ "unsafe" // for linkname

// reference is the monotonic clock that the counter is calibrated against. Package
// time will not do, because inside testing/synctest its clock stands still. The
// runtime keeps this symbol available on purpose.
//
//go:linkname reference runtime.nanotime
func reference() int64
