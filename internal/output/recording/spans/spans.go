// Package spans connects a registry to a recording.
package spans

import (
	"bytes"
	"sync"
	"sync/atomic"
	"time"

	"github.com/passtime/passtime/internal/output/recording"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/clock"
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
	s.wish = record.Wish{On: true, Journal: &s.journal}
	if opts.Run != "" {
		s.asker = record.Run
		s.evidence = evidence.NewGatherer()
		s.times = r.WatchTimes()
		s.wish.Labels = true // so that new goroutines inherit their place in the tree
		s.wish.Observer = s.evidence
	}
	wish := s.wish // which is the recording's from now on
	c.Recording = recording.Start(s, recording.Options{Run: opts.Run, Keep: s.keep, Limit: limit})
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
	file     scheduleFile
	journal  journal

	wishMu sync.Mutex
	wish   record.Wish

	// These are only for passtime run.
	evidence *evidence.Gatherer
	times    *record.Watch
	rested   time.Duration // when the next snapshot is affordable
}

func (s *source) ID() string                  { return s.registry.Recorder().ID() }
func (s *source) Pause() (resume func())      { return s.registry.Recorder().Pause().Resume }
func (s *source) Sampled() bool               { return s.registry.Sampled() }
func (s *source) Evidence() evidence.Evidence { return s.evidence.Take() }

func (s *source) SetTraced(traced bool) {
	s.journal.setOpen(traced)
	s.wishMu.Lock()
	defer s.wishMu.Unlock()
	if !traced && s.wish.Journal != nil { // or events would pile up that no one collects
		s.wish.Journal = nil
		s.registry.Ask(s.asker, s.wish)
	}
}

func (s *source) End() {
	s.registry.Ask(s.asker, record.Wish{})
	s.file.close()
	if s.times != nil {
		s.times.Close()
	}
}

func (s *source) keep(generations []byte) error {
	s.file.moveTo(*s.schedule.Load())
	return s.file.add(bytes.NewReader(generations))
}

func (s *source) Collect(complete bool) (times []byte, err error) {
	const restForEach = 100 * time.Microsecond // several times what a row, a node or an open span costs
	recorder := s.registry.Recorder()
	if recorder.OwnClock() {
		s.SetTraced(false) // its times mean nothing in a trace
		if !complete || s.times == nil {
			return nil, nil // and it may move each time that it is read
		}
	}
	if s.times == nil || !complete && (clock.Steady() < s.rested || !recorder.Begun()) {
		s.registry.Collect(complete)
		return nil, nil
	}
	snapshot := s.times.Times(complete)
	entries := len(snapshot.Rows) + len(snapshot.Tree)
	for _, p := range snapshot.Processes {
		entries += len(p.Open)
	}
	s.rested = clock.Steady() + time.Duration(entries)*restForEach

	var text bytes.Buffer
	err = report.WriteJSON(&text, snapshot)
	return text.Bytes(), err
}

func (s *source) Synced(trace string) error {
	s.file.moveTo(*s.schedule.Load())
	if s.file.path == "" {
		return nil
	}
	return s.file.copy(trace)
}
