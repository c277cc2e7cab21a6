package analyzers_test

import (
	"fmt"
	"log"

	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/passes/assign"
	"golang.org/x/tools/go/analysis/suite/vet"
	"golang.org/x/tools/go/packages"

	"github.com/passtime/passtime/contrib/analyzers"
	"github.com/passtime/passtime/registry"
)

func ExampleOptions_Instrument() {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax}, "unicode/utf8")
	if err != nil {
		log.Fatal(err)
	}
	reg := registry.New(registry.Options{})
	list := analyzers.Options{Registry: reg}.Instrument(assign.Analyzer)
	if _, err := checker.Analyze(list, pkgs, nil); err != nil {
		log.Fatal(err)
	}
	for _, row := range reg.Snapshot().Rows {
		fmt.Println(row.Name, row.Count, row.Slowest)
	}
	// Output:
	// assign 1 unicode/utf8
	// inspect 1 unicode/utf8
}

// This is the whole main function of a vet tool that takes -time-passes.
func ExampleMain() {
	analyzers.Main(multichecker.Main, vet.Suite...)
}
