package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/passtime/passtime/internal/render/format"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// formats holds the values of -time-format.
var formats = func() map[string]*format.Format {
	byName := map[string]*format.Format{}
	for i := range format.All {
		if f := &format.All[i]; f.AtFlush {
			byName[f.Name] = f
		}
	}
	return byName
}()

// FormatNames returns the values of -time-format, with those for people first.
func FormatNames() []string {
	return slices.SortedFunc(maps.Keys(formats), func(a, b string) int {
		return cmp.Or(snapshot.FalseFirst(formats[a].Data, formats[b].Data), cmp.Compare(a, b))
	})
}

// Writers returns the writers of the reports that v asks for.
func (v *Values) Writers() []format.Writer {
	var list []format.Writer
	timing := v.Reporting()
	if timing {
		list = append(list, formats[v.format()].Basic)
	}
	switch {
	case v.StatsJSON:
		list = append(list, format.Plain(report.WriteStatsJSON))
	case v.Stats && (!timing || v.Format != "json"): // a JSON snapshot holds them already
		list = append(list, format.Plain(report.WriteStats))
	}
	return list
}
