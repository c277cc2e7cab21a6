//go:build unix

package passtime_test

import (
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/internal/record/goroutine"
)

func init() {
	endings["interrupt"] = func() {
		passtime.Start("slow").Detail("big.go")
		_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
		select {}
	}
	endings["exec"] = func() {
		_ = passtime.Flush()
		_ = syscall.Exec("/bin/sh", []string{"sh", "-c", "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done; echo done"}, nil)
	}
	endings["full disk"] = func() {
		signal.Ignore(syscall.SIGXFSZ)
		info, _ := os.Stat("out.json")
		limit := syscall.Rlimit{}
		_ = syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit)
		setTo(&limit.Cur, info.Size()+100)
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)
	}
}

// setTo allows for the systems where a limit is signed.
func setTo[N int64 | uint64](limit *N, n int64) { *limit = N(n) }

func TestInterruptReportsAndThenKills(t *testing.T) {
	for env, want := range map[string]int{"-time-passes -time-on-interrupt": 1, "-time-passes": 0} {
		r := run(t, t.TempDir(), env, "-ending=interrupt")
		_, problems, _ := strings.Cut(r.stderr, "Problems:")
		if !goroutine.Quick() { // which is the one problem then
			_, problems, _ = strings.Cut(strings.TrimSpace(problems), "\n")
		}
		if strings.Count(r.stderr, "slow [big.go], open for") != want || problems != "" || r.exit != -1 {
			t.Errorf("%s: %+v", env, r)
		}
	}
}

func TestShortWriteLeavesTheFileAsItWas(t *testing.T) {
	dir, env := t.TempDir(), "-time-passes -time-format=json -info-output-file=out.json"
	run(t, dir, env)
	before, _ := os.ReadFile(dir + "/out.json")
	r := run(t, dir, env, "-ending=full disk")
	if after, _ := os.ReadFile(dir + "/out.json"); len(before) == 0 || string(after) != string(before) ||
		!strings.Contains(r.stderr, `"name":"parse"`) {
		t.Errorf("got %s\nand %+v", after, r)
	}
}

func TestProfilerDoesNotOutliveExec(t *testing.T) {
	if r := run(t, t.TempDir(), "-time-profile", "-ending=exec"); r.stdout != "done\n" || r.exit != 0 {
		t.Errorf("got %+v", r)
	}
}
