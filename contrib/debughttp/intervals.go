package debughttp

import (
	"sync"
	"time"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// intervals lets requests that come at about the same time watch the registry together, so that
// many cost the host what one does.
type intervals struct {
	mu     sync.Mutex
	latest *interval
}

type interval struct {
	*record.Watch
	began time.Time
	users int
}

// join returns an interval that began now, or at most a twentieth of length ago.
func (all *intervals) join(r *record.Registry, length time.Duration) (w *record.Watch, leave func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.latest == nil || time.Since(all.latest.began) > length/20 {
		all.latest = &interval{Watch: r.Watch(), began: time.Now()}
	}
	own := all.latest
	own.users++
	return own.Watch, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		own.users--
		if own.users > 0 {
			return
		}
		own.Close()
		if all.latest == own {
			all.latest = nil
		}
	}
}

func longestRuns(s *report.Snapshot) map[snapshot.Key]time.Duration {
	longest := map[snapshot.Key]time.Duration{}
	for _, r := range s.Rows {
		longest[snapshot.Key{Group: r.Group, Name: r.Name, Instance: r.Instance}] = r.Max
	}
	return longest
}
