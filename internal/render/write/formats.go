// Package write holds the table of output formats, and the writers that need more
// than package report offers. The command, its help and debughttp all go by it.
package write

import (
	"io"
	"slices"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/htmlreport"
	"github.com/passtime/passtime/internal/render/pprofile"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/report"
)

// Content types.
const (
	HTMLType = "text/html; charset=utf-8"
	TextType = "text/plain; charset=utf-8"
	jsonType = "application/json"
)

// A Writer writes a summary, or one part of its report.
type Writer func(io.Writer, *analyze.Summary) error

// A Format is one way of writing timings.
type Format struct {
	// Name is its value for the command's -format, and Page its name in debughttp.
	// Either may be empty.
	Name, Page  string
	About       string
	ContentType string
	// File is the name to download it under, if a browser cannot show it.
	File string

	Write Writer
	// Then follows Write in the command. In debughttp it has pages of its own.
	Then []Writer
	// ByDetail and ByFunction are what those values of -by write, or nil if they do not apply.
	ByDetail, ByFunction Writer

	Needs analyze.Needs
	// List is how many inputs of each timer it has room for, if not [snapshot.DefaultCosts].
	List int
	// Shows says whether a period can be chosen, and whether -top applies.
	Shows Subject
	// Data says that a program will read it, so -top must not invent a row for the rest.
	Data   bool
	Binary bool
	// IntervalNote says what a reader could misread in a page of an interval.
	IntervalNote string
}

// A Subject is what a format is about.
type Subject int

// The subjects.
const (
	Sums Subject = iota
	Timeline
	OpenSpans
)

// Formats lists the formats. The first is the command's default.
var Formats = []Format{
	{
		Name: "table", Page: "table", About: "a table with the slowest input of each row", ContentType: TextType,
		Write: writeTable, Then: []Writer{plain(report.WriteStats), writeScheduleHint}, ByDetail: writeDetails, ByFunction: writeFunctions,
	},
	{
		Name: "summary", Page: "summary", About: "the verdict, and the passes that matter", ContentType: TextType,
		Write: viewed(view.View.WriteSummary),
	},
	{
		Name: "tree", Page: "tree", About: "the call tree", ContentType: TextType,
		Write: viewed(view.View.WriteTree), Then: []Writer{writeScheduleHint}, Needs: analyze.Needs{Tree: true},
	},
	{
		Name: "llvm", Page: "text", About: "LLVM's -time-passes layout", ContentType: TextType,
		Write: viewed(view.View.WriteText), Then: []Writer{plain(report.WriteStats)},
	},
	{
		Name: "json", Page: "json", About: "the snapshot, for passtime report and passtime diff", ContentType: jsonType,
		Write: writeJSON, ByDetail: writeDetailsJSON, ByFunction: writeFunctionsJSON,
		Needs: analyze.Needs{Tree: true, SnapshotEvents: true}, Data: true,
	},
	{Name: "bench", Write: writeBench, Data: true},
	{
		Name: "pprof", Page: "pprof", About: "a profile for go tool pprof", ContentType: "application/octet-stream", File: "passtime.pb.gz",
		Write: pprofile.Write, Needs: analyze.Needs{Tree: true}, Binary: true,
	},
	{
		Name: "trace", Page: "trace", About: "the timeline as Chrome trace JSON, if tracing is on", ContentType: jsonType, File: "passtime.time-trace.json",
		Write: plain(report.WriteTrace), Needs: analyze.Needs{Tree: true, Events: true}, Shows: Timeline,
	},
	{
		Name: "html", Page: "html", About: "table, flame graph and timeline", ContentType: HTMLType,
		Write: htmlreport.Write, Needs: analyze.Needs{Tree: true, Events: true, Details: true}, List: 1000,
	},
	{Page: "workers", About: "what each goroutine is in right now, and for how long", ContentType: TextType, Write: plain(writeWorkers), Shows: OpenSpans},
	{
		Page: "stats", About: "the statistics", ContentType: TextType, Write: plain(report.WriteStats),
		IntervalNote: "A maximum is listed only if it rose in this interval.",
	},
}

// plain adapts a writer that needs only the snapshot.
func plain(write func(io.Writer, *report.Snapshot) error) Writer {
	return func(w io.Writer, s *analyze.Summary) error { return write(w, s.Snapshot) }
}

func viewed(write func(view.View, io.Writer) error) Writer {
	return func(w io.Writer, s *analyze.Summary) error { return write(s.View(), w) }
}

// Names returns the names of the command's formats for which want is true.
func Names(want func(*Format) bool) (names []string) {
	for _, f := range Formats {
		if f.Name != "" && want(&f) {
			names = append(names, f.Name)
		}
	}
	return names
}

// Named returns the format of one of the [Names].
func Named(name string) *Format {
	return &Formats[slices.IndexFunc(Formats, func(f Format) bool { return f.Name == name })]
}
