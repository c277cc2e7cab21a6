// Package read finds timing files, tells their formats apart and reads them in
// parallel.
package read

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/tracefmt"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A File is an input to read.
type File struct {
	Path string
	// Found says that it was in a folder, and so may well be something else.
	Found bool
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
		}
	}
	return files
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
	analyze.Needs
	// Split keeps apart the reports that were appended to one file.
	Split bool
	Stdin io.Reader
}

// A Result is what one file held. A broken file may have both parts and an error.
type Result struct {
	File File
	// Parts is empty for a file with no timings. It has at most one element
	// unless [Options.Split] is set.
	Parts    []*analyze.Summary
	Warnings []string
	Err      error
}

// Read reads the files in parallel, and calls use with each result in the order
// of the files, so that the outcome does not depend on scheduling.
func Read(files []File, opts Options, use func(*Result)) {
	type job struct {
		file File
		done chan *Result
	}
	workers := min(runtime.GOMAXPROCS(0), maxWorkers, len(files))
	// The queue bounds how many results can wait behind a slow file.
	queue, jobs := make(chan job, 8*workers), make(chan job, 8*workers)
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
	for j := range queue {
		use(<-j.done)
	}
	wg.Wait()
}
