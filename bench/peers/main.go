// Command peers compares the cost of one passtime span with that of other
// timers, in one run. From the root of the repository:
//
//	go run -C bench/peers .
//
// The Go timers are the benchmarks of this package. LLVM's and MLIR's are in
// llvm/peers.cpp, which needs a C++ compiler ($CXX, or c++) and Debian's
// llvm-22-dev and libmlir-22-dev; -llvm-config= leaves them out.
//
// Every round runs each benchmark once, so a slow spell of the machine spreads
// over them all. Benchstat then prints the medians, as times and in floors: a
// floor is two reads of the cycle counter, in the same language and round.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

type options struct {
	rounds     int
	benchtime  time.Duration
	llvmConfig string
	output     string
}

func main() {
	var o options
	flag.IntVar(&o.rounds, "rounds", 10, "run each benchmark `n` times")
	flag.DurationVar(&o.benchtime, "benchtime", 200*time.Millisecond, "the least time for each benchmark in a round")
	flag.StringVar(&o.llvmConfig, "llvm-config", "llvm-config-22", "the `program` that locates LLVM and MLIR; empty leaves them out")
	flag.StringVar(&o.output, "o", "", "also write the results of every round to `file`")
	flag.Parse()
	if flag.NArg() > 0 || o.rounds < 1 || o.benchtime <= 0 {
		fmt.Fprintln(os.Stderr, "peers: takes no arguments, and -rounds and -benchtime must be above zero")
		os.Exit(2)
	}
	if err := compare(os.Stdout, os.Stderr, o); err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

// A suite is a program that prints benchmark results, with a floor among them.
type suite struct {
	language string
	command  []string
}

func compare(stdout, progress io.Writer, o options) (err error) {
	dir, err := os.MkdirTemp("", "passtime-peers")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	_, _ = fmt.Fprintln(progress, "building")
	suites, err := build(dir, o)
	if err != nil {
		return err
	}
	var results bytes.Buffer
	for round := range o.rounds {
		_, _ = fmt.Fprintf(progress, "round %d of %d\n", round+1, o.rounds)
		for _, s := range suites {
			out, err := run(s.command...)
			if err != nil {
				return err
			}
			if err := addFloors(&results, s.language, out); err != nil {
				return err
			}
		}
	}
	file := cmp.Or(o.output, filepath.Join(dir, "results.txt"))
	if err := os.WriteFile(file, results.Bytes(), 0o666); err != nil {
		return err
	}
	tables, err := run("go", "tool", "benchstat", "-ignore", "pkg", "-filter", ".unit:(ns/op OR floors OR allocs/op)", "median="+file)
	if err != nil {
		return err
	}
	for line := range strings.Lines(tables) {
		if !strings.Contains(line, "geomean") { // a mean of unlike things says nothing
			if _, err := io.WriteString(stdout, line); err != nil {
				return err
			}
		}
	}
	return nil
}

func build(dir string, o options) ([]suite, error) {
	goProgram, cxxProgram := filepath.Join(dir, "go.exe"), filepath.Join(dir, "cxx.exe")
	if _, err := run("go", "test", "-c", "-o", goProgram, "."); err != nil {
		return nil, err
	}
	suites := []suite{
		{"Go", []string{goProgram, "-test.run=^$", "-test.bench=.", "-test.benchmem", "-test.benchtime=" + o.benchtime.String()}},
	}
	if o.llvmConfig == "" {
		return suites, nil
	}
	flags, err := run(o.llvmConfig, "--cxxflags", "--ldflags", "--libs", "core", "support")
	if err == nil {
		compile := []string{
			cmp.Or(os.Getenv("CXX"), "c++"), "-O2", "-DNDEBUG", "-o", cxxProgram, filepath.Join("llvm", "peers.cpp"), "-lMLIRSupport",
		}
		_, err = run(append(compile, strings.Fields(flags)...)...)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\ninstall llvm-22-dev and libmlir-22-dev, or leave LLVM and MLIR out with -llvm-config=", err)
	}
	return append(suites, suite{"C++", []string{cxxProgram, strconv.FormatInt(o.benchtime.Nanoseconds(), 10)}}), nil
}

func run(command ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		said := strings.TrimRight("\n"+string(out)+stderr.String(), "\n")
		return "", fmt.Errorf("%s: %w%s", command[0], err, said)
	}
	return string(out), nil
}
