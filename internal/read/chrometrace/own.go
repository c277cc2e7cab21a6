package chrometrace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
	"github.com/passtime/passtime/report"
)

// carried is what passtime's traces hold besides their events.
type carried struct {
	version int    // 0 if the trace gives none
	pieces  []byte // of a snapshot that is not yet whole
	sum     *analyze.Sum
	drains  timeline.Drains
	hasRows bool
	// lanes has the numbers that threads have as lanes in a snapshot.
	lanes map[int32]int
}

func (c *carried) setVersion(text []byte) error {
	switch v, err := strconv.Atoi(identifier(text)); {
	case err != nil || v < 1:
		return fmt.Errorf("not a passtime trace: version %.40q does not exist", text)
	case v > tracefmt.Version:
		return fmt.Errorf("trace format version %d is newer than version %d, which this program reads: upgrade passtime",
			v, tracefmt.Version)
	default:
		c.version = v
		return nil
	}
}

// addPiece takes a piece of a snapshot, which as the event's one string is its detail.
func (c *carried) addPiece(e *event, tree bool) error {
	if len(c.pieces)+len(e.detail) > maxText {
		return errors.New("the trace's snapshot is longer than the limit of 1 GiB")
	}
	pieces := append(c.pieces, e.detail...)
	if !e.last {
		c.pieces = pieces
		return nil
	}
	s, err := report.ReadJSON(bytes.NewReader(pieces))
	if err != nil {
		return errors.New("in the trace's " + err.Error()) // wrapped, it would lose its place
	}
	if tree {
		s.Tree = analyze.Tree(s)
	} else {
		s.Tree = nil
	}
	if c.sum == nil {
		c.sum = new(analyze.Sum)
	}
	c.pieces = nil
	c.hasRows = c.hasRows || len(s.Rows) > 0
	c.drains.Add(s)
	c.sum.Add(&analyze.Summary{Snapshot: s})
	return nil
}

// fromPasstime reports whether passtime wrote the trace. One of version 1 that is
// cut short has lost its "producer", and is known by its categories.
func (r *Reader) fromPasstime(cut bool) bool {
	telling := func(l label) bool {
		return l.category == snapshot.PassGroup || strings.HasSuffix(l.category, tracefmt.AttachSuffix) ||
			l == label{tracefmt.Wait, timeline.WaitName}
	}
	return r.carried.version > 0 || r.producer == "passtime" || cut && (r.ownTotals || slices.ContainsFunc(r.labels, telling))
}

func (c *carried) meaning(l label) meaning {
	// Version 1 did not mark a run whose group is named like a kind of event.
	marksRuns := c.version > 1
	switch {
	case l.category == tracefmt.Scope:
		return meaning{timer: snapshot.Key{Name: l.name}, kind: timeline.Scope}
	case l.category == tracefmt.Wait && (marksRuns || l.name == timeline.WaitName):
		return meaning{timer: snapshot.Key{Name: l.name}, kind: timeline.Wait}
	}
	var m meaning
	group, attached := strings.CutSuffix(l.category, tracefmt.AttachSuffix)
	if attached {
		m.kind = timeline.Attach
	} else if marksRuns {
		group = strings.TrimSuffix(group, tracefmt.RunSuffix)
	}
	m.timer = snapshot.Key{Group: cmp.Or(group, snapshot.PassGroup), Name: l.name}
	return m
}

// checkGroups warns of groups that have more runs on the timeline than in the
// snapshot, as they do once a pass manager has printed and reset their tables.
func checkGroups(s *report.Snapshot, fromEvents []report.Row) (warnings []string) {
	extra := map[string]int64{}
	for i := range fromEvents {
		extra[fromEvents[i].Group] += fromEvents[i].Count
	}
	for i := range s.Rows {
		extra[cmp.Or(s.Rows[i].Group, snapshot.PassGroup)] -= s.Rows[i].Count
	}
	for i := range fromEvents {
		if g := fromEvents[i].Group; extra[g] > 0 {
			warnings = append(warnings,
				fmt.Sprintf("the rows of group %q lack at least %d run(s) that are on the timeline, "+
					"as when the program has already printed them", g, extra[g]))
			delete(extra, g)
		}
	}
	return warnings
}

// restoreTimeline gives the processes of the trace's snapshot their events again,
// in the terms that let [report.Merge] join them to those of other traces.
func (r *Reader) restoreTimeline(s *report.Snapshot, found []timeline.Process) {
	var origin time.Time
	for i := range s.Processes {
		if start := s.Processes[i].Start; !start.IsZero() && (origin.IsZero() || start.Before(origin)) {
			origin = start
		}
	}
	totals := r.totals()
	id := r.lastingIDs()
	for i := range r.processes {
		pid, _ := strconv.Atoi(r.processes[i].pid)
		if pid < 1 || pid > len(s.Processes) {
			continue
		}
		p := &s.Processes[pid-1]
		var shift time.Duration
		if !p.Start.IsZero() {
			shift = p.Start.Sub(origin)
		}
		p.Totals = totals[int32(i)]
		p.Events = nil
		if i < len(found) {
			p.Events = found[i].Events
		}
		for k, thread := 0, -1; k < len(p.Events); k++ {
			e := &p.Events[k]
			lane := cmp.Or(r.carried.lanes[int32(e.Lane-1)], e.Lane)
			if name := r.laneNames[e.Lane-1]; e.Lane != thread && name != "lane "+strconv.Itoa(lane) {
				p.Lanes = append(p.Lanes, report.Lane{Number: lane, Name: name})
			}
			thread = e.Lane
			e.Lane = lane
			e.Start -= shift
			e.ID = id(e.ID)
			if e.Parent != 0 {
				e.Parent = id(e.Parent)
			}
		}
	}
}

// lastingIDs returns a function that turns the analysis's id of a span into one
// that holds in all the traces of its process. A span that is in several has its
// number. The ids of the rest are higher, as they are inside those.
func (r *Reader) lastingIDs() func(uint64) uint64 {
	t := &r.trace
	numbers := make(map[int32]uint64, len(r.kinship.numbered))
	for _, n := range r.kinship.numbered {
		numbers[n.order] = n.number
	}
	return func(id uint64) uint64 {
		if id <= uint64(len(t.Spans)) {
			if s := &t.Spans[id-1]; (s.Unfinished || t.Since > 0 && s.Start <= t.Since) && numbers[s.Order] != 0 {
				return numbers[s.Order]
			}
		}
		// Earlier traces have fewer spans than they took nanoseconds.
		return 1<<62 + uint64(t.Since) + id
	}
}
