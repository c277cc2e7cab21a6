//go:build gc && !windows

package clock

import _ "unsafe" // for linkname

// monotonic returns nanoseconds. Package time will not do, because inside
// testing/synctest its clock is fake, and a span may be read from outside. The runtime
// keeps this symbol available on purpose.
//
//go:linkname monotonic runtime.nanotime
func monotonic() int64
