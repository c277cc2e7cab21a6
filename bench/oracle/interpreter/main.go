// Interpreter runs the program that is described on its standard input.
// It prints how many nanoseconds that took, and how many its passes lost to other work on the machine.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/pprof"
	"runtime/trace"
	"time"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/bench/oracle/internal/program"
)

var (
	halved    = flag.String("halve", "", "the `pass` that takes half as long")
	withSpans = flag.Bool("spans", true, "start a span for each pass; without, the run needs -time-schedule")
)

func main() {
	flag.Parse()
	var p program.Program
	check(json.NewDecoder(os.Stdin).Decode(&p))
	if !*withSpans {
		awaitRecording()
	}
	start := time.Now()
	run(p.Steps)
	elapsed := time.Since(start)
	check(passtime.Flush())
	fmt.Println(int64(elapsed), lost.Load())
}

// awaitRecording starts the samples, and waits for the trace, which without a span begins only after a while.
func awaitRecording() {
	check(pprof.StartCPUProfile(io.Discard))
	for !trace.IsEnabled() {
		time.Sleep(time.Millisecond)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// sites has each copy of joins.go.
var sites []map[program.Way]func(*program.Join)

func run(steps []program.Step) {
	for _, s := range steps {
		runStep(s)
	}
}

func runStep(s program.Step) {
	if *withSpans && s.Pass != "" {
		defer passtime.Start(s.Pass).Detail(s.Input).End()
	}
	share := time.Duration(1)
	if s.Pass != "" && s.Pass == *halved {
		share = 2
	}
	if pass := passes[s.Pass]; pass != nil {
		pass(s.Sleep/share, s.Compute/share)
	}
	if s.Join != nil {
		j := *s.Join
		if j.Way == program.Timer {
			j.Delay /= share
		}
		sites[j.Site%len(sites)][j.Way](&j)
	}
}
