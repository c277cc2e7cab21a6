package main

import (
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"

	"github.com/passtime/passtime/npm/pipeline"
)

// compile builds a package without imports, as the loader would.
func compile(t *testing.T, src string) *module {
	t.Helper()
	file := filepath.Join(t.TempDir(), "p.go")
	if err := os.WriteFile(file, []byte("package p\n"+src), 0o666); err != nil {
		t.Fatal(err)
	}
	l := &loader{fset: token.NewFileSet()}
	p := &packages.Package{PkgPath: "p", CompiledGoFiles: []string{file}, TypesSizes: types.SizesFor("gc", "amd64")}
	for _, stage := range []func(*packages.Package) error{l.parse, l.typecheck} {
		if err := stage(p); err != nil {
			t.Fatal(err)
		}
	}
	prog := ssa.NewProgram(l.fset, 0)
	prog.CreatePackage(p.Types, p.Syntax, p.TypesInfo, true).Build()
	m := newModule("p", prog, []*packages.Package{p})
	m.functions = m.functions[1:] // the package's initializer is of no interest
	return m
}

func optimize(t *testing.T, m *module, text string) {
	t.Helper()
	passes, err := newBuilder(false).modules.Parse(text)
	if err == nil {
		err = pipeline.Run(t.Context(), pipeline.Options{}, passes, m)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestFacts(t *testing.T) {
	const (
		secondRound = `func f(n int) int { c, x := false, 1; if c { x = n }; if x == 1 { return 0 }; return n }`
		methods     = `type I interface{ m() }; type A struct{}; type B struct{}; func (A) m() {}; func (*B) m() {}; `
	)
	for _, test := range []struct {
		name, passes string
		fact         *fact
		want         int64
		src          string
	}{
		{"arithmetic", "constprop", constantValues, 4, `func f() int { a := 7; return -(a/2<<1) % a }`},
		{"overflow", "constprop", constantValues, 0, `func f() (int8, uint8, uint8) { a, b := int8(127), uint8(0); return a+1, b-1, ^b }`},
		{"edge of the range", "constprop", constantValues, 2, `func f() (int8, uint8) { a, b := int8(-127), uint8(254); return a-1, b+1 }`},
		{"would panic", "constprop", constantValues, 0, `func f() (int, int) { a, z, n := 1, 0, -1; return a/z, a<<n }`},
		{"not integers", "constprop", constantValues, 0,
			`func f() (float64, float64, string) { a, n := 1.0, 65; return a/3, float64(n), string(rune(65))+"x"[n:] }`},
		{"one sweep", "constprop", foldableBranches, 1, secondRound},
		{"two sweeps", "constprop,constprop", foldableBranches, 2, secondRound},
		{"the right side is taken", "constprop", unreachableBlocks, 3,
			`func f(n int) int { a := 2; if a > 1 { return 0 }; if n > 0 { return 1 }; return 2 }`},
		{"loop variable", "constprop,constprop", foldableBranches, 0, `func f() { for i := 0; i < 3; i++ {} }`},

		{"unused chain", "dce", deadValues, 2, `func f(a int) { _ = a*a + 1 }`},
		{"unused cycle", "dce", deadValues, 2, `func f(g func() bool) { for i := 0; g(); i++ {} }`},
		{"may panic", "dce", deadValues, 0,
			`func f(a, b int, p *int, x, y any, c chan int) { _, _, _, _, _ = a/b, a<<b, *p, x == y, <-c }`},
		{"trivial phi", "constprop,cleanup", trivialPhis, 1, `func f(a, b int) int { c := false; if c { a = b }; return a }`},

		{"dominated", "cse", redundantValues, 2, `func f(a int) int { if a*2+1 > 0 { return a*2+1 }; return a*3 }`},
		{"on another path", "cse", redundantValues, 0, `func f(a int, c bool) int { if c { return a*2 }; return a*2 }`},
		{"loads", "cse", redundantValues, 0, `func f(p *int, g func()) int { a := *p; g(); return a + *p }`},

		{"invariant chain", "invariants,invariants", invariantValues, 2, `func f(a, b int) (s int) { for s < 9 { s += a*b + 1 }; return }`},
		{"inner loop only", "invariants", invariantValues, 1,
			`func f() (s int) { for i := 0; i < 9; i++ { for j := 0; j < 9; j++ { s += i*i } }; return }`},
		{"in memory", "invariants", invariantValues, 0, `func f(p *int, m map[int]int) { for { m[len(m)] = *p } }`},
		{"folded loop", "constprop,invariants", invariantValues, 0,
			`func f(a int) (s int) { for c := false; ; { s += a*a; if !c { return } } }`},

		{"evident", "devirt,devirt", devirtualized, 3, methods + `func f() { I(A{}).m(); defer I(&A{}).m(); go I(new(B)).m() }`},
		{"same on both paths", "devirt", devirtualized, 1, methods + `func f(c bool, b *B) { var i I = b; if c { i = new(B) }; i.m() }`},
		{"two types", "devirt", devirtualized, 0, methods + `func f(c bool) { var i I = A{}; if c { i = new(B) }; i.m() }`},
		{"one type after folding", "constprop,devirt", devirtualized, 1,
			methods + `func f() { var i I = A{}; if c := false; c { i = new(B) }; i.m() }`},
		{"not evident", "devirt", devirtualized, 0, methods + `func f[T I](i I, x T) { i.m(); I(x).m(); I(struct{ I }{i}).m() }`},

		{"dead end", "attributor,attributor", deadEnds, 1, `func die() { panic(0) }; func f(p *int) { die(); *p = 1 }`},
	} {
		t.Run(test.name, func(t *testing.T) {
			before := test.fact.counter.Value()
			optimize(t, compile(t, test.src), test.passes)
			if got := test.fact.counter.Value() - before; got != test.want {
				t.Errorf("%s finds %d %s, want %d", test.passes, got, test.fact.what, test.want)
			}
		})
	}
}

func TestPressure(t *testing.T) {
	for src, want := range map[string]int{
		`func f() int { return 1 }`:                                                0,
		`func f(a, b, unused int) int { return a + b }`:                            2,
		`func f(a int) int { x, y, z := a+1, a+2, a+3; return x*y*z*a }`:           4,
		`func f(a, n int) int { s := 0; for s < n { s++ }; return a }`:             4, // a, n, s and s < n
		`func f(a, b int, c bool) int { if c { return a * a }; return b * b * b }`: 3,
	} {
		m := compile(t, src)
		optimize(t, m, "liveness")
		if m.functions[0].pressure != want {
			t.Errorf("%s: %d values are live at once, want %d", src, m.functions[0].pressure, want)
		}
	}
}

func TestAttributes(t *testing.T) {
	m := compile(t, `
		var global int
		func even(n int) bool { return n == 0 || odd(n-1) }
		func odd(n int) bool { return n != 0 && even(n-1) }
		func local() *[2]int { var a [2]int; a[1] = global; return &a }
		func first(n int) { if n > 0 { second(n) } }
		func second(n int) { first(n-1); third() }
		func third() { global++ }
		func unknown(f func()) { f() }
		func grows(s []int) []int { return append(s, 1) }
		func receives(c chan int) { <-c }
		func ping() { pong() }
		func pong() { ping() }
		func fatal() { global = 1; panic(0) }
		func either(c bool) { if c { fatal() } else { ping() } }
		func maybe(c bool) { if c { fatal() } }
		func spawns() { go fatal() }
		func recovers() { defer func() { recover() }(); fatal() }
		func once(yield func() bool) { global++; yield() }
		func recoversInRange() { for range once { defer func() { recover() }() }; fatal() }
	`)
	optimize(t, m, "attributor")
	for attr, want := range [attributeCount][]string{
		writesNoMemory: {"even", "odd", "local", "ping", "pong"},
		neverReturns:   {"ping", "pong", "fatal", "either"},
	} {
		var got []string
		for _, f := range m.functions {
			if f.attributes[attr] {
				got = append(got, strings.TrimPrefix(f.name, "p."))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s holds for %v, want %v", rules[attr].name, got, want)
		}
	}
}

// Before any edit, package ssa's own dominator tree is an independent oracle.
func TestDominatorsAgreeWithSSA(t *testing.T) {
	m := loadForTest(t, "math", "unicode/utf8", "container/list")
	check := pipeline.NewPass("check", func(c *pipeline.Context, f *function) (pipeline.Result, error) {
		tree, err := domAnalysis.Get(c, f)
		if err != nil || f.source.Recover != nil {
			return pipeline.Unchanged(), err
		}
		for _, a := range f.source.Blocks {
			for _, b := range f.source.Blocks {
				if tree.dominates(a, b) != a.Dominates(b) {
					t.Errorf("%s: dominates(%v, %v) = %v", f.name, a, b, !a.Dominates(b))
				}
			}
		}
		return pipeline.Unchanged(), nil
	})
	if err := pipeline.Run(t.Context(), pipeline.Options{}, eachFunction(check), m); err != nil || len(m.functions) < 200 {
		t.Fatalf("checked %d functions: %v", len(m.functions), err)
	}
}
