package main

import (
	"os"
	"testing"

	"github.com/passtime/passtime/internal/child/gocmd"
	"github.com/passtime/passtime/internal/output/global"
)

func TestMain(m *testing.M) {
	if os.Getenv("PASSTIME_TEST_TOOL") == "" {
		global.Reset() // as main does, or this would record itself when it stands in for go
	}
	gocmd.Serve(goHooks...)
	os.Exit(m.Run())
}
