package child

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// An Input gives each of several runs the same standard input.
type Input struct {
	source io.Reader
	// A file is wound back to start for each run. A stream has a recording. A terminal has neither.
	file      *os.File
	start     int64
	recording *recording
	pipe      []*os.File // the two ends of the latest run's
}

// Input returns source as the standard input of the given number of runs. The caller must close it.
func (s *Supervisor) Input(source io.Reader, runs int) (*Input, error) {
	in := &Input{source: source}
	if runs == 1 || source == nil {
		return in, nil
	}
	if file, ok := source.(*os.File); ok {
		info, err := file.Stat()
		if err != nil || info.Mode()&fs.ModeCharDevice != 0 {
			return in, nil // it is closed, a terminal or the null device
		}
		if start, err := file.Seek(0, io.SeekCurrent); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
			in.file = file
			in.start = start
			return in, nil
		}
	}
	dir, err := s.TempDir("passtime-input-")
	if err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(dir, "input"))
	if err != nil {
		return nil, err
	}
	in.recording = &recording{source: source, file: file}
	return in, nil
}

// Next returns the input for the next run, once the previous one has ended.
// It fails if the previous one did not get all that it asked for.
func (in *Input) Next() (io.Reader, error) {
	if in.file != nil {
		_, err := in.file.Seek(in.start, io.SeekStart)
		return in.file, err
	}
	if in.recording == nil {
		return in.source, nil
	}
	if err := in.endRun(); err != nil {
		return nil, err
	}
	// Given any other reader, exec.Cmd would wait for a read that may never return.
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	in.pipe = []*os.File{reader, writer}
	go func() {
		defer closeAll(writer)
		in.recording.play(writer)
	}()
	return reader, nil
}

// Close fails if the last run did not get all that it asked for.
func (in *Input) Close() error {
	if in.recording == nil {
		return nil
	}
	defer closeAll(in.recording.file)
	return in.endRun()
}

func (in *Input) endRun() error {
	closeAll(in.pipe...)
	if err := in.recording.failure.Load(); err != nil {
		return fmt.Errorf("repeating standard input: %w", *err)
	}
	return nil
}

// A recording keeps in a file what has been read of a stream. It reads only as far as the runs
// do, give or take a pipe's buffer, since the stream may never end.
type recording struct {
	file    *os.File
	size    atomic.Int64 // of the file
	failure atomic.Pointer[error]

	// mu is held while the source is read. That can outlast the run for which it began, so what is
	// in the file already is played without it.
	mu     sync.Mutex
	source io.Reader
	ended  bool
}

// play writes the stream to w from its start, until either ends.
func (r *recording) play(w io.Writer) {
	buffer := make([]byte, 64<<10)
	for offset := int64(0); ; {
		n, err := r.readAt(buffer, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			r.failure.Store(&err)
			return
		}
		if _, closed := w.Write(buffer[:n]); closed != nil || err != nil {
			return
		}
		offset += int64(n)
	}
}

func (r *recording) readAt(buffer []byte, offset int64) (int, error) {
	if offset == r.size.Load() {
		if err := r.extend(buffer, offset); err != nil {
			return 0, err
		}
	}
	available := min(r.size.Load()-offset, int64(len(buffer)))
	return r.file.ReadAt(buffer[:available], offset)
}

// extend reads the source once, unless another run has meanwhile made the file longer than size.
func (r *recording) extend(buffer []byte, size int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.size.Load() > size {
		return nil
	}
	if r.ended {
		return io.EOF
	}
	n, err := r.source.Read(buffer)
	if _, err := r.file.WriteAt(buffer[:n], size); err != nil {
		return err
	}
	r.size.Add(int64(n))
	r.ended = errors.Is(err, io.EOF)
	if r.ended {
		return nil
	}
	return err
}
