// Readbench measures "passtime report" on clang traces of about 1 MB each,
// against decoding the same files into structs with encoding/json on the same
// cores. It needs clang++ and a C++ library. From the repository's root:
//
//	go run ./internal/readbench
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("readbench: ")
	files := flag.Int("files", 500, "how many traces to read")
	rounds := flag.Int("rounds", 5, "how often to run each command; the median is shown")
	clang := flag.String("clang", "clang++-22", "the compiler")
	keep := flag.String("dir", "", "build the corpus in this `folder`, and keep it")
	baseline := flag.String("baseline", "", "only decode the files of this `folder` with encoding/json")
	flag.Parse()

	var err error
	switch {
	case *files < 1 || *rounds < 1:
		log.Fatal("-files and -rounds must be positive")
	case *baseline != "":
		err = decodeAll(*baseline)
	default:
		err = measure(*keep, *clang, *files, *rounds)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func measure(dir, clang string, files, rounds int) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "readbench"); err != nil {
			return err
		}
		defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	}
	corpus, size, err := makeCorpus(dir, clang, files)
	if err != nil {
		return err
	}
	passtime := filepath.Join(dir, "passtime.exe")
	if out, err := exec.Command("go", "build", "-o", passtime, "github.com/passtime/passtime/cmd/passtime").CombinedOutput(); err != nil {
		return fmt.Errorf("building passtime: %w\n%s", err, out)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}

	commands := []struct {
		name  string
		args  []string
		times []time.Duration
		peak  int64
	}{
		{name: "encoding/json", args: []string{self, "-baseline", corpus}},
		{name: "passtime table", args: []string{passtime, "report", corpus}},
		{name: "passtime json", args: []string{passtime, "report", "-format=json", corpus}},
	}
	// Taking turns spreads any drift of the machine over all the commands.
	for range rounds {
		for i := range commands {
			c := &commands[i]
			cmd := exec.Command(c.args[0], c.args[1:]...)
			cmd.Stderr = os.Stderr
			start := time.Now()
			if err := cmd.Run(); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			c.times, c.peak = append(c.times, time.Since(start)), max(c.peak, peakMemory(cmd.ProcessState))
		}
	}
	fmt.Printf("%d traces, %.0f MB, %d cores, median of %d\n", files, float64(size)/1e6, runtime.GOMAXPROCS(0), rounds)
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
	}
	for _, c := range commands {
		peak := "unknown"
		if c.peak > 0 {
			peak = fmt.Sprintf("%.0f MiB", float64(c.peak)/(1<<20))
		}
		fmt.Printf("%-15s %7.2f s  %5.2fx  peak memory %s\n", c.name, median(c.times), median(commands[0].times)/median(c.times), peak)
	}
	return nil
}

// decodeAll is the baseline. It only decodes, and keeps nothing.
func decodeAll(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for _, entry := range entries {
		g.Go(func() error {
			data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return err
			}
			var trace struct {
				Events []struct {
					PID   int     `json:"pid"`
					TID   int     `json:"tid"`
					Phase string  `json:"ph"`
					Start float64 `json:"ts"`
					Dur   float64 `json:"dur"`
					Name  string  `json:"name"`
					Args  struct {
						Detail string `json:"detail"`
					} `json:"args"`
				} `json:"traceEvents"`
			}
			return json.Unmarshal(data, &trace)
		})
	}
	return g.Wait()
}
