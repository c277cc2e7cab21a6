package debughttp

import (
	_ "embed"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/passtime/passtime/internal/htmlreport"
	"github.com/passtime/passtime/internal/pprofile"
	"github.com/passtime/passtime/report"
)

const (
	htmlType = "text/html; charset=utf-8"
	textType = "text/plain; charset=utf-8"
	jsonType = "application/json"

	offNote = "Timing is off. Turn it on with -time-passes, PASSTIME=-time-passes or Registry.Enable."
)

// A page is one way of writing a snapshot. The index uses the exported fields.
type page struct {
	Name, About string
	// Summed is true if the page shows sums, which any period has.
	Summed bool

	write        func(io.Writer, *report.Snapshot) error
	contentType  string
	file         string // the name to download it under, if a browser cannot show it
	intervalNote string
	period       period // unless the request gives one
}

var pages = []page{
	{Name: "html", About: "table, flame graph and timeline", Summed: true, write: htmlreport.Write, contentType: htmlType},
	{
		Name: "workers", About: "what each goroutine is in right now, and for how long", write: writeWorkers, contentType: textType,
		period: period{lifetime: true}, // the same open spans, without copying a timeline
	},
	{Name: "text", About: "LLVM's -time-passes layout", Summed: true, write: report.WriteText, contentType: textType},
	{
		Name: "table", About: "a table with the slowest input of each row", Summed: true, write: report.WriteTable, contentType: textType,
		intervalNote: "A row has a max and a slowest input only if its longest run so far ended in this interval.",
	},
	{Name: "tree", About: "the call tree", Summed: true, write: report.WriteTree, contentType: textType},
	{
		Name: "stats", About: "the statistics", Summed: true, write: report.WriteStats, contentType: textType,
		intervalNote: "A maximum is listed only if it rose in this interval.",
	},
	{Name: "json", About: "the snapshot, for passtime report and passtime diff", Summed: true, write: report.WriteJSON, contentType: jsonType},
	{Name: "pprof", About: "a profile for go tool pprof", Summed: true, write: pprofile.Write, contentType: "application/octet-stream", file: "passtime.pb.gz"},
	{Name: "trace", About: "the timeline as Chrome trace JSON, if tracing is on", write: report.WriteTrace, contentType: jsonType, file: "passtime.time-trace.json"},
}

func pageNames() string {
	names := make([]string, len(pages))
	for i := range pages {
		names[i] = pages[i].Name
	}
	return strings.Join(names, ", ")
}

//go:embed index.html
var indexSource string

var index = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("index").Parse(indexSource))
})

func writeIndex(w io.Writer, enabled bool) error {
	content := struct {
		Pages []page
		Note  string
	}{Pages: pages}
	if !enabled {
		content.Note = offNote
	}
	return index().Execute(w, content)
}
