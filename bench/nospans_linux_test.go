package bench

import (
	"bufio"
	"flag"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var unspanned = flag.String("program", "", "the `package and arguments` that BenchmarkNoSpans gives go run, in the folder of -in")

// BenchmarkNoSpans compares passtime run -- go run with the plain binary, report included, and says
// what passtime adds to a warm go run before the program starts.
func BenchmarkNoSpans(b *testing.B) {
	words := strings.Fields(*unspanned)
	if len(words) == 0 {
		b.Skip("it needs -program")
	}
	install(b)
	if *studiedIn != "" {
		b.Chdir(*studiedIn)
	}
	plain := filepath.Join(b.TempDir(), "plain")
	execute(b, "go", "build", "-o", plain, words[0])
	under := []string{"passtime", "run", "--"}
	wholes := [2][]string{append([]string{plain}, words[1:]...), slices.Concat(under, []string{"go", "run"}, words)}
	echo := []string{"go", "run", "-exec=echo", words[0]}
	starts := [2][]string{echo, slices.Concat(under, echo)}
	for _, command := range starts {
		untilFirstLine(b, command)
	}

	figures := map[string][]float64{}
	add := func(unit string, v float64) { figures[unit] = append(figures[unit], v) }
	for round := 0; b.Loop(); round++ {
		var whole, start [2]float64
		for i := range wholes {
			side := (round + i) % len(wholes)
			whole[side], _ = execute(b, wholes[side]...)
			start[side] = untilFirstLine(b, starts[side])
		}
		add("alone-s", whole[0])
		add("x-alone", (whole[1]-start[1])/whole[0])
		add("x-alone-with-go-run", whole[1]/whole[0])
		add("added-before-start-s", start[1]-start[0])
	}
	b.ReportMetric(0, "ns/op")
	for unit, values := range figures {
		b.ReportMetric(median(values), unit)
	}
}

// untilFirstLine runs a command, and returns how many seconds it took to print a line.
func untilFirstLine(b *testing.B, command []string) float64 {
	cmd := exec.Command(command[0], command[1:]...)
	out, err := cmd.StdoutPipe()
	must(b, err)
	start := time.Now()
	must(b, cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	seconds := time.Since(start).Seconds()
	must(b, err)
	must(b, cmd.Wait())
	return seconds
}
