package place

import (
	"reflect"
	"runtime"

	"github.com/passtime/passtime/internal/record/marks"
)

// A Frame is one entry of a call stack. The runtime gives each inlined call its own.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	// StartLine is that of the function or, where that is not known, Line.
	StartLine int `json:"start_line"`
}

// FrameAt describes an entry of one of this process's call stacks.
func FrameAt(pc uintptr) Frame {
	at, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	f := Frame{marks.FunctionName(at.Function), at.File, at.Line, at.Line}
	// No exported field has it for a function that was inlined.
	if field := reflect.ValueOf(&at).Elem().FieldByName("startLine"); field.CanInt() && field.Int() > 0 {
		f.StartLine = int(field.Int())
	}
	return f
}
