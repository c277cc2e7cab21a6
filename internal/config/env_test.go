package config

import (
	"testing"
	"time"

	"github.com/passtime/passtime/internal/output"
)

func TestParseEnv(t *testing.T) {
	for env, c := range map[string]struct {
		change   func(*Values)
		warnings int
	}{
		`--stats -time-trace-granularity 7`:       {func(v *Values) { v.Stats, v.Granularity = true, 7*time.Microsecond }, 0},
		`-info-output-file='C:\my dir\out'`:       {func(v *Values) { v.OutputFile = output.NewPath(`C:\my dir\out`) }, 0},
		`1 -nonesuch -stats=maybe -time-passes`:   {func(v *Values) { v.TimePasses = true }, 3},
		`-time-cpu -stats -time-trace-file="open`: {func(v *Values) { v.CPU, v.Stats = true, true }, 1},
		`-time-format`: {func(*Values) {}, 1},
	} {
		got, want := Defaults(), Defaults()
		c.change(&want)
		if warnings := got.ParseEnv(env); got != want || len(warnings) != c.warnings {
			t.Errorf("%s: %+v, %v", env, got, warnings)
		}
	}
}

func FuzzParseEnv(f *testing.F) {
	f.Add(`-time-passes -time-cpu --time-format table -info-output-file="a b" -time-trace-granularity=9`)
	f.Fuzz(func(t *testing.T, env string) {
		v := Defaults()
		v.ParseEnv(env)
		if v.Granularity < 0 || new(Values).Parse([]string{"-time-format=" + v.Format}) != nil {
			t.Errorf("%q gave %+v", env, v)
		}
	})
}
