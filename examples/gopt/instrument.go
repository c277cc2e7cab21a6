package main

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/passtime/passtime/legacy"
	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/registry"
)

// instrument returns the callbacks that time, skip and watch the passes.
func instrument(o *options) *npm.Callbacks {
	callbacks := new(npm.Callbacks)
	if o.legacy {
		legacy.New(registry.Default()) // tables print in the order that their groups were made
	}
	handler := npm.NewHandler(registry.Default())
	if len(o.skip) > 0 {
		callbacks.Subscribe(npm.Hooks{ShouldRun: func(pass, _ string) bool { return !slices.Contains(o.skip, pass) }})
	}
	// Hooks run in order: this one before the pass's timer starts, and the one
	// that dumps after.
	onFirstRun(callbacks, o.printBefore, handler.Print)
	if o.legacy {
		// Instances time themselves, so the handler hears only of analyses.
		analyses := new(npm.Callbacks)
		handler.Register(analyses)
		callbacks.Subscribe(npm.Hooks{BeforeAnalysis: analyses.BeforeAnalysis, AfterAnalysis: analyses.AfterAnalysis})
	} else {
		handler.Register(callbacks)
	}
	onFirstRun(callbacks, o.dumpIn, func() error { return handler.Dump(os.Stderr) })
	return callbacks
}

func onFirstRun(callbacks *npm.Callbacks, pass string, report func() error) {
	if pass == "" {
		return
	}
	var once sync.Once
	callbacks.Subscribe(npm.Hooks{BeforePass: func(name, _ string) {
		if name != pass {
			return
		}
		once.Do(func() {
			if err := report(); err != nil {
				fmt.Fprintln(os.Stderr, "gopt:", err)
			}
		})
	}})
}
