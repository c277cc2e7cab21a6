package view

import (
	"bufio"
	"cmp"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/units"
)

// WriteCalls writes a tree of at most n of the program's own functions, with what halving each would save.
func (v *View) WriteCalls(b *bufio.Writer, n int) {
	found := v.verdict()
	branches := v.evidence.Tree(&found, n)
	if len(branches) == 0 {
		return
	}
	// A pass's bytes are in its own row.
	hasBytes := !v.evidence.HasPasses() && slices.ContainsFunc(branches, func(f verdict.Branch) bool { return f.Allocated+f.Peak > 0 })
	t := layout.NewTable("lrrl")
	if hasBytes {
		t = layout.NewTable("lrrrrl")
	}
	t.Width = summaryWidth
	add := func(name, saving, time, allocated, peak, source string) {
		if hasBytes {
			t.Add(name, saving, time, allocated, peak, source)
		} else {
			t.Add(name, saving, time, source)
		}
	}
	bytes := func(n int64) string {
		if n == 0 { // only the first few functions have their bytes kept
			return "-"
		}
		return units.Bytes(n)
	}
	add("function", "saving", "time", "alloc", "peak", "source")
	for _, f := range branches {
		name := strings.Repeat("  ", f.Depth) + layout.Shorten(clean.Printable(schedule.ShortName(f.Name)), passWidth+10)
		add(name, f.SavingText(), units.Duration(f.Time), bytes(f.Allocated), bytes(f.Peak), clean.Printable(f.Source))
	}
	t.Write(b)
	b.WriteByte('\n')
}

// nextPrefix begins the one sentence that is never wrapped, so that it can be copied.
const nextPrefix = "Next, "

// sayNext returns the command that tells more about the function to fix.
func (v *View) sayNext(fix *verdict.Fix) string {
	if fix == nil || fix.Culprit == nil {
		return ""
	}
	name := strings.ReplaceAll(schedule.ShortName(fix.Culprit.Name), "[...]", "")
	name, _, _ = strings.Cut(name, "-range") // the body of a loop is no function in the source
	quoted := "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	command := cmp.Or(v.opts.Rebuild, "go run PACKAGE ARGUMENTS")
	return clean.Printable(nextPrefix + "time each call: passtime run -pass=" + quoted + " -- " + command)
}
