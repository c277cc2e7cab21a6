package profile

import (
	"errors"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/sampler"
	"github.com/passtime/passtime/registry"
)

// Start switches r's timing and labels on, and samples the process until stop is called.
// Each snapshot of r then has the samples so far, though of many in quick succession only some
// take them. stop takes the last, and may be called more than once.
//
// Only one profile can run at a time, and a second Start is an error. If the program is
// using the CPU profiler itself, r keeps its labels and wall time, and reports a problem.
func Start(r *registry.Registry) (stop func(), err error) {
	if r == nil {
		return func() {}, errors.New("passtime: there is no registry to profile")
	}
	engine := (*record.Registry)(r).OrOff()
	s, err := sampler.Start(engine, sampler.Options{Detailed: true})
	if err != nil {
		return func() {}, err
	}
	engine.Ask(record.Profile, record.Wish{On: true})
	return s.Stop, nil
}
