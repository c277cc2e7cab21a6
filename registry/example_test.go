package registry_test

import (
	"fmt"
	"time"

	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/stack"
)

func Example() {
	var now time.Duration // a clock of our own, so that the output is exact
	r := registry.New(registry.Options{Clock: func() time.Duration { return now }})

	inline := r.Start("inline")
	now += 10 * time.Millisecond
	simplify := r.Start("simplify").Detail("main.f") // pauses inline
	now += 4 * time.Millisecond
	simplify.End()
	inline.End()

	for _, row := range r.Snapshot().Rows {
		fmt.Printf("%s: self %v, total %v, slowest %q\n", row.Label, row.Self, row.Total, row.Slowest)
	}
	// Output:
	// inline: self 10ms, total 14ms, slowest ""
	// simplify: self 4ms, total 4ms, slowest "main.f"
}

func ExampleTimer_StartAfter() {
	r := registry.New(registry.Options{})
	passes := []*registry.Timer{r.Timer("fold"), r.Timer("sweep"), r.Timer("fold")}

	var span stack.Span
	for _, pass := range passes {
		span = pass.StartAfter(span)
	}
	span.End()

	for _, row := range r.Snapshot().Rows {
		fmt.Println(row.Label, row.Count)
	}
	// Output:
	// fold 2
	// sweep 1
}
