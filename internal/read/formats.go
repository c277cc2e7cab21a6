package read

import (
	"io"

	"github.com/passtime/passtime/internal/read/gotrace"
	"github.com/passtime/passtime/internal/render/phrase"
)

// A format is one kind of input. A file may hold any mixture of them, so each
// format sees all of its lines or all of its JSON documents, and passes on to the
// reader what it recognizes.
type format struct {
	about     string
	lines     func(*reader) lineParser     // called for each file; nil for JSON
	documents func(*reader) documentParser // called for each reader; nil for text
	// A binary format is a whole file, which is told by its first bytes.
	is    func(head []byte) bool
	whole func(*reader, io.Reader, []byte) error
}

// formats is in the order in which they may claim a document.
var formats = []format{
	// Its text has the layout of -time-passes, whose parser passes it on.
	{about: "MLIR's -mlir-timing", documents: func(r *reader) documentParser { return &mlirParser{r: r} }},
	{about: "the go command's -debug-actiongraph", documents: func(r *reader) documentParser { return &actionParser{r: r} }},
	{about: "a Chrome trace", documents: func(r *reader) documentParser { return &traceParser{r: r} }},
	{about: "snapshot JSON", documents: func(r *reader) documentParser { return &snapshotParser{r: r} }},
	{about: "LLVM's -time-passes text", lines: newTableParser},
	{about: "LLVM's -stats text", lines: newStatsTextParser},
	{about: "LLVM's -stats-json", documents: func(r *reader) documentParser { return &statsParser{r: r} }},
	{about: "clang-tidy's -store-check-profile", documents: func(r *reader) documentParser { return &tidyParser{r: r} }},
	{about: "the Go compiler's -d=ssa/all/time or mem", lines: newGoPassParser},
	{about: "the Go compiler's -bench", lines: newGoPhaseParser},
	{about: "the go command's -json", documents: func(r *reader) documentParser { return &goEventParser{r: r} }},
	{about: "a Go execution trace", is: gotrace.Is, whole: (*reader).readExecutionTrace},
}

// Formats lists what can be read, for people.
func Formats() (names []string) {
	for _, f := range formats {
		names = append(names, f.about)
	}
	return names
}

// Known is [Formats] as a phrase.
func Known() string { return phrase.Either(Formats()) }

// A lineParser reads a format that is text.
type lineParser interface {
	// line may return a fault in the line, and is still given the next.
	line(text []byte, offset int64) error
	end(offset int64)
}

// A documentParser reads a format that is JSON, whose kind may show only as its
// keys go by.
type documentParser interface {
	begin()
	// member takes a member of the top-level object. The value is valid until it returns.
	member(key string, value []byte) error
	// end is given the fault that cut the document short, if any. It reports whether
	// the document was of this format, and then what is wrong with it. Unless a
	// part was streamed, the stream has the whole document marked, or after a fault
	// is back at its start.
	end(fault error) (mine bool, err error)
}

// A streamer is a documentParser with values that are too long to hold.
type streamer interface {
	// stream may consume the value of a key, or with key "" a top-level array.
	stream(key string) (consumed bool, err error)
}
