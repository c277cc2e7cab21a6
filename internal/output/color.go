package output

import (
	"io"
	"io/fs"
	"os"
	"runtime"
)

// WantsColor reports whether w is a terminal that takes colors, and NO_COLOR does not forbid them.
func WantsColor(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return false
	}
	// Windows's older console prints escape sequences as they are.
	if runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice != 0
}
