package htmlreport

import (
	"fmt"
	"strconv"
	"time"

	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A fact is a name and its value.
type fact [2]string

// facts returns the sums of the rows. What the whole run cost is left to the verdict, so that the page says it once.
func facts(s *report.Snapshot, v *view.View) (all []fact) {
	add := func(known bool, name, value string) {
		if known {
			all = append(all, fact{name, value})
		}
	}
	cpu := v.Sum.CPU()
	wall := v.Sum.Time(snapshot.Self)
	allocated := v.Sum.Cost(snapshot.Memory)
	add(cpu > 0, "CPU in rows", units.Duration(cpu))
	add(wall > 0, "Wall time in rows", units.Duration(wall))
	add(allocated > 0, "Allocated", units.Bytes(allocated))
	add(v.Parallel() && cpu == 0 && v.Elapsed > 0, "Parallelism", fmt.Sprintf("%.2f", float64(wall)/float64(v.Elapsed)))
	add(len(s.Processes) > 1, "Processes", strconv.Itoa(len(s.Processes)))
	add(v.Sum[snapshot.Count] > 0, "Runs", strconv.FormatInt(v.Sum[snapshot.Count], 10))
	add(!s.Start.IsZero(), "Started", s.Start.UTC().Format(time.DateTime+" MST"))
	return all
}
