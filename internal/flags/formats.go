package flags

import (
	"io"

	"github.com/passtime/passtime/report"
)

// A Writer writes a snapshot in one layout.
type Writer func(io.Writer, *report.Snapshot) error

var formats = map[string]Writer{
	"llvm":  report.WriteText,
	"table": report.WriteTable,
	"tree":  report.WriteTree,
	"json":  report.WriteJSON,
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
		list = append(list, report.WriteStatsJSON)
	case v.Stats && (!timing || v.Format != "json"): // a JSON snapshot holds them already
		list = append(list, report.WriteStats)
	}
	return list
}
