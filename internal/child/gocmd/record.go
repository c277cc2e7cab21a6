package gocmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/passtime/passtime/internal/read/actiongraph"
)

// ownHooks come after those of the program.
var ownHooks = []Hook{{Command: watchTests}, {Command: record, Tool: notePeak}, {Tool: linkProbe}}

// recordFile has what is known before the command starts.
const recordFile = "record.json"

// A started is the content of recordFile.
type started struct {
	actiongraph.Record
	Graph string
	Env   GoEnv
}

// record has the command write its graph. What go run and go tool build is no part of a report.
func record(c *Command) error {
	if c.Verb() == "run" || c.Verb() == "tool" || c.Is("n") {
		return nil
	}
	graph, _ := c.Flag("debug-actiongraph")
	if graph == "" {
		graph = filepath.Join(c.Folder, "actions.json")
		c.SetFlag("debug-actiongraph", graph)
	}
	s := started{Graph: c.Abs(graph), Env: c.GoEnv()}
	s.Record = actiongraph.Record{PID: os.Getpid(), Start: c.start, Cores: runtime.NumCPU()}
	if os.Getenv("GOMAXPROCS") == "" {
		s.Cores = runtime.GOMAXPROCS(0) // which knows a container's quota
	}
	workers, given := c.Flag("p")
	s.Workers, _ = strconv.Atoi(workers) // the go command refuses any other
	s.Workers = cmp.Or(s.Workers, runtime.GOMAXPROCS(0))
	s.FixedWorkers = given
	for _, name := range []string{"tags", "race", "short"} {
		if value, given := c.Flag(name); given {
			s.Flags = append(s.Flags, strings.TrimSuffix("-"+name+"="+value, "=true"))
		}
	}
	if c.Settings.Peaks {
		if err := c.WrapTools("compile", "link"); err != nil {
			return err
		}
	}
	return writeJSON(filepath.Join(c.Folder, recordFile), s)
}

// A peak is the most memory that one run of a tool held.
type peak struct {
	// Folder is that of its output, which tells the action.
	Folder, Tool string
	Bytes        int64
}

const peakSuffix = ".peak"

func notePeak(t *Tool, next func() int) int {
	status := next()
	if output := t.Flag("-importcfg"); t.Of.Settings.Peaks && output != "" && t.result.Resident > 0 {
		p := peak{Folder: filepath.Dir(output), Tool: t.Name(), Bytes: t.result.Resident}
		_ = writeJSON(filepath.Join(t.Of.Folder, filepath.Base(p.Folder)+p.Tool+peakSuffix), p) // it is then unknown
	}
	return status
}

// Collect writes a file in the folder of a run for each go command that came as far as its actions.
// It writes all that it can even when there is an error.
func (s *Shim) Collect(run string) error {
	folders, err := os.ReadDir(s.settings.Records)
	var records []*actiongraph.Record
	for _, folder := range folders {
		r, readErr := readRecord(filepath.Join(s.settings.Records, folder.Name()))
		if readErr == nil {
			records = append(records, r)
		} else if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, fmt.Errorf("the record of a go command: %w", readErr))
		}
	}
	slices.SortFunc(records, func(a, b *actiongraph.Record) int { return a.Start.Compare(b.Start) })
	for i, r := range records {
		name := fmt.Sprintf("go-%0*d.json", len(strconv.Itoa(len(records))), i+1)
		err = errors.Join(err, writeJSON(filepath.Join(run, name), actiongraph.Kept{Record: *r}))
	}
	return err
}

func readRecord(folder string) (*actiongraph.Record, error) {
	var s started
	if err := readJSON(filepath.Join(folder, recordFile), &s); err != nil {
		return nil, err
	}
	var actions []struct {
		actiongraph.Action
		Objdir string
	}
	if err := readJSON(s.Graph, &actions); err != nil {
		return nil, err
	}
	peaks := readPeaks(folder)
	r := &s.Record
	for _, a := range actions {
		if !a.TimeStart.IsZero() && a.TimeStart.Before(r.Start) {
			return nil, fs.ErrNotExist // the user's own file, from an earlier command
		}
		if len(a.Cmd) > 0 {
			a.Cmd = []string{""} // that there was one is all that matters
		}
		switch a.Mode {
		case "build":
			a.Peak = peaks[peak{Folder: filepath.Clean(a.Objdir), Tool: "compile"}]
		case "link":
			a.Peak = peaks[peak{Folder: filepath.Clean(a.Objdir), Tool: "link"}]
		case "test run":
			stem := filepath.Join(folder, testFile(a.Package))
			log, logErr := os.ReadFile(stem + logSuffix)
			_, probedErr := os.Stat(stem + probedSuffix)
			a.Tests = string(log)
			a.NotStarted = probedErr == nil && logErr != nil
		}
		r.Actions = append(r.Actions, a.Action)
	}
	addModules(r, s.Env)
	return r, nil
}

// readPeaks returns the bytes for each peak without them.
func readPeaks(folder string) map[peak]int64 {
	peaks := map[peak]int64{}
	entries, _ := os.ReadDir(folder) // it has just been read from
	for _, entry := range entries {
		var p peak
		if filepath.Ext(entry.Name()) == peakSuffix && readJSON(filepath.Join(folder, entry.Name()), &p) == nil {
			peaks[peak{Folder: p.Folder, Tool: p.Tool}] = p.Bytes
		}
	}
	return peaks
}
