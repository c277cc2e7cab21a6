package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/read/recorded"
	"github.com/passtime/passtime/internal/render/write"
	"github.com/passtime/passtime/report"
)

// A finished is one run of the command.
type finished struct {
	dir string
	// files has those of the folder, with what is known to be in them.
	files []read.File
	verdict.Command
}

// errNotBuilt is that of a go run whose program does not compile. The go command has said why.
var errNotBuilt = errors.New("the program does not build")

// recordRuns runs the job the given number of times, or until it is interrupted. Each run has
// a folder in dir. The status is the first that was not 0.
func (j *job) recordRuns(supervisor *child.Supervisor, times int, dir string, c console) (runs []finished, status int, err error) {
	input, err := supervisor.Input(c.stdin, times)
	if err != nil {
		return nil, 0, err
	}
	defer func() { err = cmp.Or(err, input.Close()) }()
	for n := 1; n <= times; n++ {
		if c.stdin, err = input.Next(); err != nil {
			return nil, status, err
		}
		own := filepath.Join(dir, fmt.Sprintf("run-%0*d", len(strconv.Itoa(times)), n))
		run, result, err := j.record(supervisor, own, c)
		status = cmp.Or(status, result.Status)
		if _, interrupted := errors.AsType[interruption](err); interrupted && len(runs) > 0 {
			break
		}
		if err != nil {
			return nil, status, err
		}
		// A run that was cut short would pull the median down.
		if !result.Interrupted || len(runs) == 0 {
			runs = append(runs, run)
		}
		if result.Interrupted {
			break
		}
	}
	return runs, status, nil
}

// record runs the job once, with its files in dir, which it makes.
func (j *job) record(supervisor *child.Supervisor, dir string, c console) (finished, child.Result, error) {
	if result, err := j.getReady(supervisor, c); err != nil {
		return finished{}, result, err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return finished{}, child.Result{}, err
	}
	folder, err := recorded.Create(dir)
	if err != nil {
		return finished{}, child.Result{}, err
	}
	shim, err := newShim(supervisor, j.settings())
	if err != nil {
		return finished{}, child.Result{}, err
	}
	cmd := j.cmd(j.command, c)
	cmd.Stdin = c.stdin
	cmd.Env = j.env
	cmd.Env = append(cmd.Environ(), folder.Env())
	shim.Reach(cmd)
	stopTelling := c.tellNotices(folder)
	result, err := supervisor.Run(cmd)
	stopTelling()
	if err != nil {
		_ = os.RemoveAll(dir) // it is empty, and would be taken for a run
		return finished{}, result, err
	}
	if err := folder.Close(); err != nil {
		return finished{}, result, err
	}
	account := j.study.Account(shim)
	unmatched := account.Unmatched()
	if account.NothingRan() {
		_ = os.RemoveAll(dir) // it would be taken for a run
		return finished{}, result, cmp.Or(unmatched, errNotBuilt)
	}
	if unmatched != nil {
		c.logf("%v", unmatched)
	}
	if err := shim.Collect(dir); err != nil {
		c.logf("%v", err)
	}
	others := read.List([]string{dir}, nil)
	others = slices.DeleteFunc(others, func(f read.File) bool { return filepath.Dir(f.Path) != dir })
	processes, err := folder.Read(j.events)
	if err != nil {
		c.logf("%v", err)
	}
	if len(processes.Files) == 0 && !j.study.Direct && !j.advised && !result.Interrupted {
		j.advised = true
		adviseOnBinary(cmd, c)
	}

	measured := account.WithoutBuilding(result, processes.Costs)
	run := finished{dir: dir, files: append(processes.Files, others...)}
	run.Command = verdict.Command{
		Elapsed: measured.Elapsed - processes.Own, Own: processes.Own,
		CPU: max(0, measured.CPU-processes.OwnCPU), Resident: measured.Resident, Runs: 1,
		// Go run gives status 1 for any failure of its program, so this is the program's own.
		Endings: []verdict.Ending{{Status: measured.Status, Signal: measured.Signal}},
	}
	// With this, the run's elapsed time is the command's, and diff knows the folder for one run.
	own := &analyze.Summary{Snapshot: &report.Snapshot{Start: measured.Start.Round(0).UTC(), Elapsed: run.Elapsed}}
	own.Command = &run.Command
	var text bytes.Buffer
	err = write.Named("json").Write(&text, own)
	run.files = append(run.files, read.File{Path: filepath.Join(dir, "command.json"), Content: text.Bytes()})
	if unmatched != nil {
		result.Status = cmp.Or(result.Status, exitUsage)
	}
	return run, result, err
}

// keep writes the files that so far are only in memory.
func (run *finished) keep() (err error) {
	for _, f := range run.files {
		if f.Content != nil {
			err = cmp.Or(err, os.WriteFile(f.Path, f.Content, 0o666))
		}
	}
	return err
}

// tellNotices passes on what the processes have to say, until stop is called.
func (c console) tellNotices(folder *recorded.Folder) (stop func()) {
	const every = 250 * time.Millisecond
	tell := func() {
		for _, sentence := range folder.Notices() {
			c.logf("%s", sentence)
		}
	}
	// The command writes to anything but a file from a goroutine of this process, so that has to wait.
	if _, isFile := c.stderr.(*os.File); !isFile {
		return tell
	}
	stopped := make(chan struct{})
	var teller sync.WaitGroup
	teller.Go(func() {
		for tick := time.Tick(every); ; tell() {
			select {
			case <-tick:
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		teller.Wait()
		tell()
	}
}
