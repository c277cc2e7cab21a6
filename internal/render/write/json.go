package write

import (
	"encoding/json"
	"io"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

func writeJSON(w io.Writer, s *analyze.Summary) error { return encode(w, s, nil) }

func writeDetailsJSON(w io.Writer, s *analyze.Summary) error { return encode(w, s, s.Inputs()) }

func writeFunctionsJSON(w io.Writer, s *analyze.Summary) error {
	s.TopFunctions(s.Shown)
	return encode(w, s, nil)
}

// encode writes a snapshot with more keys, which [report.ReadJSON] ignores: "concurrency"
// if there was a timeline, "schedule", "command" and "go" if there were those,
// "details" if any were kept, and "overall" if it is given.
func encode(w io.Writer, s *analyze.Summary, overall *analyze.Inputs) error {
	file := struct {
		Version int `json:"version"`
		report.Snapshot
		Concurrency timeline.Concurrency `json:"concurrency,omitzero"`
		Details     []timeline.Detail    `json:"details,omitempty"`
		Schedule    *schedule.Schedule   `json:"schedule,omitempty"`
		Command     *verdict.Command     `json:"command,omitempty"`
		Go          *verdict.GoRun       `json:"go,omitempty"`
		Overall     *analyze.Inputs      `json:"overall,omitempty"`
	}{snapshot.SnapshotVersion, *s.Snapshot, s.Concurrency, s.Details, s.Schedule, s.Command, s.Go, overall}
	if file.Rows == nil {
		file.Rows = []report.Row{}
	}
	enc := json.NewEncoder(clean.JSON(w))
	enc.SetEscapeHTML(false)
	return enc.Encode(&file)
}
