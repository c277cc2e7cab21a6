package report

import (
	"io"

	"github.com/passtime/passtime/internal/render/view"
)

// WriteText writes one table for each group that has rows, in the layout of
// LLVM's -time-passes. The wall column is Self. Notes on parallelism, open
// spans and problems follow the tables.
func WriteText(w io.Writer, s *Snapshot) error {
	return view.Of(Describe(s), view.Options{}).WriteText(w)
}

// WriteTable writes a verdict, and then one table for each group that has rows. Groups and
// rows come costliest first: by CPU time if there is any, and otherwise by Self. It shows
// count, self, total, mean, percentiles, max and the slowest input, and any waiting, CPU
// time, allocation and peak. With samples, the hottest functions of the costliest rows follow.
//
// The share is of the group, or with samples of all rows. The mean is the Self of an
// ended run.
func WriteTable(w io.Writer, s *Snapshot) error {
	return view.Of(Describe(s), view.Options{}).WriteTable(w)
}

// WriteTree writes the call tree, costliest first: by CPU time if there is any, and
// otherwise by work. Work is a node's Total, so work / elapsed is the parallelism that it
// reached. CPU time and allocation include everything beneath, as work does.
func WriteTree(w io.Writer, s *Snapshot) error {
	return view.Of(Describe(s), view.Options{}).WriteTree(w)
}
