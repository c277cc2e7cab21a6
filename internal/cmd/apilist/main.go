// Apilist prints the exported API of the modules in the given folders, one sorted
// line for each declaration, field and method. CI compares that with api.txt, so
// after a deliberate change run:
//
//	go run ./internal/cmd/apilist . contrib/otel > api.txt
package main

import (
	"fmt"
	"go/types"
	"log"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

const module = "github.com/passtime/"

func main() {
	log.SetFlags(0)
	var lines []string
	for _, dir := range os.Args[1:] {
		pkgs, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes}, "./...")
		if err != nil {
			log.Fatal(err)
		}
		if packages.PrintErrors(pkgs) > 0 {
			os.Exit(1)
		}
		for _, p := range pkgs {
			if p.Name == "main" || slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
				continue
			}
			for _, line := range describe(p.Types) {
				lines = append(lines, strings.TrimPrefix(p.PkgPath, module)+": "+line)
			}
		}
	}
	slices.Sort(lines)
	fmt.Println(strings.Join(lines, "\n"))
}

func describe(pkg *types.Package) (lines []string) {
	short := func(p *types.Package) string {
		if p == pkg {
			return ""
		}
		return p.Name()
	}
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if !obj.Exported() {
			continue
		}
		line := types.ObjectString(obj, short)
		if c, ok := obj.(*types.Const); ok {
			line += " = " + c.Val().ExactString()
		}
		if _, ok := obj.(*types.TypeName); ok {
			if s, ok := obj.Type().Underlying().(*types.Struct); ok {
				line = "type " + types.TypeString(obj.Type(), short) + " struct"
				for i := range s.NumFields() {
					if f := s.Field(i); f.Exported() {
						field := fmt.Sprintf("field %s.%s %s %s", name, f.Name(), types.TypeString(f.Type(), short), s.Tag(i))
						lines = append(lines, strings.TrimSpace(field))
					}
				}
			}
			for m := range types.NewMethodSet(types.NewPointer(obj.Type())).Methods() {
				if m.Obj().Exported() {
					lines = append(lines, types.ObjectString(m.Obj(), short))
				}
			}
		}
		lines = append(lines, line)
	}
	return lines
}
