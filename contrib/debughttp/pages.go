package debughttp

import (
	"slices"

	"github.com/passtime/passtime/internal/render/format"
	"github.com/passtime/passtime/internal/render/write"
)

const (
	offNote      = "Timing is off. Turn it on with -time-passes, PASSTIME=-time-passes or Registry.Enable."
	untracedNote = "Tracing is off. Turn it on with -time-trace, PASSTIME=-time-trace or Options.Trace."
	how          = "run with -time-profile, or call profile.Start"
)

// A page is a format that is served.
type page struct{ *write.Format }

// Summed reports whether the page shows sums, which any period has.
func (p page) Summed() bool { return p.Shows == format.Sums }

// writer returns what writes the page for a value of the parameter by, or nil.
func (p page) writer(by string) write.Writer {
	return map[string]write.Writer{byPass: p.Write, byDetail: p.ByDetail, byFunction: p.ByFunction}[by]
}

// pages has those for people first.
var pages = func() (pages []page) {
	for i := range write.Formats {
		if f := &write.Formats[i]; f.Page != "" {
			pages = append(pages, page{f})
		}
	}
	rank := func(p page) int {
		return slices.Index([]string{"stats", "tree", "table", "text", "workers", "summary", "html"}, p.Page)
	}
	slices.SortStableFunc(pages, func(a, b page) int { return rank(b) - rank(a) })
	return pages
}()

// pageNames lists the pages that take a value of the parameter by.
func pageNames(by string) (names []string) {
	for _, p := range pages {
		if p.writer(by) != nil {
			names = append(names, p.Page)
		}
	}
	return names
}
