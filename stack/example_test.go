package stack_test

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/stack"
)

func Example() {
	r := registry.New(registry.Options{})
	span := r.Start("codegen")
	ctx := stack.NewContext(context.Background(), span)

	var wg sync.WaitGroup
	for _, fn := range []string{"f", "g", "h"} {
		wg.Go(func() {
			defer stack.FromContext(ctx).Attach().End() // this goroutine now works for "codegen"
			defer r.Start("regalloc").Detail(fn).End()
		})
	}
	span.Wait(wg.Wait) // blocked time is not work
	span.End()

	for _, node := range r.Snapshot().Tree {
		fmt.Println(strings.Repeat("  ", node.Depth)+node.Label, node.Count)
	}
	// Output:
	// codegen 1
	//   regalloc 3
}
