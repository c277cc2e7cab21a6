package main

import (
	"os"
	"testing"

	"github.com/passtime/passtime/internal/child/gocmd"
)

func TestMain(m *testing.M) {
	gocmd.Serve(goHooks...)
	os.Exit(m.Run())
}
