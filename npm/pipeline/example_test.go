package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/npm/pipeline"
	"github.com/passtime/passtime/registry"
)

type Program struct{ Funcs []*Func }

type Func struct {
	Symbol string
	Code   []string
}

func (*Program) Name() string { return "program" }
func (f *Func) Name() string  { return f.Symbol }

func Example() {
	firstReturn := pipeline.NewAnalysis("FirstReturn", func(_ *pipeline.Context, f *Func) (int, error) {
		return slices.Index(f.Code, "ret"), nil
	})
	trim := pipeline.NewPass("Trim", func(c *pipeline.Context, f *Func) (pipeline.Result, error) {
		at, err := firstReturn.Get(c, f)
		if err != nil || at < 0 || at == len(f.Code)-1 {
			return pipeline.Unchanged(), err
		}
		f.Code = f.Code[:at+1]
		return pipeline.Changed(firstReturn), nil // the return has not moved
	})

	programs, funcs := pipeline.NewParser[*Program]("module"), pipeline.NewParser[*Func]("function")
	funcs.Add("trim", func() pipeline.Pass[*Func] { return trim })
	pipeline.Nest(programs, "function", funcs, func(_ string, pass pipeline.Pass[*Func]) (pipeline.Pass[*Program], error) {
		list := func(_ *pipeline.Context, p *Program) ([]*Func, error) { return p.Funcs, nil }
		return pipeline.Parallel("Function", list, pass), nil
	})
	passes, err := programs.Parse("function(trim,trim)")
	if err != nil {
		log.Fatal(err)
	}

	r := registry.New(registry.Options{})
	var callbacks npm.Callbacks
	npm.NewHandler(r).Register(&callbacks)
	program := &Program{Funcs: []*Func{{"f", []string{"add", "ret", "mul"}}, {"g", []string{"ret"}}}}
	opts := pipeline.Options{Registry: r, Callbacks: &callbacks, Workers: 2}
	if err := pipeline.Run(context.Background(), opts, passes, program); err != nil {
		log.Fatal(err)
	}

	fmt.Println(program.Funcs[0].Code)
	for _, row := range r.Snapshot().Rows {
		fmt.Println(row.Group, row.Name, row.Count)
	}
	// Output:
	// [add ret]
	// pass Trim 4
	// analysis FirstReturn 2
}
