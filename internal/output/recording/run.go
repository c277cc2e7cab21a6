package recording

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/sampler/heap"
)

// RunVariable names the environment variable in which passtime run gives its folder. It moves the folder
// away when the command ends, and a process that is left behind stops recording at its next write.
const RunVariable = "PASSTIME_RUN"

// RunFolder returns that folder, or "" if there is none, as when a shell has outlived its run.
func RunFolder() string {
	dir := os.Getenv(RunVariable)
	if dir == "" {
		return ""
	}
	if _, err := os.Stat(dir); err != nil {
		return ""
	}
	return dir
}

// The endings of a process's files. They are of no use once the command has read them, but for the trace.
const (
	TraceSuffix = ".trace"
	// TimesSuffix is that of a snapshot of all that the registry has timed, which is replaced at each write. A process may have none.
	TimesSuffix = ".times"
	// NotesSuffix is that of a line of JSON for each [Notes].
	NotesSuffix = ".notes"
)

// runFiles are the files of one process under passtime run.
type runFiles struct {
	stem  string
	heap  *heap.Reader
	notes noteTaker
	noted int64 // the size of that file
	// behind is as in its last line.
	behind bool
	over   bool
}

func newRunFiles(dir string) *runFiles {
	return &runFiles{stem: filepath.Join(dir, output.UniqueName(""))}
}

func (f *runFiles) watchHeap() { f.heap = heap.NewReader(heap.OnePeak) }

func (f *runFiles) writeTimes(text []byte) error {
	if text == nil {
		return nil
	}
	if err := os.WriteFile(f.stem+".new", text, 0o666); err != nil {
		return err
	}
	return os.Rename(f.stem+".new", f.stem+TimesSuffix)
}

// writeNotes opens the file even if there is nothing to say, since that fails once the run is over.
func (f *runFiles) writeNotes(notes *Notes) error {
	line, err := json.Marshal(notes)
	switch {
	case err != nil:
		return err
	case string(line) == "{}" && !f.behind:
		return f.add(NotesSuffix, nil)
	}
	f.behind = notes.Behind
	f.noted += int64(len(line))
	return f.add(NotesSuffix, append(line, '\n'))
}

// add appends to a file, whose reader leaves out an end that is cut short. It keeps no descriptor, which
// the program might close, and then get again for a file of its own.
func (f *runFiles) add(suffix string, data []byte) error {
	file, err := os.OpenFile(f.stem+suffix, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// check ends the recording if there is an error, and reports whether it goes on.
func (f *runFiles) check(err error) (ok bool) {
	if err == nil || f.over {
		return !f.over
	}
	f.over = true
	switch {
	case errors.Is(err, fs.ErrNotExist): // the run is over
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		f.tell(DiskFull)
	default:
		f.tell(CannotWrite)
	}
	return false
}

func (f *runFiles) tell(n Notice) {
	if err := os.WriteFile(f.stem+string(n), nil, 0o666); err != nil && !errors.Is(err, fs.ErrNotExist) {
		output.Warn(os.Stderr, errors.New("passtime: "+n.About(output.Program())))
	}
}

func (f *runFiles) close() { f.heap.Close() }
