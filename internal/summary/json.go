package summary

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/passtime/passtime/internal/timeline"
	"github.com/passtime/passtime/report"
)

// WriteJSON writes a snapshot with two more keys, which [report.ReadJSON]
// ignores: "concurrency" if there was a timeline, and "details" if any were kept.
func (s *Summary) WriteJSON(w io.Writer) error {
	var extra struct {
		Concurrency *timeline.Concurrency `json:"concurrency,omitempty"`
		Details     []timeline.Detail     `json:"details,omitempty"`
	}
	if extra.Details = s.Details; len(s.Concurrency.Levels) > 0 {
		extra.Concurrency = &s.Concurrency
	}
	if extra.Concurrency == nil && len(extra.Details) == 0 {
		return report.WriteJSON(w, s.Snapshot)
	}
	var b bytes.Buffer
	if err := report.WriteJSON(&b, s.Snapshot); err != nil {
		return err
	}
	// Join the two objects, with one comma in place of their facing braces.
	joint := bytes.LastIndexByte(b.Bytes(), '}')
	b.Truncate(joint)
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(&extra); err != nil {
		return err
	}
	b.Bytes()[joint] = ','
	_, err := b.WriteTo(w)
	return err
}
