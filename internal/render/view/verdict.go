package view

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/column"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// Names in the verdict are cut to these widths, which keep each sentence within two lines.
const (
	passWidth     = 40
	inputWidth    = 50
	functionWidth = 64
)

// Verdict returns the sentences that a report starts with. They are safe to print.
func (v *View) Verdict() []string {
	found := v.verdict()
	first := nonEmpty(
		sayTotals(found.Totals),
		sayGoCaveats(found.Go),
		sayUnseen(found.Unseen),
		sayOverdue(found.Overdue),
		sayFix(found.Fix),
		sayLeader(found.Leader),
	)
	last := nonEmpty(
		sayCores(found.Cores),
		sayHolder(found.Holder),
		cmp.Or(sayInside(found.Go), v.sayNext(found.Fix)),
	)
	return slices.Concat(first, nonEmpty(sayGo(found.Go)...), last)
}

func nonEmpty(lines ...string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// WriteVerdict writes the sentences as a paragraph.
func (v *View) WriteVerdict(b *bufio.Writer) {
	sentences := v.Verdict()
	for _, sentence := range sentences {
		if !strings.HasPrefix(sentence, nextPrefix) {
			sentence = layout.Wrap(sentence, summaryWidth)
		}
		b.WriteString(v.bold(sentence) + "\n")
	}
	if len(sentences) > 0 {
		b.WriteByte('\n')
	}
}

func sayTotals(t *verdict.Totals) string {
	if t == nil {
		return ""
	}
	var parts []string
	if t.Elapsed > 0 {
		parts = append(parts, "elapsed time "+units.Duration(t.Elapsed))
	}
	if t.CPU > 0 {
		parts = append(parts, "CPU time "+units.Duration(t.CPU))
	}
	if t.Busy != 0 && t.Cores > 0 {
		parts = append(parts, fmt.Sprintf("%.1f of %s kept busy", t.Busy, phrase.Plural(t.Cores, "core")))
	} else if t.Busy != 0 {
		parts = append(parts, fmt.Sprintf("%.1f cores kept busy", t.Busy))
	}
	if t.PeakHeap > 0 {
		parts = append(parts, "peak heap "+units.Bytes(t.PeakHeap))
	}
	if t.Resident > 0 {
		parts = append(parts, "peak resident memory "+units.Bytes(t.Resident)+" in the largest process")
	}
	line := strings.Join(parts, ", ") + "."
	if t.Runs > 1 {
		return fmt.Sprintf("Over %d runs: %s", t.Runs, line)
	}
	if t.Among != "" {
		line += " " + t.Among
	}
	return strings.ToUpper(line[:1]) + line[1:]
}

func sayUnseen(u *verdict.Unseen) string {
	if u == nil {
		return ""
	}
	var sentences []string
	if u.Unrecorded > 0 {
		sentences = append(sentences, fmt.Sprintf("No recording covers %s (%s) of the elapsed time.",
			units.Duration(u.Unrecorded), units.Share(u.Unrecorded, u.Elapsed)))
	}
	if u.Own > 0 {
		sentences = append(sentences, fmt.Sprintf("At the end, passtime itself took %s more, which is left out.", units.Duration(u.Own)))
	}
	return strings.Join(sentences, " ")
}

func sayOverdue(o *verdict.Overdue) string {
	if o == nil {
		return ""
	}
	on := ""
	if o.Input != "" {
		on = " on " + layout.Shorten(clean.Printable(o.Input), inputWidth)
	}
	return fmt.Sprintf("%s may hang: it has been running%s for %s, longer than any run of it that ended.",
		layout.Shorten(o.Pass.Qualified(), passWidth), on, units.Duration(o.Age))
}

func sayFix(fix *verdict.Fix) string {
	if fix == nil {
		return ""
	}
	switch {
	case fix.Negligible && (fix.Range != nil || fix.Blind):
		return "Which pass decides the elapsed time cannot be told from this run."
	case fix.Unclear:
		return "Which function decides the elapsed time cannot be told: none of the program's own has enough samples."
	case fix.Negligible:
		return "No one pass decides the elapsed time: halving any would save under 0.5% of it."
	}
	saving := fmt.Sprintf("%s (%s)", units.Duration(fix.Saving), units.Share(fix.Saving, fix.Elapsed))
	doubt := ""
	if fix.Range != nil {
		saving = fix.Range.String()
		doubt = ", as far as can be told"
	}
	name := layout.Shorten(fix.Pass.Label(), passWidth)
	where := ""
	if f := fix.Culprit; f != nil {
		name = layout.Shorten(clean.Printable(schedule.ShortName(f.Name)), functionWidth)
		where = " It is at " + layout.Shorten(clean.Printable(f.Source), inputWidth) + "."
	}
	sentence := fmt.Sprintf("Fix %s first%s: if it took half as long, the run would end %s sooner.",
		name, doubt, saving)
	return sentence + where + sayWithin(fix.Within, "costliest input on the critical path", "hottest function")
}

var leads = map[snapshot.Metric]string{
	snapshot.CPU:        "uses the most CPU time",
	snapshot.Wall:       "has the most wall time",
	snapshot.Memory:     "allocates the most",
	snapshot.PeakMemory: "holds the most of the peak heap",
}

func sayLeader(l *verdict.Leader) string {
	if l == nil {
		return ""
	}
	function := "hottest function"
	if l.By.InBytes() {
		function = "main allocator"
	}
	if l.Culprit != nil {
		return "Of the functions, " + sayLead(l, leads[l.By])
	}
	return "Of the passes, " + sayLead(l, leads[l.By]) + sayWithin(l.Within, "costliest input", function)
}

func sayHolder(l *verdict.Leader) string {
	if l == nil {
		return ""
	}
	return "Of the peak heap, " + sayLead(l, "holds the most")
}

// sayLead ends a sentence with a pass, what it does and how much.
func sayLead(l *verdict.Leader, does string) string {
	amount := column.Of(l.By).Unit.Format(l.Cost)
	if !l.Partial {
		amount += " (" + units.Share(l.Cost, l.Whole) + ")"
	}
	name := layout.Shorten(l.Pass.Qualified(), passWidth)
	if l.Culprit != nil {
		name = shortFunction(l.Culprit)
	}
	return fmt.Sprintf("%s %s: %s.", name, does, amount)
}

// sayWithin returns a sentence for each part of a pass that is known, given what to call them.
func sayWithin(w verdict.Within, input, function string) string {
	sentences := its(input, w.Input, inputWidth)
	first := cmp.Or(w.Own, w.Function)
	if first == nil {
		return sentences
	}
	sentences += " Its " + function + " is " + shortFunction(first)
	if w.Function != nil && w.Function.Name != first.Name {
		sentences += ", and its hottest leaf " + shortFunction(w.Function)
	}
	return sentences + "."
}

func shortFunction(f *snapshot.Cost) string {
	return layout.Shorten(FunctionName(schedule.ShortName(f.Name), f.Source), functionWidth)
}

func its(part, name string, width int) string {
	if name == "" {
		return ""
	}
	return " Its " + part + " is " + layout.Shorten(clean.Printable(name), width) + "."
}

func sayCores(c *verdict.Cores) string {
	if c == nil {
		return ""
	}
	same := ""
	if c.SameWorkers {
		same = "with the same workers "
	}
	most := fmt.Sprintf("%s on %d", units.Duration(c.Most.Elapsed), c.Most.Cores)
	switch {
	case c.Help == verdict.Helps && c.Next != c.Most:
		next := fmt.Sprintf("%s on %d", units.Duration(c.Next.Elapsed), c.Next.Cores)
		return fmt.Sprintf("More cores would help: %sit would take %s, and %s.", same, next, most)
	case c.Help == verdict.Helps:
		return fmt.Sprintf("More cores would help: %sit would take %s.", same, most)
	case c.Help == verdict.NeedsWorkers:
		return fmt.Sprintf("More cores would not help unless it runs more work at once: on %d it would take %s.",
			c.Most.Cores, units.Duration(c.Most.Elapsed))
	}
	return fmt.Sprintf("More cores would not help: %sit would still take %s.", same, most)
}
