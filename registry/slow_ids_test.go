package registry_test

import (
	"testing"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/registry"
)

func TestSlowIDsAreReportedOnce(t *testing.T) {
	defer goroutine.Recheck(func() int64 { return 1 })()
	r := registry.New(registry.Options{})
	r.Enable(registry.Options{})
	r.Start("parse").End()
	r.Enable(registry.Options{})
	wantProblems(t, r.Snapshot(), "slow-goroutine-ids  1")
}
