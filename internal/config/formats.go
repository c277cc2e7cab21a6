package config

import (
	"io"

	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/report"
)

// A Writer writes a snapshot in one layout.
type Writer func(io.Writer, *report.Snapshot, view.Options) error

var formats = map[string]Writer{
	"llvm":    viewed(view.View.WriteText),
	"summary": viewed(view.View.WriteSummary),
	"table":   viewed(view.View.WriteTable),
	"tree":    viewed(view.View.WriteTree),
	"json":    plain(report.WriteJSON),
}

func viewed(write func(view.View, io.Writer) error) Writer {
	return func(w io.Writer, s *report.Snapshot, opts view.Options) error { return write(view.Of(s, opts), w) }
}

func plain(write func(io.Writer, *report.Snapshot) error) Writer {
	return func(w io.Writer, s *report.Snapshot, _ view.Options) error { return write(w, s) }
}

// Writers returns the writers of the reports that v asks for.
func (v *Values) Writers() []Writer {
	var list []Writer
	timing := v.Reporting()
	if timing {
		list = append(list, formats[v.format()])
	}
	switch {
	case v.StatsJSON:
		list = append(list, plain(report.WriteStatsJSON))
	case v.Stats && (!timing || v.Format != "json"): // a JSON snapshot holds them already
		list = append(list, plain(report.WriteStats))
	}
	return list
}
