package read

import (
	"io"
	"path/filepath"
	"regexp"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/read/gotrace"
	"github.com/passtime/passtime/internal/render/view"
)

// uniqueRE matches what passtime adds to a program's name, for a file in a folder.
var uniqueRE = regexp.MustCompile(`\.\d+\.[0-9a-f]{8}\.trace$`)

func (r *reader) readExecutionTrace(src io.Reader, head []byte) error {
	name := uniqueRE.ReplaceAllString(filepath.Base(r.result.File.Name()), "")
	t, err := gotrace.Read(src, head, gotrace.Options{Name: name, Events: r.opts.Events})
	if err != nil {
		return err
	}
	r.addExecutionTrace(t)
	return nil
}

func (r *reader) addExecutionTrace(t *gotrace.Trace) {
	r.warnOnce(t.Warnings)
	r.nextPart()
	r.result.source = executionTrace
	if r.opts.Tree {
		t.Snapshot.Tree = analyze.Tree(t.Snapshot)
	}
	r.found.part().add(&analyze.Summary{Snapshot: t.Snapshot, Options: view.Options{Schedule: t.Schedule}})
}
