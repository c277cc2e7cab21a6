package debughttp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/render/format"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// Handler returns a handler that serves the pages of r, or of
// [registry.Default] if r is nil. It goes by the last element of the request's
// path, so it needs no [http.StripPrefix].
func Handler(r *registry.Registry) http.Handler {
	if r == nil {
		r = registry.Default()
	}
	return handler{r, newTurns(), new(intervals)}
}

type handler struct {
	registry  *registry.Registry
	turns     turns
	intervals *intervals
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		fail(w, http.StatusMethodNotAllowed, errors.New("the pages can only be read, with GET"))
		return
	}
	_, name := path.Split(r.URL.Path)
	// The index takes the parameters that it passes on to the first page.
	at := slices.IndexFunc(pages, func(p page) bool { return p.Page == name || name == "" })
	if at < 0 {
		known := strings.Join(pageNames(byPass), ", ")
		fail(w, http.StatusNotFound, fmt.Errorf("no page %q: beneath the path that ends in a slash are %s", name, known))
		return
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		fail(w, http.StatusBadRequest, fmt.Errorf("bad query: %w", err))
		return
	}
	switch v, err := parseView(pages[at], query); {
	case err != nil:
		fail(w, http.StatusBadRequest, err)
	case name == "":
		body := &body{w: w, contentType: format.HTMLType}
		body.end(h.writeIndex(body, query.Get("seconds"), v.metric))
	default:
		h.serve(w, r, &v)
	}
}

func (h handler) serve(w http.ResponseWriter, r *http.Request, v *view) {
	read := func() *report.Snapshot { return (*record.Registry)(h.registry).Read(v.extent()) }
	extent := v.extent()
	switch {
	case v.lifetime:
		read = h.registry.Lifetime
		extent = record.Timers
	case v.interval > 0:
		extendDeadline(w, r, v.interval)
		watch, leave := h.intervals.join((*record.Registry)(h.registry).OrOff(), v.interval)
		defer leave()
		select {
		case <-time.After(v.interval):
			read = watch.Snapshot
			extent = record.Runs // for the turn, as many may end at once
		case <-r.Context().Done():
			fail(w, http.StatusServiceUnavailable, fmt.Errorf("the interval was cut short: %w", context.Cause(r.Context())))
			return
		}
	}
	leave, err := h.turns.take(w, r, extent)
	if err != nil {
		fail(w, http.StatusServiceUnavailable, err)
		return
	}
	defer leave()
	if v.metric.InBytes() || v.ContentType == format.HTMLType {
		(*record.Registry)(h.registry).OrOff().CompleteSamples()
	}
	s := read()
	if err := v.check(s); err != nil {
		fail(w, http.StatusConflict, err)
		return
	}

	body := &body{w: w, contentType: v.ContentType, file: v.File}
	notes := h.notes(v)
	hasTimeline := func(p report.Process) bool { return len(p.Events)+len(p.Totals) > 0 }
	if v.Shows == format.Timeline && !h.registry.Tracing() && !slices.ContainsFunc(s.Processes, hasTimeline) {
		body.file = "" // it is still a trace, but a browser had better show it
		body.line(`{"otherData":{"note":"` + untracedNote + `"},"traceEvents":[]}`)
		return
	}
	summary := v.summary(s, notes)
	if v.interval > 0 {
		summary.Longest = longestRuns(h.registry.Lifetime())
	}
	err = v.writer(v.by)(body, summary)
	if err == nil && v.ContentType == format.TextType {
		if !body.begun {
			body.line("Nothing was recorded.")
		}
		for _, note := range notes {
			body.line(note)
		}
	}
	body.end(err)
}

// notes says what a reader of a page could otherwise misread.
func (h handler) notes(v *view) (notes []string) {
	if v.interval > 0 && v.IntervalNote != "" {
		notes = append(notes, v.IntervalNote)
	}
	if !h.registry.Enabled() {
		notes = append(notes, offNote)
	}
	return notes
}
