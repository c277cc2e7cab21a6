package debughttp

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"net/url"
	"sync"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/render/format"
	"github.com/passtime/passtime/internal/snapshot"
)

//go:embed index.html
var indexSource string

var index = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("index").Parse(indexSource))
})

// An entry is a line of the index. Its last two links are empty if it has no periods, and all if it cannot be shown.
type entry struct{ Name, About, Link, Interval, Lifetime string }

// writeIndex lists the pages, with links that have an interval and a metric.
func (h handler) writeIndex(w io.Writer, seconds string, metric snapshot.Metric) error {
	content := struct {
		Notes, Metrics []string
		Seconds        string
		MaxSeconds     int
		Metric         snapshot.Metric
		Entries        []entry
	}{Metrics: snapshot.Metrics, Seconds: cmp.Or(seconds, "10"), MaxSeconds: maxSeconds, Metric: metric}
	if !h.registry.Enabled() {
		content.Notes = []string{offNote}
	}
	// No link may lead to a page that can only refuse.
	sampled := (*record.Registry)(h.registry).OrOff().Sampled()
	if !sampled {
		content.Metrics = []string{string(snapshot.Wall)}
	}
	if !sampled && metric != "" && metric != snapshot.Wall {
		content.Notes = append(content.Notes, "Only wall time is measured. For "+string(metric)+", "+how+".")
		metric = ""
		content.Metric = ""
	}
	add := func(p page, by, about string) {
		link := func(key, value string) string {
			query := url.Values{}
			if key != "" {
				query.Set(key, value)
			}
			if by != byPass {
				query.Set("by", by)
			}
			if metric != "" && p.Summed() && (by != byDetail || !metric.InBytes()) {
				query.Set("metric", string(metric))
			}
			return (&url.URL{Path: p.Page, RawQuery: query.Encode()}).String()
		}
		e := entry{Name: p.Page, About: about, Link: link("", "")}
		if by != byPass {
			e.Name += " by " + by
		}
		if p.Summed() {
			e.Interval = link("seconds", content.Seconds)
			e.Lifetime = link("lifetime", "1")
		}
		content.Entries = append(content.Entries, e)
	}
	for _, p := range pages {
		if p.Shows == format.Timeline && !h.registry.Tracing() {
			add(p, byPass, untracedNote)
			continue
		}
		add(p, byPass, p.About)
		if p.ByDetail != nil && p.ContentType == format.TextType {
			add(p, byDetail, "the costliest inputs of each row")
			if sampled {
				add(p, byFunction, "the hottest functions of each row")
			} else {
				content.Entries = append(content.Entries, entry{
					Name: p.Page + " by " + byFunction, About: "It needs samples: " + how + ".",
				})
			}
		}
	}
	return index().Execute(w, content)
}
