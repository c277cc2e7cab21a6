package passtime

import (
	"os"

	"github.com/passtime/passtime/internal/output/global"
)

// Flush drains the global registry and writes what the flags asked for, so calling
// it twice prints nothing twice. If they asked for nothing, it does nothing.
// Deferred calls don't run at [os.Exit], so call it before that, or use [Exit].
//
// Reports that processes append to one file do not interleave. If the file cannot be
// written, the report goes to stderr instead. Flush prints any error as well as
// returning it.
func Flush() error { return global.Flush() }

// Exit calls [Flush], and then [os.Exit] with the code, even if Flush failed.
func Exit(code int) {
	_ = Flush()
	os.Exit(code)
}
