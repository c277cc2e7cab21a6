// Package spans connects a registry to a recording.
package spans

import (
	"bytes"
	"os"
	"sync/atomic"
	"time"

	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/output/recording"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/report"
)

// Options says where to record. Either may be empty.
type Options struct {
	// Schedule is a value of -time-schedule.
	Schedule string
	// Run is the folder that passtime run has made.
	Run string
}

// A Recording is what is being written of one registry.
type Recording struct {
	*recording.Recording
	source source
}

// Start prepares to record r. The recording begins at the first span, unless it has by then.
func Start(r *record.Registry, opts Options) *Recording { return start(r, opts, recording.Limit) }

func start(r *record.Registry, opts Options, limit int64) *Recording {
	c := &Recording{source: source{registry: r, asker: record.Schedule}}
	s := &c.source
	c.SetSchedule(opts.Schedule)
	wish := record.Wish{On: true, Journal: &s.journal}
	if opts.Run != "" {
		s.asker = record.Run
		s.evidence = evidence.NewGatherer()
		wish.Labels = true // so that new goroutines inherit their place in the tree
		wish.Observer = s.evidence
	}
	c.Recording = recording.Start(s, recording.Options{Run: opts.Run, Create: s.create, Limit: limit})
	r.Ask(s.asker, wish)
	r.Recorder().AtFirstSpan(c.Begin)
	return c
}

// SetSchedule changes Options.Schedule, of a recording that is for passtime run.
func (c *Recording) SetSchedule(path string) { c.source.schedule.Store(&path) }

// A source is a registry as [recording.Spans].
type source struct {
	registry *record.Registry
	asker    record.Asker
	schedule atomic.Pointer[string]
	journal  journal
	evidence *evidence.Gatherer // nil unless it is for passtime run
	copied   copier
	rested   time.Time // when the next snapshot is affordable
}

func (s *source) ID() string                  { return s.registry.Recorder().ID() }
func (s *source) Pause() (resume func())      { return s.registry.Recorder().Pause().Resume }
func (s *source) SetTraced(traced bool)       { s.journal.setOpen(traced) }
func (s *source) Sampled() bool               { return s.registry.Sampled() }
func (s *source) Collect()                    { s.registry.Collect() }
func (s *source) Evidence() evidence.Evidence { return s.evidence.Take() }
func (s *source) End()                        { s.registry.Ask(s.asker, record.Wish{}) }

func (s *source) create() (*os.File, error) {
	return output.CreateSchedule(*s.schedule.Load(), os.Stderr)
}

func (s *source) Times(complete bool) ([]byte, error) {
	const restForEach = 100 * time.Microsecond // several times what a row, a node or an open span costs
	if !complete && time.Now().Before(s.rested) {
		return nil, nil
	}
	lifetime := s.registry.Lifetime()
	entries := len(lifetime.Rows) + len(lifetime.Tree)
	for _, p := range lifetime.Processes {
		entries += len(p.Open)
	}
	s.rested = time.Now().Add(time.Duration(entries) * restForEach)

	var text bytes.Buffer
	err := report.WriteJSON(&text, lifetime)
	return text.Bytes(), err
}

func (s *source) Synced(trace string) error {
	if path := *s.schedule.Load(); path != "" {
		return s.copied.update(path, trace)
	}
	return nil
}
