package output

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/passtime/passtime/internal/render/clean"
)

// Program returns the name of the running program.
func Program() string { return program }

// program is read once, since the program may change its arguments while a snapshot is being taken.
var program = readProgram()

func readProgram() string {
	if len(os.Args) == 0 || os.Args[0] == "" {
		return "program"
	}
	return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
}

// UniqueName returns a name for a file of this process's. It has a random part, since process ids repeat in a long build, and
// across containers.
func UniqueName(suffix string) string {
	return fmt.Sprintf("%s.%d.%08x%s", Program(), os.Getpid(), rand.Uint32(), suffix)
}

// Warn prints an error on one line.
func Warn(stderr io.Writer, err error) { _, _ = fmt.Fprintln(stderr, clean.Printable(err.Error())) }
