package place

import "testing"

func TestMainModule(t *testing.T) {
	var installed MainModule
	installed.Notice("main.main", OriginOf("main.main", "/cache/example.com/tool@v1.2.0/main.go"))
	for _, c := range []struct {
		function, file string
		own            bool
	}{
		{"main.run", "/src/tool/main.go", true},
		{"tool/lint.(*File).lint", "tool/lint/file.go", true},
		{"go.example.com/tool.Map[go/ast.Node]", "/src/tool/map.go", true},
		{"example.com/tool/lint.Run", "/cache/example.com/tool@v1.2.0/lint/run.go", true},
		{"example.com/lib.Parse", "/cache/example.com/lib@v0.1.0/parse.go", false},
		{"example.com/lib.Parse", "/src/tool/vendor/example.com/lib/parse.go", false},
		{"go/parser.ParseFile", "go/parser/interface.go", false},
		{"slices.Sort[...]", "/go/src/slices/sort.go", false},
		{"main.run.gowrap1", "/src/tool/main.go", false},
		{"main.main", "_testmain.go", false},
		{module + ".Start", "/src/passtime/passtime.go", false},
	} {
		if got := installed.Has(OriginOf(c.function, c.file)); got != c.own {
			t.Errorf("%s in %s: got %v", c.function, c.file, got)
		}
	}
	if new(MainModule).Has(OriginOf("example.com/tool/lint.Run", "/cache/example.com/tool@v1.2.0/lint/run.go")) {
		t.Error("a program that was built from a checkout owns a module that was fetched")
	}
}
