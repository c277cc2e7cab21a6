package analyzers

import (
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"

	_ "github.com/passtime/passtime" // reads PASSTIME
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/output/global"
	"github.com/passtime/passtime/registry"
)

// spoolVariable tells a child process that it is one, and where to save its times.
const spoolVariable = "PASSTIME_ANALYZERS_SPOOL"

// Main is the main function of a tool whose driver is multichecker.Main or
// unitchecker.Main. It instruments the analyzers, adds the library's flags and
// -time-concurrency (see [Options.Concurrency]) to the driver's, and exits with
// the driver's status.
//
//	mytool -time-passes ./...          the driver as usual, then one report
//	mytool -time-passes go vet ./...   go vet -vettool=mytool, then one report
//
// The second form merges the processes that go vet starts, and keeps go vet
// from answering out of its cache.
//
// Since the driver never returns, a report needs a process that outlives it.
// When one is asked for, Main runs the program again as a child, so whatever the
// program does before Main happens twice. Otherwise it just calls the driver.
func Main(driver func(...*analysis.Analyzer), list ...*analysis.Analyzer) {
	os.Exit(drive(func() { driver(list...) }, list))
}

// MainSingle is [Main] for singlechecker.Main.
func MainSingle(driver func(*analysis.Analyzer), a *analysis.Analyzer) {
	os.Exit(drive(func() { driver(a) }, []*analysis.Analyzer{a}))
}

func drive(driver func(), list []*analysis.Analyzer) (status int) {
	var options Options
	fs := timingFlags(&options, list)
	line, err := parseCommandLine(fs, os.Args[1:])
	if err != nil {
		warn(err)
		return 2
	}
	v, _ := global.Current()
	wanted := v.Wanted()
	dir := os.Getenv(spoolVariable)
	_ = os.Unsetenv(spoolVariable) // a tool that an analyzer starts is not our child

	switch {
	case (wanted || dir != "" || v.Run != "") && slices.Equal(line.rest, []string{"-V=full"}):
		// go vet keys its cache on this line, and a cached package has no times.
		fmt.Printf("%s version devel buildID=%s\n", program(), rand.Text())
		return 0
	case dir == "" && (wanted || line.isGoVet()):
		return supervise(line, v)
	}

	var sp *spool
	if dir != "" || v.Run != "" {
		sp = &spool{reg: registry.Default(), dir: dir}
		if line.isUnit() {
			sp.asked = list
		}
	}
	if dir != "" {
		global.OnInterrupt(sp.saveNow)
	}
	if line.isUnit() && options.Concurrency == 0 {
		options.Concurrency = 1 // the build system already runs one process for each core
	}
	options.instrument(list, sp)
	fs.VisitAll(func(f *flag.Flag) {
		if flag.Lookup(f.Name) == nil {
			flag.Var(f.Value, f.Name, f.Usage)
			flag.Lookup(f.Name).DefValue = f.DefValue
		}
	})
	driver()
	return 0
}

func program() string { return filepath.Base(os.Args[0]) }

func warn(err error) { output.Warn(os.Stderr, fmt.Errorf("%s: %w", program(), err)) }
