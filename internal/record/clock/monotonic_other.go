//go:build !gc && !windows

package clock

import "time"

var epoch = time.Now()

// monotonic returns nanoseconds. Under testing/synctest they are fake.
func monotonic() int64 { return int64(time.Since(epoch)) }
