package pipeline_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/npm/pipeline"
)

func newParser() *pipeline.Parser[*module] {
	modules := pipeline.NewParser[*module]("module")
	functions := pipeline.NewParser[*function]("function")
	loops := pipeline.NewParser[*loop]("loop")
	modules.Add("link", func() pipeline.Pass[*module] { return do("link", func(*module) {}) })
	functions.Add("dce", func() pipeline.Pass[*function] { return do("dce", func(*function) {}) })
	loops.Add("licm", func() pipeline.Pass[*loop] { return do("licm", func(*loop) {}) })
	loops.AddWithParams("unroll", func(params string) (pipeline.Pass[*loop], error) {
		_, err := strconv.Atoi(params)
		return do("unroll"+params, func(*loop) {}), err
	})
	modules.AddAlias("default", func(params string) (string, error) {
		if params != "O2" {
			return "", errors.New("no such level")
		}
		return "cgscc(dce),link", nil
	})
	modules.AddAlias("again", func(string) (string, error) { return "again", nil })
	modules.AddAlias("stale", func(string) (string, error) { return "link,link(", nil })
	pipeline.Nest(modules, "function", functions, func(_ string, p pipeline.Pass[*function]) (pipeline.Pass[*module], error) {
		return pipeline.Parallel("Function", functionsOf, p), nil
	})
	pipeline.Nest(modules, "cgscc", functions, func(params string, p pipeline.Pass[*function]) (pipeline.Pass[*module], error) {
		if params != "" {
			return nil, errors.New("no parameters, please")
		}
		return bottomUp(p), nil
	})
	pipeline.Nest(functions, "loop", loops, func(_ string, p pipeline.Pass[*loop]) (pipeline.Pass[*function], error) {
		return pipeline.Serial("Loop", loopsOf, p), nil
	})
	return modules
}

// outline runs pass on one function with one loop, and writes down the passes
// and adaptors that it meets.
func outline(t *testing.T, pass pipeline.Pass[*module]) string {
	var words []string
	var callbacks npm.Callbacks
	callbacks.Subscribe(npm.Hooks{
		BeforePass: func(name, _ string) {
			if !strings.HasPrefix(name, "PassManager") {
				words = append(words, strings.Replace(name, "PassAdaptor", "(", 1))
			}
		},
		AfterPass: func(name string) {
			if strings.HasSuffix(name, "PassAdaptor") {
				words = append(words, ")")
			}
		},
	})
	if err := pipeline.Run(t.Context(), pipeline.Options{Callbacks: &callbacks}, pass, newModule(1)); err != nil {
		t.Fatal(err)
	}
	return strings.Join(words, " ")
}

var goodText = map[string]string{
	"link":                              "link",
	"link,function(dce,dce,loop(licm))": "link Function( dce dce Loop( licm ) )",
	" link ,\n\tfunction ( dce ) ":      "link Function( dce )",
	"dce,licm,unroll<4>,dce,link,licm":  "Function( dce Loop( licm unroll4 ) dce ) link Function( Loop( licm ) )",
	"module(cgscc(function(dce),licm))": "CGSCC( dce Loop( licm ) )",
	"function()":                        "Function( )",
	"default<O2>,link":                  "CGSCC( dce ) link link",

	strings.Repeat("module(", 64) + "link" + strings.Repeat(")", 64): "link",
}

func TestParse(t *testing.T) {
	for text, want := range goodText {
		pass, err := newParser().Parse(text)
		if err != nil {
			t.Errorf("Parse(%q): %v", text, err)
		} else if got := outline(t, pass); got != want {
			t.Errorf("Parse(%q) runs %q, want %q", text, got, want)
		}
	}
}

