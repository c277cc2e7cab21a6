package debughttp

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"
)

// maxSeconds bounds how long one request can hold a goroutine and a snapshot.
const maxSeconds = 300

// A period is the time that a page covers. The zero value is the time since the
// last drain.
type period struct {
	lifetime bool
	interval time.Duration // from now
}

func parsePeriod(query url.Values) (out period, err error) {
	if query.Has("lifetime") {
		out.lifetime, err = strconv.ParseBool(query.Get("lifetime"))
		if err != nil {
			return period{}, fmt.Errorf("lifetime=%q is neither 1 nor 0", query.Get("lifetime"))
		}
	}
	if query.Has("seconds") {
		seconds, err := strconv.ParseFloat(query.Get("seconds"), 64)
		if inRange := seconds > 0 && seconds <= maxSeconds; err != nil || !inRange { // NaN is in no range
			return period{}, fmt.Errorf("seconds=%q is not a number above 0 and at most %d", query.Get("seconds"), maxSeconds)
		}
		out.interval = max(1, time.Duration(seconds*float64(time.Second)))
	}
	if out.lifetime && out.interval > 0 {
		return period{}, errors.New("give seconds or lifetime, not both")
	}
	return out, nil
}
