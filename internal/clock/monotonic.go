//go:build !windows

package clock

import "time"

var epoch = time.Now()

// monotonic returns nanoseconds. Since reads one clock where Now reads two.
func monotonic() int64 { return int64(time.Since(epoch)) }
