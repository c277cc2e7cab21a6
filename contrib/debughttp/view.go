package debughttp

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/render/format"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// The values of the parameter by.
const (
	byPass     = "pass"
	byDetail   = "detail"
	byFunction = "function"
)

// A view is a page as a request asks for it.
type view struct {
	page
	period
	metric snapshot.Metric
	by     string
}

func parseView(p page, query url.Values) (v view, err error) {
	v = view{page: p, metric: snapshot.Metric(query.Get("metric")), by: cmp.Or(query.Get("by"), byPass)}
	v.period, err = parsePeriod(query)
	if err != nil {
		return v, err
	}
	switch {
	case v.period != period{} && !p.Summed():
		return v, fmt.Errorf("the page %s takes neither seconds nor lifetime", p.Page)
	case v.metric != "" && !slices.Contains(snapshot.Metrics, string(v.metric)):
		return v, fmt.Errorf("metric=%q is not %s", v.metric, phrase.Either(snapshot.Metrics))
	case v.by != byPass && v.by != byDetail && v.by != byFunction:
		return v, fmt.Errorf("by=%q is not pass, detail or function", v.by)
	case p.writer(v.by) == nil:
		return v, fmt.Errorf("by=%s needs the page %s", v.by, phrase.Either(pageNames(v.by)))
	case v.by == byDetail && v.metric.InBytes():
		return v, fmt.Errorf("by=detail cannot go by metric=%s: bytes are known for passes and functions, not for inputs", v.metric)
	}
	return v, nil
}

// extent returns how much of the registry the view shows.
func (v *view) extent() record.Extent {
	switch {
	case v.by != byPass:
		return record.Runs
	case v.Needs.Events || v.Needs.SnapshotEvents:
		return record.Timeline
	case v.Needs.Tree:
		return record.Timers
	case v.Shows == format.OpenSpans || v.Page == "stats":
		return record.NoRows
	}
	return record.Runs
}

// check says how to record what the view needs and s lacks. With no rows there is no telling.
func (v *view) check(s *report.Snapshot) error {
	switch {
	case len(s.Rows) == 0, s.Sampled:
	case v.by == byFunction:
		return errors.New("by=function needs samples: " + how)
	case analyze.CheckMetric(s, v.metric) != nil:
		return fmt.Errorf("metric=%s was not measured: %s", v.metric, how)
	}
	return nil
}

func (v *view) summary(s *report.Snapshot, notes []string) *analyze.Summary {
	summary := &analyze.Summary{Snapshot: s, Shown: cmp.Or(s.InputLimit, snapshot.DefaultCosts), Notes: notes}
	summary.Metric = v.metric
	summary.More = "the pages table and html"
	summary.Live = true
	return summary
}
