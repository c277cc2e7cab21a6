// Package passtimetest reports passes as the metrics of a Go benchmark, for benchstat.
package passtimetest

import (
	"strings"
	"testing"
	"unicode"

	_ "github.com/passtime/passtime" // reads PASSTIME
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/registry"
)

// Report times the passes of the global registry until the benchmark function returns, and reports
// the self time of each as a metric per operation, such as "parse-ns/op". A pass of another group
// than "pass" has that group and a dot before its name.
//
// Call it after any set-up, just before the loop over b.N or b.Loop. It switches timing on for that
// long, and takes nothing from a later Flush.
func Report(b *testing.B) {
	r := (*record.Registry)(registry.Default())
	r.Ask(record.Benchmark, record.Wish{On: true})
	watch := r.Watch()
	b.Cleanup(func() {
		rows := watch.Snapshot().Rows
		watch.Close()
		r.Ask(record.Benchmark, record.Wish{})
		sums := map[string]float64{}
		for _, row := range rows {
			if row.Count > 0 || row.Self > 0 {
				sums[unit(row.Group, row.Name)] += float64(row.Self)
			}
		}
		for unit, ns := range sums {
			b.ReportMetric(ns/float64(max(1, b.N)), unit)
		}
	})
}

// unit replaces what has a meaning in one: benchstat splits a unit at each of these, and rescales its parts.
func unit(group, name string) string {
	if group != snapshot.PassGroup {
		name = group + "." + name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("/*-", r) {
			return '_'
		}
		return r
	}, clean.Printable(name)) + "-ns/op"
}
