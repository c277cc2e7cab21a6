package report

import (
	"slices"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
)

// pieceSize is the most bytes of a snapshot's JSON in one event.
const pieceSize = 16 << 10

// snapshot writes all of s but its timeline.
func (t *traceWriter) snapshot(s *Snapshot) error {
	rest := *s
	rest.Processes = slices.Clone(s.Processes)
	for i := range rest.Processes {
		p := &rest.Processes[i]
		p.Events = nil
		p.Lanes = nil
		p.Totals = nil
	}
	w := pieceWriter{t: t}
	if err := WriteJSON(&w, &rest); err != nil {
		return err
	}
	w.emit(string(w.held), `,"last":true}}`)
	return nil
}

// A pieceWriter turns a text into events. An error stays in the trace's buffer.
type pieceWriter struct {
	t    *traceWriter
	held []byte
}

func (w *pieceWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		// The byte after a piece tells whether it would split a character.
		n := min(len(rest), pieceSize+1-len(w.held))
		w.held = append(w.held, rest[:n]...)
		rest = rest[n:]
		if len(w.held) > pieceSize {
			piece := clean.Cut(string(w.held), pieceSize)
			w.emit(piece, "}}")
			w.held = slices.Delete(w.held, 0, len(piece))
		}
	}
	return len(p), nil
}

func (w *pieceWriter) emit(piece, end string) {
	b := append(w.t.metadata(tracefmt.SnapshotEvent, 1), `"json":`...)
	w.t.w.Write(append(appendString(b, piece), end...))
}
