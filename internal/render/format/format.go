// Package format lists the output formats, for -time-format, the command and debughttp alike.
//
// Every program that records links this package, so it has only the writers that are small and need
// no more than a snapshot. Package write supplies the others.
package format

import (
	"io"

	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// Content types.
const (
	HTMLType = "text/html; charset=utf-8"
	TextType = "text/plain; charset=utf-8"
	jsonType = "application/json"
)

// A Writer writes a snapshot in one format.
type Writer func(io.Writer, *report.Snapshot, view.Options) error

// A Format is one way of writing timings.
type Format struct {
	// Name is its value for the command's -format, and Page its name in debughttp.
	// Either may be empty.
	Name, Page string
	// AtFlush says that Name is also a value for -time-format.
	AtFlush     bool
	About       string
	ContentType string
	// File is the name to download it under, if a browser cannot show it.
	File string

	// Basic is nil if only package write can write the format.
	Basic Writer

	Needs snapshot.Needs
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

// All lists the formats. The first is the command's default.
var All = []Format{
	{
		Name: "table", Page: "table", AtFlush: true, About: "a table with the slowest input of each row",
		ContentType: TextType, Basic: viewed((*view.View).WriteTable),
	},
	{
		Name: "summary", Page: "summary", AtFlush: true, About: "the verdict, and the passes that matter",
		ContentType: TextType, Basic: viewed((*view.View).WriteSummary),
	},
	{
		Name: "tree", Page: "tree", AtFlush: true, About: "the call tree",
		ContentType: TextType, Basic: viewed((*view.View).WriteTree), Needs: snapshot.Needs{Tree: true},
	},
	{
		Name: "llvm", Page: "text", AtFlush: true, About: "LLVM's -time-passes layout",
		ContentType: TextType, Basic: viewed((*view.View).WriteText),
	},
	{
		Name: "json", Page: "json", AtFlush: true, About: "the snapshot, for passtime report and passtime diff",
		ContentType: jsonType, Basic: Plain(report.WriteJSON), Needs: snapshot.Needs{Tree: true, SnapshotEvents: true}, Data: true,
	},
	{Name: "bench", Data: true},
	{
		Name: "pprof", Page: "pprof", About: "a profile for go tool pprof",
		ContentType: "application/octet-stream", File: "passtime.pb.gz", Needs: snapshot.Needs{Tree: true}, Binary: true,
	},
	{
		Name: "trace", Page: "trace", About: "the timeline as Chrome trace JSON, if tracing is on",
		ContentType: jsonType, File: "passtime.time-trace.json", Basic: Plain(report.WriteTrace),
		Needs: snapshot.Needs{Tree: true, Events: true}, Shows: Timeline,
	},
	{
		Name: "html", Page: "html", About: "table, flame graph and timeline",
		ContentType: HTMLType, Needs: snapshot.Needs{Tree: true, Events: true, Details: true}, List: 1000,
	},
	{
		Page: "workers", About: "what each goroutine is in right now, and for how long",
		ContentType: TextType, Basic: Plain(writeWorkers), Shows: OpenSpans,
	},
	{
		Page: "stats", About: "the statistics",
		ContentType: TextType, Basic: Plain(report.WriteStats), IntervalNote: "A maximum is listed only if it rose in this interval.",
	},
}

// Plain adapts a writer that has no options.
func Plain(write func(io.Writer, *report.Snapshot) error) Writer {
	return func(w io.Writer, s *report.Snapshot, _ view.Options) error { return write(w, s) }
}

func viewed(write func(*view.View, io.Writer) error) Writer {
	return func(w io.Writer, s *report.Snapshot, opts view.Options) error {
		return write(view.Of(report.Describe(s), opts), w)
	}
}
