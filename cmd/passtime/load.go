package main

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/render/clean"
)

// A tally counts files by what became of them.
type tally struct {
	read, skipped, broken int
	// faults has the first few errors, for a page whose reader does not see standard error.
	faults []string
}

const mostFaults = 5

// load reads the files, reports what is wrong with any, and passes on the rest.
func (c console) load(files []read.File, opts read.Options, use func(read.File, *analyze.Summary)) tally {
	var t tally
	bar := progress{total: len(files), due: time.Now().Add(progressInterval)}
	if isTerminal(c.stderr) {
		bar.w = c.stderr
	}
	opts.Stdin = c.stdin
	read.Read(files, opts, func(r *read.Result) {
		if len(r.Warnings) > 0 || r.Err != nil {
			bar.erase()
		}
		for _, w := range r.Warnings {
			c.logf("%s: warning: %s", r.File.Name(), w)
		}
		switch {
		case r.Err != nil:
			c.logf("%s: %v", r.File.Name(), r.Err)
			t.broken++
			if t.broken <= mostFaults {
				t.faults = append(t.faults,
					clean.Printable(fmt.Sprintf("%s is broken, and some or all of it is missing here: %v", r.File.Name(), r.Err)))
			}
		case len(r.Parts) == 0 && !r.Repeats:
			t.skipped++
		default:
			t.read++
		}
		for _, part := range r.Parts {
			use(r.File, part)
		}
		bar.step(time.Now())
	})
	bar.erase()
	if t.broken > mostFaults {
		t.faults = append(t.faults, fmt.Sprintf("So are %d more files.", t.broken-mostFaults))
	}
	if t.skipped+t.broken > 0 && len(files) > 1 {
		c.logf("%d file(s) read, %d skipped as unrelated, %d broken", t.read, t.skipped, t.broken)
	}
	return t
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// progressInterval also keeps a quick run from showing any progress.
const progressInterval = 100 * time.Millisecond

// A progress is a line on a terminal that is drawn over itself. It uses no escape
// sequences, which not every console knows.
type progress struct {
	w           io.Writer // nil shows nothing
	done, total int
	due         time.Time
	width       int // of what is on the screen
}

func (p *progress) step(now time.Time) {
	p.done++
	if p.w == nil || now.Before(p.due) {
		return
	}
	p.due = now.Add(progressInterval)
	p.width, _ = fmt.Fprintf(p.w, "\rreading: %d of %d files", p.done, p.total)
}

func (p *progress) erase() {
	if p.width > 0 {
		_, _ = fmt.Fprintf(p.w, "\r%*s\r", p.width, "")
		p.width = 0
	}
}

// create calls write with the file that -o names, or with standard, for "-".
func create(path string, standard io.Writer, write func(io.Writer) error) error {
	if path == "-" {
		return write(standard)
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	err = write(f)
	return cmp.Or(err, f.Close())
}

// replaced returns the file that -o will replace, if any, which is not to be read as an input.
func replaced(output string, inputs []string) (fs.FileInfo, error) {
	existing, err := os.Stat(output)
	if err != nil || output == "-" || !existing.Mode().IsRegular() {
		return nil, nil
	}
	for _, path := range inputs {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, existing) {
			return nil, fmt.Errorf("-o would overwrite the input %s", path)
		}
	}
	return existing, nil
}
