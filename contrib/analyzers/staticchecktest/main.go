// Staticchecktest runs staticcheck's analyzers under multichecker, with timing:
//
//	go run . -time-passes -time-format=table net/url
//
// It tries package analyzers on a large suite that was written without it in
// mind. It is a module of its own so that passtime does not depend on staticcheck.
package main

import (
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/multichecker"
	"honnef.co/go/tools/quickfix"
	"honnef.co/go/tools/simple"
	"honnef.co/go/tools/staticcheck"
	"honnef.co/go/tools/stylecheck"

	"github.com/passtime/passtime/contrib/analyzers"
)

func main() { analyzers.Main(multichecker.Main, suite()...) }

func suite() (list []*analysis.Analyzer) {
	for _, check := range slices.Concat(staticcheck.Analyzers, simple.Analyzers, stylecheck.Analyzers, quickfix.Analyzers) {
		list = append(list, check.Analyzer)
	}
	return list
}
