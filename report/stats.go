package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/llvm"
)

// WriteStats writes the statistics in the layout of LLVM's -stats. It writes
// nothing if there are none.
func WriteStats(w io.Writer, s *Snapshot) error {
	s = s.orEmpty()
	if len(s.Stats) == 0 {
		return nil
	}
	stats := slices.SortedStableFunc(slices.Values(s.Stats), compareStats)
	var valueWidth, groupWidth int
	for _, stat := range stats {
		valueWidth = max(valueWidth, len(strconv.FormatInt(stat.Value, 10)))
		groupWidth = max(groupWidth, len([]rune(clean.Printable(stat.Group))))
	}
	b := bufio.NewWriter(w)
	b.WriteString(llvm.Banner(strings.Repeat(" ", 26) + "... Statistics Collected ..."))
	b.WriteByte('\n')
	for _, stat := range stats {
		fmt.Fprintf(b, "%*d %-*s - %s\n", valueWidth, stat.Value, groupWidth,
			clean.Printable(stat.Group), clean.Printable(stat.Description))
	}
	b.WriteByte('\n')
	return b.Flush()
}

// WriteStatsJSON writes the flat object of LLVM's -stats-json: "GROUP.NAME" for
// each statistic, then "time.GROUP.NAME.wall", ".user" and ".sys" in seconds,
// summed over a timer's instances and runs. A key that would repeat, as
// "a.b"+"c" and "a"+"b.c" do, gets the suffix "#2", "#3" and so on.
func WriteStatsJSON(w io.Writer, s *Snapshot) error {
	s = s.orEmpty()
	b := bufio.NewWriter(w)
	b.WriteByte('{')
	uses := make(map[string]int, len(s.Stats))
	member := func(name, value string) {
		if len(uses) > 0 {
			b.WriteByte(',')
		}
		name = string([]rune(name)) // as a reader will see it, with U+FFFD for bad bytes
		key := name
		for uses[key] > 0 {
			uses[name]++
			key = name + "#" + strconv.Itoa(uses[name])
		}
		uses[key]++
		b.WriteString("\n\t")
		b.Write(appendString(b.AvailableBuffer(), key))
		b.WriteString(": " + value)
	}
	for _, stat := range slices.SortedStableFunc(slices.Values(s.Stats), compareStats) {
		member(stat.Group+"."+stat.Name, strconv.FormatInt(stat.Value, 10))
	}

	seconds := func(d time.Duration) string { return strconv.FormatFloat(llvm.Seconds(d), 'e', 16, 64) }
	for _, r := range describeRows(s.Rows).SumRuns(snapshot.ByName) {
		prefix := "time." + r.Group + "." + r.Name
		member(prefix+".wall", seconds(r.Sums.Time(snapshot.Self)))
		member(prefix+".user", seconds(r.Sums.Time(snapshot.User)))
		member(prefix+".sys", seconds(r.Sums.Time(snapshot.System)))
	}
	b.WriteString("\n}\n")
	return b.Flush()
}

func compareStats(a, b Stat) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name), snapshot.FalseFirst(a.Maximum, b.Maximum))
}
