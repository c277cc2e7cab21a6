package rules

import "io"

// A Metric is a number that timers are ranked by.
type Metric string

// The metrics. The zero value is CPU time if there is any, and otherwise wall time.
const (
	CPU    Metric = "cpu"
	Wall   Metric = "wall"
	Memory Metric = "memory"
)

// The kinds of problem that say how much self time came from inputs which lack what
// others in the same sum have.
const (
	NoCPU     = "mixed-no-cpu"
	Unsampled = "mixed-unsampled"
)

// A View is a Writer that tells package report's table and tree what their signatures
// have no room for. Any other Writer is a View with no options.
type View struct {
	io.Writer
	Metric Metric
	// Caution, unless it is empty, is that of the whole which the snapshot is a part of.
	Caution string
	// OnlyCautions leaves out all but the lines that say why a number may mislead.
	OnlyCautions bool
}

// ViewOf returns w as a View.
func ViewOf(w io.Writer) View {
	if v, ok := w.(View); ok {
		return v
	}
	return View{Writer: w}
}
