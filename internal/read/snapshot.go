package read

import (
	"bytes"
	"errors"
	"regexp"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/read/damage"
	"github.com/passtime/passtime/internal/read/scan"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/report"
)

// maxSnapshot bounds a snapshot, which is decoded in one piece.
const maxSnapshot = 512 << 20

// signature is how every snapshot that passtime writes begins.
const signature = `{"version":1,"start":"`

var (
	snapshotStartRE = regexp.MustCompile(`^\{\s*"version":\s*\d+,\s*"(?:start|elapsed_ns|groups|rows)"`)
	// afterCutRE matches what may follow a short write: nothing, or another report.
	afterCutRE = regexp.MustCompile(`^(?:[\r\n]*(?:$|\{"version"|\{\r?\n\t"|===-{8})|\x00{8})`)
)

// A snapshotParser reads snapshot JSON, and the command's own reports.
type snapshotParser struct {
	r     *reader
	start int64
	// The keys that it has had.
	version, rows, elapsed, name, extra bool
}

func (p *snapshotParser) begin() { *p = snapshotParser{r: p.r, start: p.r.stream.Offset()} }

func (p *snapshotParser) member(key string, _ []byte) error {
	switch key {
	case "version":
		p.version = true
	case "rows":
		p.rows = true
	case "elapsed_ns":
		p.elapsed = true
	case "name":
		p.name = true
	case "concurrency", "schedule", "command", "go":
		p.extra = true
	}
	return nil
}

func (p *snapshotParser) end(fault error) (bool, error) {
	mine := p.version && (p.rows || p.elapsed)
	if fault == nil {
		if mine {
			if err := p.decode(p.r.stream.Marked()); err != nil {
				return true, damage.Shift(err, p.start)
			}
		}
		return mine, nil
	}
	ahead := p.r.stream.Peek(sniffSize)
	// A row has an elapsed time too, but with a name.
	if !mine && (!p.elapsed || p.name) && (p.r.stream.Offset() != p.start || !startsSnapshot(ahead)) {
		return false, nil
	}
	if errors.Is(fault, scan.ErrCut) && len(ahead) < sniffSize && bytes.Count(ahead, []byte(`"version"`)) <= 1 {
		return true, fault
	}
	return true, damage.DamagedSnapshot(p.start, fault)
}

// startsSnapshot recognizes a snapshot once a letter of it was written. Anything
// shorter could as well be an event of an interrupted trace.
func startsSnapshot(ahead []byte) bool {
	n := 0
	for n < min(len(ahead), len(signature)) && ahead[n] == signature[n] {
		n++
	}
	return snapshotStartRE.Match(ahead) || n > len(`{"`) && afterCutRE.Match(ahead[n:])
}

func (p *snapshotParser) decode(data []byte) error {
	s, err := report.ReadJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	more := new(reportKeys)
	if p.extra { // the file is an earlier report
		more, err = damage.DecodeJSON[reportKeys](data, nil)
		if err != nil {
			return err
		}
	}
	if err := more.check(); err != nil {
		return err
	}
	p.r.nextPart()
	p.r.found.hasSnapshot = true
	p.r.result.source = max(p.r.result.source, snapshots)
	options := view.Options{Schedule: more.Schedule, Command: more.Command, Go: more.Go}
	p.r.addSummary(&analyze.Summary{Snapshot: s, Options: options}, more.Concurrency)
	return nil
}

// reportKeys are those that the command adds to a snapshot, and reads back.
type reportKeys struct {
	Concurrency *timeline.Concurrency `json:"concurrency"`
	Schedule    *schedule.Schedule    `json:"schedule"`
	Command     *verdict.Command      `json:"command"`
	Go          *verdict.GoRun        `json:"go"`
}

func (k *reportKeys) check() error {
	if c := k.Command; c != nil && min(c.Elapsed, c.CPU, time.Duration(c.Resident), time.Duration(c.Runs)) < 0 {
		return errors.New("the command has a negative duration or size")
	}
	if k.Go != nil {
		if err := k.Go.Check(); err != nil {
			return err
		}
	}
	if k.Schedule != nil {
		return k.Schedule.Check()
	}
	return nil
}
