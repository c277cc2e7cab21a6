package profile_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	runtimepprof "runtime/pprof"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/internal/record/clock"
)

// Flags are global, so each test runs this binary as a program.
func TestMain(m *testing.M) {
	if os.Getenv("PASSTIME_TEST_PROGRAM") == "" {
		os.Exit(m.Run())
	}
	own := flag.String("cpuprofile", "", "")
	passtime.RegisterFlags(nil)
	flag.Parse()
	if *own != "" {
		file, _ := os.Create(*own)
		if runtimepprof.StartCPUProfile(file) != nil {
			os.Exit(1)
		}
	}
	span := passtime.Start("parse").Detail("a.go")
	burn(200 * time.Millisecond)
	span.End()
	_ = passtime.Flush()
	if *own != "" {
		runtimepprof.StopCPUProfile()
	}
	passtime.Exit(0)
}

func TestFlags(t *testing.T) {
	if clock.ProcessCPU() == 0 {
		t.Skip("this system has no CPU profiler")
	}
	for _, c := range []struct{ env, args, want, file string }{
		{args: "-time-profile -time-format=table", want: "Hottest functions"},
		{env: "-time-profile", want: "too few samples"},
		{args: "-time-format=llvm -time-profile -time-cpu", want: "  ---User Time---   --User+System--"},
		{args: "-time-profile -time-profile-file=cpu.pprof", want: "a.go", file: "cpu.pprof"},
		{env: "-time-profile", args: "-cpuprofile=own.pprof", want: "is using the CPU profiler itself", file: "own.pprof"},
		{env: "-time-profile-file=all/ -time-format=json", want: `"sampled":true`, file: "all/*.pprof"},
	} {
		self, _ := os.Executable()
		cmd := exec.Command(self, strings.Fields(c.args)...)
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "PASSTIME_TEST_PROGRAM=1", "PASSTIME="+c.env, "GORACE=atexit_sleep_ms=0")
		out, err := cmd.CombinedOutput()
		if err != nil || !strings.Contains(string(out), c.want) ||
			strings.Count(string(out), "Outside any timer")+strings.Count(string(out), "More: ") != 1 {
			t.Errorf("%+v: %v\n%s", c, err, out)
		}
		if c.file == "" {
			continue
		}
		files, _ := filepath.Glob(filepath.Join(cmd.Dir, c.file))
		if len(files) != 1 {
			t.Fatalf("%+v: files %q", c, files)
		}
		data, _ := os.ReadFile(files[0])
		if p, err := pprof.ParseData(data); err != nil || !strings.Contains(p.String(), "input:[a.go] pass:[parse]") {
			t.Errorf("%+v: %v\n%v", c, err, p)
		}
	}
}
