package main

import (
	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/child/gocmd"
	"github.com/passtime/passtime/internal/child/inject"
)

// goHooks change the go commands beneath a run, in this order.
var goHooks = []gocmd.Hook{inject.Hook, reallyTest}

func newShim(supervisor *child.Supervisor, settings gocmd.Settings) (*gocmd.Shim, error) {
	dir, err := supervisor.TempDir("passtime-go-")
	if err != nil {
		return nil, err
	}
	return gocmd.NewShim(dir, settings)
}
