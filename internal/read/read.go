// Package read finds timing files, tells their formats apart and reads them in
// parallel.
//
// It reads on up to 16 cores, and the result does not depend on their number. A trace's spans are held until it ends, and after
// that only its sums are, unless details or events are asked for.
//
// # Finding files
//
// Folders are searched except for .git, links to folders, the .passtime-*.tmp files of an interrupted Flush, and the report's own
// file. An unrelated file is an error only if it is named. A trace F is read with its parts F.2, F.3 and so on.
//
// # Logs
//
// Text and JSON may have a prefix on each line. Times in it are ignored, and the rest says which process wrote the line, so the
// interleaved output of 1> and 2>, or #7 and #8, is untangled. The reports before and after a damaged one are read, even if the next
// starts in the middle of its line. Offsets count bytes from 0, after decompression and conversion to UTF-8.
//
// clang-tidy does not escape the backslashes of a Windows path, so its profile may not be valid JSON. It is read all the same.
//
// # Details
//
// A span that has no detail takes that of the run around it, and attached work takes that of the span which it continues.
// A scope passes on none. If a span still has none and there are several files, it takes the name of its file.
package read

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/read/gotrace"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A File is an input to read.
type File struct {
	Path string
	// Found says that it was in a folder, and so may well be something else.
	Found bool
	// PartOf is the trace that it continues, if it is read only for that reason.
	PartOf string
	// Run names the run that it belongs to, where there are several. The files of one come together.
	Run string
	// Either of these, unless it is nil, is what the file holds, and saves reading it.
	Content []byte
	Trace   *gotrace.Trace
	// err is why a folder could not be listed.
	err error
}

// Name returns what to call the file in a message.
func (f File) Name() string {
	if f.Path == Stdin {
		return "standard input"
	}
	return f.Path
}

// List returns the files named, and those beneath the folders named, in lexical
// order. Beneath a folder it leaves out .git, links to folders, special files,
// traces that were never finished, and except, which may be nil.
func List(paths []string, except fs.FileInfo) []File {
	var files []File
	for _, path := range paths {
		if info, err := os.Stat(path); path != Stdin && err == nil && info.IsDir() {
			files = walk(files, path, except)
		} else {
			files = append(files, File{Path: path})
			files = append(files, laterParts(path, paths)...)
		}
	}
	return files
}

// laterParts returns the files that a trace of passtime's goes on in, but for those that are named too.
func laterParts(path string, named []string) (parts []File) {
	if path == Stdin || !tracefmt.IsOwn(tracefmt.Head(path)) {
		return nil
	}
	for _, part := range tracefmt.Parts(path) {
		if !slices.Contains(named, part) {
			parts = append(parts, File{Path: part, PartOf: path})
		}
	}
	return parts
}

func walk(files []File, dir string, except fs.FileInfo) []File {
	entries, err := os.ReadDir(dir)
	if err != nil {
		files = append(files, File{Path: dir, err: err})
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() {
			if entry.Name() != ".git" {
				files = walk(files, path, except)
			}
			continue
		}
		if name := entry.Name(); strings.HasPrefix(name, tracefmt.TempPrefix) && strings.HasSuffix(name, tracefmt.TempSuffix) {
			continue
		}
		if except != nil || !entry.Type().IsRegular() {
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || os.SameFile(info, except) {
				continue
			}
		}
		if path == Stdin {
			path = "." + string(filepath.Separator) + path
		}
		files = append(files, File{Path: path, Found: true})
	}
	return files
}

// Options says what to keep of each input.
type Options struct {
	snapshot.Needs
	// Split keeps apart the reports that were appended to one file.
	Split bool
	Stdin io.Reader
	// Replays, unless it is nil, is shared with other calls.
	Replays Replays
}

// A Result is what one file held. A broken file may have both parts and an error.
type Result struct {
	File File
	// Parts is empty for a file with no timings. It has at most one element
	// unless [Options.Split] is set.
	Parts    []*analyze.Summary
	Warnings []string
	Err      error
	// Repeats says that Parts is empty only as other files have had all its runs.
	Repeats  bool
	source   source
	compiled []compilation
}

// Read reads the files in parallel, and calls use with each result in an order
// that does not depend on scheduling: that of the files, but with passtime's traces and schedules last.
func Read(files []File, opts Options, use func(*Result)) {
	type job struct {
		file File
		done chan *Result
	}
	files = inOrder(files)
	if len(files) > 1 {
		opts.TopDetails = 0
	}
	workers := min(runtime.GOMAXPROCS(0), maxWorkers, len(files))
	// The queue bounds how many results can wait behind a slow file.
	queue := make(chan job, 8*workers)
	jobs := make(chan job, 8*workers)
	var wg sync.WaitGroup
	wg.Go(func() {
		for _, f := range files {
			j := job{f, make(chan *Result, 1)}
			queue <- j
			jobs <- j
		}
		close(queue)
		close(jobs)
	})
	throttle := newThrottle()
	for range workers {
		wg.Go(func() {
			var r *reader
			for j := range jobs {
				if r == nil {
					r = newReader(opts)
					r.meter.throttle = throttle
				}
				analysis := timeline.Options{Tree: opts.Tree, Details: opts.Details, Events: opts.Events}
				if len(files) > 1 {
					analysis.Unit = j.file.Name()
				}
				j.done <- r.read(j.file, analysis)
				if large := r.meter.release(); large {
					r = nil // its buffers have grown to match
				}
			}
		})
	}
	seen := counted{}
	run := ""
	replays := opts.Replays
	if replays == nil {
		replays = Replays{}
	}
	for j := range queue {
		if j.file.Run != run {
			seen = counted{}
			run = j.file.Run
		}
		result := <-j.done
		seen.leaveOutRepeats(result)
		replays.check(result)
		use(result)
	}
	wg.Wait()
}
