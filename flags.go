package passtime

import (
	"flag"
	"fmt"
	"os"

	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/output/global"
	"github.com/passtime/passtime/internal/output/recording"
)

func init() {
	_ = global.Update(func(v *config.Values) error { // no other profile can be running yet
		v.Run = recording.RunFolder()
		for _, err := range v.ParseEnv(os.Getenv("PASSTIME")) {
			output.Warn(os.Stderr, fmt.Errorf("passtime: PASSTIME: %w", err))
		}
		return nil
	})
}

// RegisterFlags defines the library's flags in fs, or in [flag.CommandLine] if fs
// is nil, skipping any that the program has already defined. Each takes effect as
// it is parsed, and overrides PASSTIME.
func RegisterFlags(fs *flag.FlagSet) {
	if fs == nil {
		fs = flag.CommandLine
	}
	global.Register(fs)
}

// Configure sets flags without a FlagSet, as in Configure("-time-passes"). Flags
// that it is not given keep their values. On an error, nothing changes.
func Configure(args ...string) error {
	if err := global.Update(func(v *config.Values) error { return v.Parse(args) }); err != nil {
		return fmt.Errorf("passtime: %w", err)
	}
	return nil
}
