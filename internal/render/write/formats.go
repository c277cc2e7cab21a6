// Package write writes a summary in each of the formats that package format lists. It has the writers
// that only the command and debughttp link.
package write

import (
	"io"
	"slices"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/format"
	"github.com/passtime/passtime/internal/render/htmlreport"
	"github.com/passtime/passtime/internal/render/pprofile"
	"github.com/passtime/passtime/report"
)

// A Writer writes a summary, or one part of its report.
type Writer func(io.Writer, *analyze.Summary) error

// A Format is a format with its writers.
type Format struct {
	*format.Format
	Write Writer
	// Then follows Write in the command. In debughttp it has pages of its own.
	Then []Writer
	// ByDetail and ByFunction are what those values of -by write, or nil if they do not apply.
	ByDetail, ByFunction Writer
}

// Formats has those of [format.All], in its order.
var Formats = func() (all []Format) {
	for i := range format.All {
		all = append(all, withWriters(&format.All[i]))
	}
	return all
}()

// withWriters adds what a format has beyond its basic writer.
func withWriters(basic *format.Format) Format {
	f := Format{Format: basic}
	f.Write = func(w io.Writer, s *analyze.Summary) error { return basic.Basic(w, s.Snapshot, s.Options) }
	switch f.Name {
	case "table":
		f.Write = writeTable
		f.Then = []Writer{writeStats, writeScheduleHint}
		f.ByDetail = writeDetails
		f.ByFunction = writeFunctions
	case "tree":
		f.Then = []Writer{writeScheduleHint}
	case "llvm":
		f.Then = []Writer{writeStats}
	case "json":
		f.Write = writeJSON
		f.ByDetail = writeDetailsJSON
		f.ByFunction = writeFunctionsJSON
	case "bench":
		f.Write = writeBench
	case "pprof":
		f.Write = pprofile.Write
	case "html":
		f.Write = htmlreport.Write
	}
	return f
}

func writeStats(w io.Writer, s *analyze.Summary) error { return report.WriteStats(w, s.Snapshot) }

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
