package diffview

import (
	"encoding/json"
	"io"

	"github.com/passtime/passtime/internal/analyze/diff"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/column"
	"github.com/passtime/passtime/internal/snapshot"
)

// docs/diff.md describes these keys.
type document struct {
	Answer     string          `json:"answer"`
	Comparable bool            `json:"comparable"`
	Gate       *gateJSON       `json:"gate,omitempty"`
	Cause      *causeJSON      `json:"cause,omitempty"`
	Old        buildJSON       `json:"old"`
	New        buildJSON       `json:"new"`
	Paired     bool            `json:"paired"`
	Metric     snapshot.Metric `json:"metric"`
	Whole      []changeJSON    `json:"whole"`
	Passes     []changeJSON    `json:"passes"`
	Totals     []changeJSON    `json:"totals"`
	Figure     diff.Figure     `json:"figure,omitempty"`
	Inputs     []changeJSON    `json:"inputs,omitempty"`
	Functions  []changeJSON    `json:"functions,omitempty"`
	Notes      []string        `json:"notes,omitempty"`
}

type gateJSON struct {
	Outcome diff.Outcome `json:"outcome"`
	Percent float64      `json:"percent"`
	Over    []changeJSON `json:"over"`
	Unsure  []changeJSON `json:"unsure"`
}

type causeJSON struct {
	Kind        diff.CauseKind `json:"kind"`
	Group       string         `json:"group,omitempty"`
	Name        string         `json:"name,omitempty"`
	Amount      int64          `json:"amount,omitempty"`
	Function    string         `json:"function,omitempty"`
	Input       string         `json:"input,omitempty"`
	Parallelism [2]float64     `json:"parallelism,omitzero"`
}

type buildJSON struct {
	Description string           `json:"description"`
	Runs        int              `json:"runs"`
	Endings     []verdict.Ending `json:"endings,omitempty"`
	CachedRuns  int              `json:"cached_runs,omitempty"`
}

type changeJSON struct {
	Group    string      `json:"group,omitempty"`
	Name     string      `json:"name"`
	Detail   string      `json:"detail,omitempty"`
	Unit     column.Unit `json:"unit"`
	Old      sideJSON    `json:"old"`
	New      sideJSON    `json:"new"`
	Delta    *int64      `json:"delta,omitempty"`
	Interval *[2]int64   `json:"interval,omitempty"`
	Noise    bool        `json:"noise"`
	Waiting  int64       `json:"waiting_ns,omitempty"`
	Effect   int64       `json:"effect_ns,omitempty"`
}

type sideJSON struct {
	Cost   *int64  `json:"cost,omitempty"`
	AtMost *int64  `json:"at_most,omitempty"`
	Wall   int64   `json:"wall_ns,omitempty"`
	Count  float64 `json:"count,omitempty"`
}

// WriteJSON writes all the figures. One that is unknown is left out.
func (r *Report) WriteJSON(w io.Writer) error {
	v := &r.Validity
	d := document{
		Answer: r.headline(plain), Comparable: v.Comparable(), Paired: r.Design != diff.Unpaired, Metric: r.Metric,
		Old:   buildJSON{r.Old, r.OldRuns, v.Endings[0], v.Cached[0]},
		New:   buildJSON{r.New, r.NewRuns, v.Endings[1], v.Cached[1]},
		Whole: r.changesJSON(r.Whole), Passes: r.changesJSON(r.PassTable().Rows), Totals: r.changesJSON(r.Totals),
		Notes: r.Notes(),
	}
	if j := r.Judgement; j != nil {
		d.Gate = &gateJSON{j.Outcome, j.Gate.Percent, r.changesJSON(j.Over), r.changesJSON(j.Unsure)}
	}
	if c := r.Cause; c != nil && v.Comparable() {
		d.Cause = &causeJSON{c.Kind, c.Timer.Group, c.Timer.Name, c.Amount, c.Function, c.Input, c.AtOnce}
	}
	if in := r.Inputs; in != nil {
		d.Figure = in.Figure
		if in.Functions {
			d.Functions = r.changesJSON(in.Changes)
		} else {
			d.Inputs = r.changesJSON(in.Changes)
		}
	}
	encoder := json.NewEncoder(clean.JSON(w))
	encoder.SetIndent("", "  ")
	return encoder.Encode(d)
}

func (r *Report) changesJSON(changes []diff.Change) []changeJSON {
	list := make([]changeJSON, len(changes))
	for i, c := range changes {
		list[i] = changeJSON{
			Group: c.Group, Name: c.Name, Detail: c.Detail, Unit: column.Of(c.Metric).Unit, Old: sideOf(c.Old), New: sideOf(c.New),
			Noise: c.Noise, Waiting: int64(c.Waiting), Effect: int64(c.Effect),
		}
		if !c.Unknown() {
			list[i].Delta = new(c.Delta())
			if r.Tested {
				list[i].Interval = &[2]int64{c.Low, c.High}
			}
		}
	}
	return list
}

func sideOf(s diff.Side) sideJSON {
	switch {
	case s.Bounded:
		return sideJSON{AtMost: &s.Cost}
	case s.Unknown:
		return sideJSON{}
	}
	return sideJSON{Cost: &s.Cost, Wall: int64(s.Wall), Count: s.Count}
}
