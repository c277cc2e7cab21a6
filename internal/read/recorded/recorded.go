// Package recorded does the thinking for the processes of a passtime run, which only record. It turns
// their files into those of a kept run: one file of snapshots, with samples, and a trace for each.
package recorded

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/output/recording"
	"github.com/passtime/passtime/internal/output/tracer"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/read/gotrace"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// timesFile is the name of the snapshots in a run's folder.
const timesFile = "times.json"

// A Folder is where the processes of one run record.
type Folder struct {
	run  string
	told map[string]bool
}

// Create makes one inside the folder of a run.
func Create(run string) (*Folder, error) {
	f := &Folder{run, map[string]bool{}}
	return f, os.Mkdir(f.open(), 0o777)
}

// The folder has one name while processes may write to it, and another afterwards.
func (f *Folder) open() string   { return filepath.Join(f.run, "recording") }
func (f *Folder) closed() string { return filepath.Join(f.run, "recorded") }

// Env returns the entry of the environment that has processes record in the folder.
func (f *Folder) Env() string { return recording.RunVariable + "=" + f.open() }

// Notices returns what the processes have had to say since the last call. It comes before Close.
func (f *Folder) Notices() (sentences []string) {
	entries, _ := os.ReadDir(f.open()) // Close reports a folder that cannot be read
	for _, entry := range entries {
		name := entry.Name()
		ending := filepath.Ext(name)
		sentence := recording.Notice(ending).About(recording.ProgramOf(strings.TrimSuffix(name, ending)))
		if sentence != "" && !f.told[sentence] {
			f.told[sentence] = true
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// Close ends the recording. A process that is still running stops at its next write.
func (f *Folder) Close() error { return os.Rename(f.open(), f.closed()) }

// A process is what one recorded.
type process struct {
	// Snapshot and Trace are nil if the process left none.
	Snapshot *report.Snapshot
	Trace    *gotrace.Trace
	// Path is that of the trace, in the folder of the run.
	Path string
	// Own is how long passtime took at the process's end, and OwnCPU the CPU time that it used in all.
	Own, OwnCPU time.Duration
}

// A Run is what the processes of one recorded.
type Run struct {
	// Files has the snapshots, which have yet to be written, and the traces, which have been read.
	Files []read.File
	// Own is how much of the command's elapsed time is known to be passtime's, and OwnCPU of its CPU time.
	Own, OwnCPU time.Duration
	// Costs has the start and the times of each process, with passtime's own and those of its children.
	Costs []child.Result
}

// Read reads a folder that has been closed, and leaves only the traces, in the folder of the run. With
// events, each trace has a timeline. It returns all that it could read even when there is an error.
func (f *Folder) Read(events bool) (Run, error) {
	processes, err := f.readAll(events)
	var (
		run   Run
		times bytes.Buffer
	)
	for i := range processes {
		p := &processes[i]
		if p.Snapshot != nil {
			err = errors.Join(err, report.WriteJSON(&times, p.Snapshot))
			run.Costs = append(run.Costs, p.cost())
		}
		if p.Trace != nil {
			p.Trace.Recorded = nil
			run.Files = append(run.Files, read.File{Path: p.Path, Trace: p.Trace})
		}
		run.OwnCPU += p.OwnCPU
		if p.Own > 0 && !slices.ContainsFunc(processes, p.endsDuring) {
			run.Own += p.Own
		}
	}
	if times.Len() > 0 {
		run.Files = slices.Insert(run.Files, 0, read.File{Path: filepath.Join(f.run, timesFile), Content: times.Bytes()})
	}
	return run, err
}

func (p *process) cost() child.Result {
	cost := child.Result{Start: p.Snapshot.Start, Elapsed: p.Snapshot.Elapsed + p.Own, CPU: p.Snapshot.ProcessCPU + p.OwnCPU}
	for _, problem := range p.Snapshot.Problems {
		if problem.Kind == snapshot.Children {
			cost.CPU += problem.Duration
		}
	}
	return cost
}

// endsDuring reports whether another process was at work when p's work ended. Then the command may
// not have been waiting for what passtime did next in p.
func (p *process) endsDuring(other process) bool {
	if other.Snapshot == nil || other.Snapshot == p.Snapshot {
		return false
	}
	end := p.Snapshot.Start.Add(p.Snapshot.Elapsed)
	return other.Snapshot.Start.Before(end.Add(p.Own)) && other.Snapshot.Start.Add(other.Snapshot.Elapsed).After(end)
}

func (f *Folder) readAll(events bool) ([]process, error) {
	entries, err := os.ReadDir(f.closed())
	var stems []string
	for _, entry := range entries {
		if ending := filepath.Ext(entry.Name()); ending == recording.TimesSuffix || ending == recording.TraceSuffix {
			stems = append(stems, strings.TrimSuffix(entry.Name(), ending))
		}
	}
	stems = slices.Compact(stems)
	processes := make([]process, len(stems))
	errs := make([]error, len(stems))
	var group errgroup.Group
	group.SetLimit(max(1, runtime.GOMAXPROCS(0)/2)) // reading a trace takes two
	for i, stem := range stems {
		group.Go(func() error {
			if err := f.readProcess(&processes[i], stem, events); err != nil {
				errs[i] = fmt.Errorf("the recording of %s: %w", recording.ProgramOf(stem), err)
			}
			return nil
		})
	}
	return processes, errors.Join(err, group.Wait(), errors.Join(errs...), os.RemoveAll(f.closed()))
}

func (f *Folder) readProcess(p *process, stem string, events bool) error {
	from := filepath.Join(f.closed(), stem)
	var (
		notes    []recording.Notes
		timesErr error
		done     = make(chan struct{})
	)
	go func() {
		defer close(done)
		p.Snapshot, timesErr = readTimes(from + recording.TimesSuffix)
		notes = readNotes(from + recording.NotesSuffix)
	}()
	path := filepath.Join(f.run, stem+recording.TraceSuffix)
	trace, traceErr := readTrace(from+recording.TraceSuffix, path, gotrace.Options{Name: recording.ProgramOf(stem), Events: events})
	<-done
	if trace != nil {
		p.Trace = trace
		p.Path = path
		if trace.Recorded != nil && timesErr == nil {
			if p.Snapshot == nil {
				p.Snapshot = snapshotOf(trace)
			}
			p.addSamples(notes)
		}
	}
	return errors.Join(timesErr, traceErr)
}

func readTimes(path string) (*report.Snapshot, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // nothing was written
	return report.ReadJSON(file)
}

// readTrace moves a trace to path, unless it has nothing whole in it.
func readTrace(from, path string, opts gotrace.Options) (*gotrace.Trace, error) {
	if err := tracer.CutToWhole(from); errors.Is(err, fs.ErrNotExist) || errors.Is(err, tracer.ErrEmpty) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := os.Rename(from, path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // nothing was written
	src := bufio.NewReader(file)
	head, _ := src.Peek(gotrace.HeadSize) // any error comes back at the next read
	if !gotrace.Is(head) {
		return nil, errors.New("its trace is damaged")
	}
	return gotrace.Read(src, slices.Clone(head), opts)
}
