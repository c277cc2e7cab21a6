package recording

import (
	"fmt"
	"strings"
)

// A Notice is something that the user is to hear of at once. The program's standard error is not
// passtime's under passtime run, so there it is the ending of an empty file, which even a full disk takes.
type Notice string

// The notices.
const (
	Asleep      Notice = ".asleep"
	DiskFull    Notice = ".disk-full"
	CannotWrite Notice = ".cannot-write"
	TracerTaken Notice = ".tracer-taken"
	TraceBroken Notice = ".trace-broken"
)

var sentences = map[Notice]string{
	Asleep: "all goroutines of %s are asleep. Unless it is waiting for a timer, that is a deadlock, " +
		"which Go cannot detect in a program that is traced. Ctrl-C ends it",
	DiskFull:    "the disk is full, so the recording of %s ends here. The report has what was written",
	CannotWrite: "the recording of %s cannot be written, and ends here. The report has what was written",
	TracerTaken: "%s has both Go's execution trace and its flight recorder, so there is no schedule and no CPU time by pass",
	TraceBroken: "%s was too busy to keep up with its execution trace, so the schedule ends here",
}

// About returns the notice as a sentence about a program, or "" if it is none.
func (n Notice) About(program string) string {
	if sentences[n] == "" {
		return ""
	}
	return fmt.Sprintf(sentences[n], program)
}

// ProgramOf returns the name of the program that wrote a file, given the file's name without its ending.
func ProgramOf(stem string) string {
	parts := strings.Split(stem, ".")
	return strings.Join(parts[:max(1, len(parts)-2)], ".")
}
