package debughttp

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/passtime/passtime/internal/record"
)

// longestTurn is how long a client may take over a page that others wait for, if the
// server has no WriteTimeout.
const longestTurn = 2 * time.Minute

// turns lets one request at a time hold a copy of the timeline, and another one of the
// runs. So requests cost the host the same memory however many come at once, and a table
// does not wait for a download.
type turns map[record.Extent]chan struct{}

func newTurns() turns {
	return turns{record.Runs: make(chan struct{}, 1), record.Timeline: make(chan struct{}, 1)}
}

// take waits for the turn to read an extent, if that has turns.
func (t turns) take(w http.ResponseWriter, r *http.Request, e record.Extent) (leave func(), err error) {
	turn := t[e]
	if turn == nil {
		return func() {}, nil
	}
	select {
	case turn <- struct{}{}:
		setDeadline(w, cmp.Or(writeTimeout(r), longestTurn))
		return func() { <-turn }, nil
	case <-r.Context().Done():
		return nil, fmt.Errorf("waiting for another request's page: %w", context.Cause(r.Context()))
	}
}

// extendDeadline keeps a wait from using up the server's WriteTimeout.
func extendDeadline(w http.ResponseWriter, r *http.Request, wait time.Duration) {
	if timeout := writeTimeout(r); timeout > 0 {
		setDeadline(w, wait+timeout)
	}
}

func writeTimeout(r *http.Request) time.Duration {
	if server, ok := r.Context().Value(http.ServerContextKey).(*http.Server); ok {
		return max(0, server.WriteTimeout)
	}
	return 0
}

func setDeadline(w http.ResponseWriter, d time.Duration) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(d)) // middleware may hide it
}
