package passtime_test

import (
	"flag"
	"log"
	"sync"

	"github.com/passtime/passtime"
)

func Example() {
	passtime.RegisterFlags(flag.CommandLine)
	flag.Parse()

	span := passtime.Start("codegen")
	var wg sync.WaitGroup
	for _, fn := range []string{"f", "g"} {
		wg.Go(func() {
			defer span.Attach().End() // this goroutine now works for "codegen"
			defer passtime.Start("regalloc").Detail(fn).End()
		})
	}
	span.Wait(wg.Wait) // blocked time is not work
	span.End()

	if err := passtime.Flush(); err != nil { // writes whatever the flags asked for
		log.Fatal(err)
	}
}

func ExampleNewCounter() {
	hoisted := passtime.NewCounter("licm", "NumHoisted", "Number of values hoisted")
	hoisted.Add(12)

	if err := passtime.Configure("-stats", "-info-output-file=-"); err != nil {
		log.Fatal(err)
	}
	if err := passtime.Flush(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ===-------------------------------------------------------------------------===
	//                           ... Statistics Collected ...
	// ===-------------------------------------------------------------------------===
	//
	// 12 licm - Number of values hoisted
}