var badText = map[string]string{
	"":                    `column 1: expected a pass name, found the end`,
	"link,":               `column 6: expected a pass name, found the end`,
	"link,,link":          `column 6: expected a pass name, found ","`,
	"link link":           `column 6: expected "," or the end, found "l"`,
	"link)":               `column 5: expected "," or the end, found ")"`,
	"function( loop(dce)": `column 9: "(" is never closed`,
	"function(dce;":       `column 13: expected "," or ")", found ";"`,
	"default<O<2>":        `column 8: "<" is never closed`,
	"é,\x1b":              `column 3: expected a pass name, found "\x1b"`,
	"function(dce,link)":  `column 14: unknown function pass "link" (known: dce, function, licm, loop, unroll)`,
	"link<1>":             `column 1: link takes no parameters`,
	"link,dce(dce)":       `column 6: dce takes no nested pipeline`,
	"function":            `column 1: function needs a nested pipeline, as in function(...)`,
	"loop(unroll<x>)":     `column 6: unroll: strconv.Atoi: parsing "x": invalid syntax`,
	"cgscc<1>(dce)":       `column 1: cgscc: no parameters, please`,
	"link,default<O9>":    `column 6: default: no such level`,
	"link,link,stale":     `column 11: stale: expected a pass name, found the end`,
	"again":               `column 1: ` + strings.Repeat("again: ", 65) + `pipeline is nested more than 64 deep`,

	strings.Repeat("module(", 1000): `column 456: pipeline is nested more than 64 deep`,
}

func TestParseErrors(t *testing.T) {
	for text, want := range badText {
		if _, err := newParser().Parse(text); err == nil || err.Error() != want {
			t.Errorf("Parse(%.40q): error = %v, want %s", text, err, want)
		}
	}
	if _, err := newParser().Parse("unroll<x>"); !errors.Is(err, strconv.ErrSyntax) {
		t.Errorf("%v does not wrap the pass's own error", err)
	}
}

func TestExcerpt(t *testing.T) {
	long := strings.Repeat("link,", 12)
	for text, want := range map[string]string{
		"link,":                         "link,\n     ^",
		"link,\nnope":                   "link,\\nnope\n       ^",
		long + long + "," + long + long: "..." + long + "," + long[:59] + "...\n" + strings.Repeat(" ", 63) + "^",
	} {
		_, err := newParser().Parse(text)
		if bad, ok := errors.AsType[*pipeline.ParseError](err); !ok {
			t.Errorf("Parse(%q): error = %v", text, err)
		} else if got := bad.Excerpt(); got != want {
			t.Errorf("Excerpt is\n%s\nwant\n%s", got, want)
		}
	}
}

func TestParsersThatNestInACircle(t *testing.T) {
	a, b, c := pipeline.NewParser[*module]("a"), pipeline.NewParser[*module]("b"), pipeline.NewParser[*module]("c")
	same := func(_ string, p pipeline.Pass[*module]) (pipeline.Pass[*module], error) { return p, nil }
	pipeline.Nest(a, "b", b, same)
	pipeline.Nest(b, "a", a, same)
	pipeline.Nest(a, "c", c, same)
	c.Add("leaf", func() pipeline.Pass[*module] { return do("leaf", func(*module) {}) })
	pass, err := b.Parse("leaf")
	if err != nil {
		t.Fatal(err)
	}
	if got := outline(t, pass); got != "leaf" {
		t.Errorf("runs %q, want leaf", got)
	}
}

func TestAddPanicsOnABadName(t *testing.T) {
	for _, name := range []string{"", "a b", "link", "module"} {
		func() {
			defer func() {
				if message, _ := recover().(string); !strings.Contains(message, strconv.Quote(name)) {
					t.Errorf("Add(%q) panicked with %q", name, message)
				}
			}()
			newParser().Add(name, nil)
		}()
	}
}

func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{goodText, badText} {
		for text := range seeds {
			f.Add(text)
		}
	}
	parser := newParser()
	f.Fuzz(func(t *testing.T, text string) {
		pass, err := parser.Parse(text)
		if err == nil {
			once := outline(t, pass)
			twice, err := parser.Parse(text + ",link," + text)
			if err != nil {
				t.Fatalf("valid text is invalid when repeated: %v", err)
			}
			if got, want := outline(t, twice), strings.TrimSpace(once+" link "+once); got != want {
				t.Fatalf("repeated text runs %q, want %q", got, want)
			}
			return
		}
		bad, ok := errors.AsType[*pipeline.ParseError](err)
		if !ok || bad.Text != text || bad.Column < 1 || bad.Column > utf8.RuneCountInString(text)+1 {
			t.Fatalf("error = %#v", err)
		}
		shown := bad.Error() + strings.Replace(bad.Excerpt(), "\n", "", 1)
		if !utf8.ValidString(shown) || strings.ContainsFunc(shown, unicode.IsControl) {
			t.Fatalf("message %q is not safe to print", shown)
		}
	})
}
