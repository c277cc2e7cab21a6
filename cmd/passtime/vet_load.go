package main

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/suite/vet"
	"golang.org/x/tools/go/packages"
)

// notInGoVet lists the analyzers of the suite that the go command does not run. They run if they are named.
var notInGoVet = []string{"scannererr", "sqlrowserr"}

// registerSuite defines the flags that choose and configure the analyzers.
func (v *vetCommand) registerSuite(flags *flag.FlagSet) {
	chosen := vet.Suite
	v.analyzers = slices.DeleteFunc(slices.Clone(chosen), func(a *analysis.Analyzer) bool {
		return slices.Contains(notInGoVet, a.Name)
	})
	var known []string
	for _, a := range vet.Suite {
		known = append(known, a.Name)
		a.Flags.VisitAll(func(f *flag.Flag) {
			name := a.Name + "." + f.Name
			flags.Var(f.Value, name, f.Usage)
			if strings.Contains(f.DefValue, ",") {
				flags.Lookup(name).DefValue = "" // these lists run to a page
			}
		})
	}
	choose := func(keep bool) func(string) error {
		return func(list string) error {
			names := strings.Split(list, ",")
			for _, name := range names {
				if !slices.Contains(known, name) {
					return fmt.Errorf("no analyzer is called %q: use %s", name, strings.Join(known, ", "))
				}
			}
			unwanted := func(a *analysis.Analyzer) bool { return slices.Contains(names, a.Name) != keep }
			chosen = slices.DeleteFunc(slices.Clone(chosen), unwanted)
			v.analyzers = slices.DeleteFunc(v.analyzers, unwanted)
			if keep {
				v.analyzers = slices.Clone(chosen)
			}
			if len(v.analyzers) == 0 {
				return fmt.Errorf("that leaves none of the %d analyzers", len(known))
			}
			return nil
		}
	}
	flags.Func("analyzers", "run only the analyzers in this comma-separated `list`, and those that they need", choose(true))
	flags.Func("skip", "leave out the analyzers in this comma-separated `list`", choose(false))
}

// load returns the packages that go vet would check, each file in just one.
func (v *vetCommand) load(patterns []string) ([]*packages.Package, error) {
	config := &packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule | packages.NeedForTest, Tests: v.tests}
	if v.tags != "" {
		config.BuildFlags = []string{"-tags=" + v.tags}
	}
	pkgs, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, fmt.Errorf("loading packages: %w", err)
	}
	if len(pkgs) == 0 {
		return nil, fmt.Errorf("%s matched no packages", cmp.Or(strings.Join(patterns, " "), "."))
	}
	redundant := map[string]bool{}
	for _, p := range pkgs {
		if p.ForTest != "" {
			redundant[p.ForTest+".test"] = true // the generated main
		}
		if p.ForTest == p.PkgPath {
			redundant[p.PkgPath] = true // p has the same files, and the tests
		}
	}
	return slices.DeleteFunc(pkgs, func(p *packages.Package) bool { return redundant[p.ID] && len(p.Errors) == 0 }), nil
}

// printLoadErrors prints each error once, though a test variant repeats it.
func printLoadErrors(pkgs []*packages.Package, c console) (found bool) {
	seen := map[packages.Error]bool{}
	for p := range packages.Postorder(pkgs) {
		for _, err := range p.Errors {
			if !seen[err] {
				seen[err] = true
				for line := range strings.Lines(strings.TrimPrefix(err.Error(), "-: ")) {
					c.logf("%s", strings.TrimSpace(line))
				}
			}
		}
	}
	return len(seen) > 0
}
