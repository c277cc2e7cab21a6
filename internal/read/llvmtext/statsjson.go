package llvmtext

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/passtime/passtime/report"
)

// Stats collects the members of one -stats-json object: "GROUP.NAME" for a
// statistic, and "time.GROUP.NAME.wall", ".user" and ".sys" for a timer.
// The zero value is ready.
type Stats struct {
	snapshot report.Snapshot
	foreign  bool
	// Err is the first fault in a timer's value.
	Err error
}

// Member takes a key and the JSON text of its value.
func (s *Stats) Member(key string, value []byte) {
	s.foreign = s.foreign || len(value) > 64 || !s.add(key, string(value))
}

func (s *Stats) add(key, value string) bool {
	timer, isTime := strings.CutPrefix(key, "time.")
	dot := strings.LastIndexByte(timer, '.')
	group, name, named := strings.Cut(timer[:max(0, dot)], ".")
	if !isTime || !named {
		group, name, dotted := strings.Cut(key, ".")
		n, err := strconv.ParseInt(value, 10, 64)
		s.snapshot.Stats = append(s.snapshot.Stats, report.Stat{Group: group, Name: name, Description: name, Value: n})
		return dotted && err == nil
	}
	d, err := seconds(value)
	printed, name := asPrinted(group, name)
	row := report.Row{Group: group, Name: name, Label: name}
	switch field, _, _ := strings.Cut(timer[dot+1:], "#"); field {
	case "wall":
		row.Self = d
		row.Total = d
	case "user":
		row.User = d
	case "sys":
		row.System = d
	case "mem":
		row.Allocated, err = grownBy(value)
	default:
		return true // instructions
	}
	s.snapshot.Rows = append(s.snapshot.Rows, row)
	s.snapshot.Groups = append(s.snapshot.Groups, printed)
	s.Err = cmp.Or(s.Err, err)
	return err == nil
}

// grownBy reads the bytes of -track-memory, which JSON has in floating point.
func grownBy(number string) (int64, error) {
	v, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a number of bytes", number)
	}
	return byteCount(strconv.FormatFloat(max(0, v), 'f', 0, 64))
}

// Snapshot returns what was collected, or nil if the object is something else.
func (s *Stats) Snapshot() *report.Snapshot {
	if s.foreign || len(s.snapshot.Rows)+len(s.snapshot.Stats) == 0 {
		return nil
	}
	return report.Merge(&s.snapshot)
}

// HasTimers reports whether a timer has been collected, which few other
// programs' JSON would pass for.
func (s *Stats) HasTimers() bool { return len(s.snapshot.Rows) > 0 }
