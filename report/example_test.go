package report_test

import (
	"log"
	"os"
	"time"

	"github.com/passtime/passtime/report"
)

func ExampleMerge() {
	compile := func(file string, d time.Duration) *report.Snapshot {
		return &report.Snapshot{
			Groups: []report.Group{{Name: "pass", Title: "Passes"}},
			Rows:   []report.Row{{Group: "pass", Name: "parse", Count: 1, Self: d, Total: d, Max: d, Slowest: file}},
		}
	}
	build := report.Merge(compile("a.go", 2*time.Millisecond), compile("b.go", 7*time.Millisecond))
	if err := report.WriteTable(os.Stdout, build); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Of the passes, parse has the most wall time: 9.00ms (100.0%).
	//
	// Passes
	//   name   count    self   self%   total    mean     max  slowest
	//   parse      2  9.00ms  100.0%  9.00ms  4.50ms  7.00ms  b.go
	//   Total      2  9.00ms  100.0%
}
