package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/internal/sampler/heap"
	"github.com/passtime/passtime/report"
)

// RunVariable names the environment variable in which passtime run gives its folder. It moves the folder
// away when the command ends, and a process that is left behind stops recording at its next write.
const RunVariable = "PASSTIME_RUN"

// The endings of a process's files. They are of no use once the command has read them, but for the trace.
const (
	TraceSuffix = ".trace"
	// TimesSuffix is that of the registry's lifetime as a snapshot, which is replaced at each write.
	TimesSuffix = ".times"
	// NotesSuffix is that of a line of JSON for each [Notes].
	NotesSuffix = ".notes"
)

// runFiles are the files of one process under passtime run, other than its trace.
type runFiles struct {
	dir, stem string
	evidence  *evidence.Gatherer
	heap      *heap.Reader
	notes     noteTaker
	noted     int64     // the size of that file
	rested    time.Time // when the next snapshot is affordable
	over      bool
}

func newRunFiles(dir string) *runFiles {
	return &runFiles{dir: dir, stem: filepath.Join(dir, output.UniqueName("")), evidence: evidence.NewGatherer()}
}

func (f *runFiles) watchHeap() { f.heap = heap.NewReader(heap.OnePeak) }

func (f *runFiles) write(r *record.Registry, complete bool) {
	_, err := os.Stat(f.dir)
	if err == nil && (complete || time.Now().After(f.rested)) {
		err = f.writeTimes(r.Lifetime())
	}
	if err == nil && (complete || f.noted < Limit) {
		err = f.writeNotes(f.notes.take(f.evidence.Take(), f.heap.Take(complete)))
	}
	if err != nil {
		f.fail(err)
	}
}

func (f *runFiles) writeTimes(s *report.Snapshot) error {
	const restForEach = 100 * time.Microsecond // several times what a row, a node or an open span costs
	entries := len(s.Rows) + len(s.Tree)
	for _, p := range s.Processes {
		entries += len(p.Open)
	}
	f.rested = time.Now().Add(time.Duration(entries) * restForEach)

	var text bytes.Buffer
	if err := report.WriteJSON(&text, s); err != nil {
		return err
	}
	if err := os.WriteFile(f.stem+".new", text.Bytes(), 0o666); err != nil {
		return err
	}
	return os.Rename(f.stem+".new", f.stem+TimesSuffix)
}

func (f *runFiles) writeNotes(notes *Notes) error {
	line, err := json.Marshal(notes)
	if err != nil || string(line) == "{}" {
		return err
	}
	f.noted += int64(len(line))
	_, err = output.File(f.stem + NotesSuffix).Write(append(line, '\n'))
	return err
}

// fail ends the recording.
func (f *runFiles) fail(err error) {
	f.over = true
	switch {
	case errors.Is(err, fs.ErrNotExist): // the run is over
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		f.tell(DiskFull)
	default:
		f.tell(CannotWrite)
	}
}

func (f *runFiles) tell(n Notice) {
	if err := os.WriteFile(f.stem+string(n), nil, 0o666); err != nil && !errors.Is(err, fs.ErrNotExist) {
		output.Warn(os.Stderr, errors.New("passtime: "+n.About(output.Program())))
	}
}

func (f *runFiles) close() { f.heap.Close() }
