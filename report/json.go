package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
)

// WriteJSON writes the whole snapshot as one line of JSON. Durations are whole
// nanoseconds, under keys that end in "_ns".
func WriteJSON(w io.Writer, s *Snapshot) error {
	file := struct {
		Version int `json:"version"`
		Snapshot
	}{snapshot.SnapshotVersion, *s.orEmpty()}
	rows := file.Rows
	file.Rows = []Row{}
	var buf bytes.Buffer
	enc := json.NewEncoder(clean.JSON(&buf))
	enc.SetEscapeHTML(false)
	if err := enc.Encode(&file); err != nil {
		return err
	}
	// The encoder holds all of its output, several times over while that grows. So the
	// rows, which may be millions, go one by one. Within a string a quote is escaped, so
	// the key cannot be mistaken.
	const key = `,"rows":[`
	head, tail, _ := strings.Cut(buf.String(), key)
	b := bufio.NewWriter(w)
	b.WriteString(head + key)
	for i := range rows {
		buf.Reset()
		if i > 0 {
			b.WriteByte(',')
		}
		if err := enc.Encode(&rows[i]); err != nil {
			return err
		}
		b.Write(buf.Bytes()[:buf.Len()-1])
	}
	b.WriteString(tail)
	return b.Flush()
}
