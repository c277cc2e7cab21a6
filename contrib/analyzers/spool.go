package analyzers

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/passtime/passtime/internal/output/global"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// The endings of a process's files.
const (
	timesSuffix   = ".json"
	profileSuffix = ".pprof"
)

// A spool saves a process's times where its parent will find them.
//
// The driver exits without warning, but never while it has a Run outstanding.
// So whenever the last outstanding Run ends, the spool appends a drain to its
// file before that Run returns, unless another Run is sure to follow.
type spool struct {
	reg *registry.Registry
	dir string // empty if only passtime run is to have the times
	// In a process that has one package, asked holds the analyzers that the driver was given.
	// Any other runs only for the sake of one of them, which follows unless a Run fails.
	asked []*analysis.Analyzer

	mu          sync.Mutex
	outstanding int      // runs that are queueing or running
	file        *os.File // made on first use, and closed by the exit
	failed      bool     // to save
	runFailed   bool
}

func (s *spool) begin() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outstanding++
}

// end follows the end of the run's span. A panic ends the process whatever
// else is outstanding, so it is a last chance too.
func (s *spool) end(a *analysis.Analyzer, err error, panicking bool) {
	// A drain with samples takes longer than most runs, so the runs that are ready begin first.
	runtime.Gosched()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outstanding--
	s.runFailed = s.runFailed || err != nil
	followed := s.asked != nil && !s.runFailed && !slices.Contains(s.asked, a)
	if s.outstanding == 0 && !followed || panicking {
		s.save()
	}
}

// saveNow is for a process that a signal is about to end.
func (s *spool) saveNow() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.save()
}

func (s *spool) save() {
	if s.failed {
		return
	}
	if err := s.write(); err != nil {
		s.failed = true
		log.Printf("the timing report will be incomplete: %v", err)
	}
}

func (s *spool) write() (err error) {
	_, probes := global.Current()
	_ = probes.Sync(os.Stderr) // it has printed any error, and the times are still worth having
	if s.dir == "" {
		return nil
	}
	if s.file == nil {
		s.file, err = os.CreateTemp(s.dir, "*"+timesSuffix)
		if err != nil {
			return err
		}
	}
	// Any drain may be the last, so it must know all that was allocated.
	if err := report.WriteJSON(s.file, (*record.Registry)(s.reg).Drain(record.Complete)); err != nil || probes.Profile() == nil {
		return err
	}
	return saveProfile(probes.Profile(), strings.TrimSuffix(s.file.Name(), timesSuffix)+profileSuffix)
}

// readSpools merges what the processes saved in dir, and returns nil if none
// saved anything. It returns all that it could read even when there is an error.
func readSpools(dir string) (*report.Snapshot, error) {
	names, err := filesIn(dir, timesSuffix)
	if len(names) == 0 {
		return nil, err
	}
	var all []*report.Snapshot
	for _, name := range names {
		s, readErr := readSpool(name)
		all = append(all, s)
		err = errors.Join(err, readErr)
	}
	return report.Merge(all...), err
}

func filesIn(dir, suffix string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	return names, err
}

func readSpool(name string) (*report.Snapshot, error) {
	data, err := os.ReadFile(name)
	// A process that was killed may have left half a line.
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	if err != nil || len(data) == 0 {
		return nil, err
	}
	s, err := report.ReadJSON(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}
