package passtime

import (
	"flag"
	"fmt"
	"os"

	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/internal/output"
)

func init() {
	if env := os.Getenv("PASSTIME"); env != "" {
		_ = config.Update(func(v *config.Values) error { // no other profile can be running yet
			for _, err := range v.ParseEnv(env) {
				output.Warn(os.Stderr, fmt.Errorf("passtime: PASSTIME: %w", err))
			}
			return nil
		})
	}
}

// RegisterFlags defines the library's flags in fs, or in [flag.CommandLine] if fs
// is nil, skipping any that the program has already defined. Each takes effect as
// it is parsed, and overrides PASSTIME.
func RegisterFlags(fs *flag.FlagSet) {
	if fs == nil {
		fs = flag.CommandLine
	}
	config.Register(fs)
}

// Configure sets flags without a FlagSet, as in Configure("-time-passes"). Flags
// that it is not given keep their values. On an error, nothing changes.
func Configure(args ...string) error {
	if err := config.Update(func(v *config.Values) error { return v.Parse(args) }); err != nil {
		return fmt.Errorf("passtime: %w", err)
	}
	return nil
}
