package chrometrace

import (
	"slices"

	"github.com/passtime/passtime/internal/analyze/timeline"
)

// renamed maps the passes that were found in a detail to the name that their events had.
type renamed map[string]string

// rename gives one of [passInDetail] the name of its pass.
func (r *Reader) rename(e *event) {
	at := slices.Index(passInDetail, string(e.name))
	if at < 0 || len(e.detail) == 0 || len(e.category) > 0 {
		return
	}
	if r.renamed == nil {
		r.renamed = renamed{}
	}
	if r.renamed[string(e.detail)] == "" {
		r.renamed[string(e.detail)] = passInDetail[at]
	}
	e.name = e.detail
	e.detail = nil
}

// inheritInputs gives the spans that were renamed the detail of the span around them, which LLVM writes later.
func (r *Reader) inheritInputs() {
	if r.renamed == nil {
		return
	}
	isRenamed := make([]bool, len(r.labels))
	for i, l := range r.labels {
		isRenamed[i] = r.renamed[l.name] != ""
	}
	around := make([][]*timeline.Span, len(r.trace.Lanes))
	for i := range slices.Backward(r.trace.Spans) {
		s := &r.trace.Spans[i]
		if s.Lane < 0 {
			continue
		}
		open := around[s.Lane]
		for len(open) > 0 && (s.Start < open[len(open)-1].Start || s.End > open[len(open)-1].End) {
			open = open[:len(open)-1]
		}
		if s.Detail.From < s.Detail.To {
			open = append(open, s)
		} else if len(open) > 0 && isRenamed[s.Timer] {
			// It gets a copy, since details are respelled in place.
			outer := open[len(open)-1].Detail
			if r.text+int(outer.To-outer.From) <= maxText {
				s.Detail = r.keepDetail(&event{detail: r.trace.Text[outer.From:outer.To]})
			}
		}
		around[s.Lane] = open
	}
}
