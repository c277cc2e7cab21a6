package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/passtime/passtime/npm/pipeline"
)

func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: error %v, want one with %q", what, err, want)
	}
}

func TestNilPartsOfAPipeline(t *testing.T) {
	nop := do("nop", func(*function) {})
	for i, test := range []struct {
		pass pipeline.Pass[*module]
		want string
	}{
		{nil, "the Pass is nil"},
		{pipeline.NewPass[*module]("p", nil), "pass p on m: its function is nil"},
		{eachFunction(nil), "the Pass is nil"},
		{pipeline.Parallel[*module, *function]("F", functionsOf, nil), "pass FPassAdaptor on m: the Pass is nil"},
		{pipeline.Parallel[*module]("F", nil, nop), "lists the parts is nil"},
		{pipeline.Serial[*module]("F", nil, nop), "lists the parts is nil"},
		{pipeline.BottomUp(pipeline.CallGraph[*module, *function]{Callees: callsOf}, nop), "needs both"},
		{pipeline.BottomUp(pipeline.CallGraph[*module, *function]{Functions: functionsOf}, nop), "needs both"},
		{asking[*module, int](nil), "NewAnalysis"},
		{asking(new(pipeline.Analysis[*module, int])), "NewAnalysis"},
		{asking(pipeline.NewAnalysis[*module, int]("a", nil)), "NewAnalysis"},
	} {
		wantError(t, fmt.Sprint("case ", i), newRig(t, 2).run(newModule(2), test.pass), test.want)
	}
	var none *pipeline.Analysis[*module, int]
	newRig(t, 2).mustRun(newModule(2), asking(nameAnalysis[*module]("a")), returning[*module](none.Name(), pipeline.Changed(nil, none)),
		eachFunction(pipeline.CountVisits[*function](nil)))
	newRig(t, 2).mustRun(newModule(0), bottomUp(nop))
}

func TestContextThatIsNotFromRun(t *testing.T) {
	m, plain := newModule(1), do("nop", func(*module) {})
	var none context.Context
	wantError(t, "Run", pipeline.Run(none, pipeline.Options{}, plain, m), "is nil")
	for _, c := range []*pipeline.Context{nil, {}, {Context: t.Context()}} {
		_, err := pipeline.RunPass(c, plain, m)
		wantError(t, "RunPass", err, "not one that Run gave")
		_, err = nameAnalysis[*module]("a").Get(c, m)
		wantError(t, "Get", err, "not one that Run gave")
		for _, pass := range []pipeline.Pass[*module]{pipeline.Sequence(plain), eachFunction(), bottomUp()} {
			_, err = pass.Run(c, m)
			wantError(t, pass.Name(), err, "not one that Run gave")
		}
		if _, err := plain.Run(c, m); err != nil {
			t.Errorf("a pass that needs no Context failed: %v", err)
		}
	}
}

func TestNilPartsOfAParser(t *testing.T) {
	p := pipeline.NewParser[*module]("module")
	p.Add("add", nil)
	p.AddWithParams("params", nil)
	p.AddAlias("alias", nil)
	p.Add("makes-nil", func() pipeline.Pass[*module] { return nil })
	pipeline.Nest(p, "no-adapt", pipeline.NewParser[*function]("function"), nil)
	pipeline.Nest[*module, *function](p, "no-inner", nil, nil)
	for text, want := range map[string]string{
		"add": "add: its function is nil", "params": "params: its function is nil", "alias": "alias: its function is nil",
		"makes-nil": "makes-nil: the Pass is nil", "no-adapt()": "its function is nil", "no-inner()": "NewParser", "other": "unknown",
	} {
		_, err := p.Parse(text)
		wantError(t, text, err, want)
	}
	for _, unmade := range []*pipeline.Parser[*function]{nil, {}} {
		unmade.Add("a", nil)
		pipeline.Nest(unmade, "module", p, nil)
		_, err := unmade.Parse("a")
		wantError(t, "Parse", err, "column 1: the Parser is not from NewParser")
	}
}

func TestNilAndZeroErrors(t *testing.T) {
	for _, err := range []error{
		(*pipeline.PanicError)(nil), new(pipeline.PanicError), (*pipeline.ParseError)(nil), new(pipeline.ParseError),
	} {
		if !strings.Contains(err.Error(), "<nil>") || errors.Unwrap(err) != nil {
			t.Errorf("%#v says %q", err, err.Error())
		}
	}
	if got := (*pipeline.ParseError)(nil).Excerpt() + new(pipeline.ParseError).Excerpt(); got != "\n^" {
		t.Errorf("excerpts are %q", got)
	}
}
