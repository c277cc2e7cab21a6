package analyzers

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"

	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// A spool saves a process's times where its parent will find them.
//
// The driver exits without warning, but never while it has a Run outstanding.
// So whenever the last outstanding Run ends, the spool appends a drain to its
// file before that Run returns.
type spool struct {
	reg *registry.Registry
	dir string

	mu          sync.Mutex
	outstanding int      // runs that are queueing or running
	file        *os.File // made on first use, and closed by the exit
	failed      bool
}

func (s *spool) begin() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outstanding++
}

// end follows the end of the run's span. A panic ends the process whatever
// else is outstanding, so it is a last chance too.
func (s *spool) end(panicking bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outstanding--
	if s.failed || s.outstanding > 0 && !panicking {
		return
	}
	if err := s.save(); err != nil {
		s.failed = true
		log.Printf("the timing report will be incomplete: %v", err)
	}
}

func (s *spool) save() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, "*.json"); err != nil {
			return err
		}
	}
	return report.WriteJSON(s.file, s.reg.Drain())
}

// readSpools merges what the processes saved in dir, and returns nil if none
// saved anything. It returns all that it could read even when there is an error.
func readSpools(dir string) (*report.Snapshot, error) {
	entries, err := os.ReadDir(dir)
	if len(entries) == 0 {
		return nil, err
	}
	var all []*report.Snapshot
	for _, entry := range entries {
		s, readErr := readSpool(filepath.Join(dir, entry.Name()))
		all, err = append(all, s), errors.Join(err, readErr)
	}
	return report.Merge(all...), err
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
