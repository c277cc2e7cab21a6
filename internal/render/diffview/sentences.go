package diffview

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/analyze/diff"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/snapshot"
)

var sideNames = [2]string{"old", "new"}

// A quoter puts into a sentence what a user wrote, which is already safe to print.
type quoter func(string) string

func plain(s string) string { return s }

// Answer returns the headline, and then the gate's sentences. They are safe to print.
func (r *Report) Answer() []string { return append([]string{r.headline(plain)}, r.GateSentences()...) }

// GateSentences returns the gate's outcome and its reasons, if there is a gate.
func (r *Report) GateSentences() []string { return r.gate(plain) }

// headline is one sentence on how the whole changed, and why.
func (r *Report) headline(quote quoter) string {
	if !r.Validity.Comparable() {
		return "The runs cannot be compared: " + quote.invalid(&r.Validity) + "."
	}
	sentence := r.movement(&r.Whole[0])
	lead := r.Lead()
	if lead != &r.Whole[0] {
		sentence += ", but " + r.movement(lead)
	}
	if r.Cause != nil {
		sentence += ": " + r.cause(lead, quote)
	}
	return strings.ToUpper(sentence[:1]) + sentence[1:] + "."
}

func subject(whole *diff.Change) string {
	if whole.Name == diff.CPUTime {
		return "the " + whole.Name
	}
	return "the " + strings.ToLower(whole.Name)
}

func (r *Report) movement(c *diff.Change) string {
	within := ""
	if r.Tested && c.Old.Cost > 0 {
		within = " (" + interval(c) + ")"
	}
	before := amount(c.Metric, c.Old.Cost)
	after := amount(c.Metric, c.New.Cost)
	switch {
	case c.Sure() == 0 && r.Tested:
		return fmt.Sprintf("%s of %s did not change by more than noise%s", subject(c), before, within)
	case c.Sure() == 0:
		return fmt.Sprintf("%s of %s did not change", subject(c), before)
	case c.Old.Cost == 0:
		return fmt.Sprintf("%s rose from nothing to %s", subject(c), after)
	}
	size := math.Abs(100 * float64(c.Delta()) / float64(c.Old.Cost))
	return fmt.Sprintf("%s %s by %.1f%%%s, from %s to %s", subject(c), either(c.Delta(), "rose", "fell"), size, within, before, after)
}

func either(delta int64, up, down string) string {
	if delta > 0 {
		return up
	}
	return down
}

func (r *Report) cause(lead *diff.Change, quote quoter) string {
	c := r.Cause
	if c.Kind == diff.Parallelism {
		return fmt.Sprintf("the run is %s parallel, as its parallelism went from %.1f to %.1f",
			either(lead.Delta(), "less", "more"), c.AtOnce[0], c.AtOnce[1])
	}
	who := quote(snapshot.Qualify(c.Timer.Group, c.Timer.Name))
	var places []string
	if c.Function != "" {
		places = append(places, "in "+quote(clean.Printable(c.Function)))
	}
	if c.Input != "" {
		places = append(places, "on "+quote(clean.Printable(c.Input)))
	}
	where := ""
	if len(places) > 0 {
		where = ", mostly " + strings.Join(places, " and ")
	}
	if r.Spanless && (c.Function != "" || c.Timer.Name == snapshot.NoTimer) {
		who = "the program"
	}
	size := amount(r.Metric, max(c.Amount, -c.Amount))
	more := either(c.Amount, "more", "less")
	var does string
	switch {
	case c.Kind == diff.Waiting:
		return fmt.Sprintf("%s waits %s %s%s", who, size, either(c.Amount, "longer", "less"), where)
	case r.Metric == snapshot.PeakMemory:
		does = fmt.Sprintf("holds %s %s", size, more)
	case r.Metric == snapshot.Memory:
		does = fmt.Sprintf("allocates %s %s", size, more)
	case r.Metric == snapshot.CPU:
		does = fmt.Sprintf("uses %s %s CPU time", size, more)
	default:
		does = fmt.Sprintf("takes %s %s", size, either(c.Amount, "longer", "less"))
	}
	if least := min(c.Counts[0], c.Counts[1]); least > 0 && max(c.Counts[0], c.Counts[1]) > 1.05*least {
		does = fmt.Sprintf("runs %s times instead of %s, and %s", number(c.Counts[1]), number(c.Counts[0]), does)
	}
	return who + " " + does + where
}

// invalid says why runs are not comparable.
func (quote quoter) invalid(v *diff.Validity) string {
	var reasons []string
	if uncached := (diff.Validity{Endings: v.Endings}); !uncached.Comparable() {
		for side, endings := range v.Endings {
			if len(endings) > 0 {
				reasons = append(reasons, fmt.Sprintf("the %s side ended with %s", sideNames[side], quote.endings(endings)))
			}
		}
	}
	for side, n := range v.Cached {
		if n > 0 {
			reasons = append(reasons,
				fmt.Sprintf("the %s side took results from the test cache in %s", sideNames[side], phrase.Plural(n, "run")))
		}
	}
	return strings.Join(reasons, ", and ")
}

// Endings lists the ways in which runs ended, as a phrase that is safe to print.
func Endings(endings []verdict.Ending) string { return quoter(plain).endings(endings) }

func (quote quoter) endings(endings []verdict.Ending) string {
	var words []string
	for _, e := range endings {
		if e.Signal != "" {
			words = append(words, "a signal ("+quote(clean.Printable(e.Signal))+")")
		} else {
			words = append(words, fmt.Sprint("status ", e.Status))
		}
	}
	return phrase.Either(words)
}

// mostOver is how many of the rows that fail a gate get a sentence.
const mostOver = 10

func (r *Report) gate(quote quoter) (sentences []string) {
	j := r.Judgement
	if j == nil {
		return nil
	}
	over := fmt.Sprintf("over %g%% slower", j.Gate.Percent)
	if r.Metric.InBytes() {
		over = fmt.Sprintf("over %g%% larger", j.Gate.Percent)
	}
	figures := func(c *diff.Change) string {
		change := percent(c)
		if r.Tested && c.Old.Cost > 0 {
			change = share(c, c.Delta()) + ", " + interval(c)
		}
		return fmt.Sprintf("%s: %s -> %s (%s)", quote(label(c)), cost(c, &c.Old), cost(c, &c.New), change)
	}
	const unjudged = "The gate could not judge"
	switch {
	case j.Outcome == diff.Passed:
		return []string{fmt.Sprintf("The gate passed: nothing is %s.", over)}
	case j.Outcome == diff.Failed:
		for i := range j.Over[:min(len(j.Over), mostOver)] {
			sentences = append(sentences, fmt.Sprintf("The gate failed, %s: %s.", over, figures(&j.Over[i])))
		}
		if len(j.Over) > mostOver {
			sentences = append(sentences, fmt.Sprintf("It also failed for %d more.", len(j.Over)-mostOver))
		}
		return sentences
	case !r.Validity.Comparable():
		return []string{unjudged + " runs that cannot be compared."}
	case r.Validity.MayHaveBroken():
		return []string{fmt.Sprintf("%s: the new side ended with %s, and the old side's files do not say how it ended.",
			unjudged, quote.endings(r.Validity.Endings[1]))}
	case len(j.Unsure) == 0:
		return []string{unjudged + ": there are too few runs to tell change from noise."}
	}
	const unsure = unjudged + " whether this is %s, and needs more runs or a quieter machine: %s."
	return []string{fmt.Sprintf(unsure, over, figures(&j.Unsure[0]))}
}

// Notes returns the remarks, how to read the tables, and what may mislead. They are safe to print.
func (r *Report) Notes() []string {
	notes := slices.Clone(r.Remarks)
	add := func(when bool, note string) {
		if when {
			notes = append(notes, note)
		}
	}
	if all := verdict.MergeEndings(r.Validity.Endings[0], r.Validity.Endings[1]); r.Validity.Comparable() && len(all) > 0 {
		add(all[0].Status != 0, "The runs ended with "+Endings(all)+".")
	}
	const reading = "An interval holds the true change with at least 95% confidence, and ~ marks one that includes 0."
	add(r.Tested && r.Design == diff.Unpaired, "Figures are medians. "+reading)
	add(r.Tested && r.Design != diff.Unpaired, "Figures are means, without the most extreme pairs of runs. "+reading)
	add(r.TooFewRuns(), fmt.Sprintf("Any of this may be noise: telling it from change takes %d runs on each side.", diff.EnoughRuns))
	if r.Inputs != nil {
		what := "input"
		if r.Inputs.Functions {
			what = "function"
		}
		unknown := slices.ContainsFunc(r.Inputs.Changes, func(c diff.Change) bool { return c.Unknown() })
		add(unknown && r.Inputs.Figure != diff.Self, fmt.Sprintf("Only the top few %ss are known. "+
			"? marks a side where the %[1]s is not among them, and ≤ the most that it can have cost there.", what))
		add(r.Inputs.Figure == diff.Own, "A function's time has its sleeps, its I/O and the libraries that it calls.")
		add(unknown && r.Inputs.Figure == diff.Self,
			"? marks a side whose timeline lacks some runs of the pass, so the input may have been one of those.")
	}
	c := &r.Caveats
	add(c.NothingBuilt, "In some runs every package came from the build cache. To time the compiling, give the go command -a.")
	add(c.SomeLackCPU, "Only some of the inputs have CPU time, so this compares wall time.")
	add(c.Per != "", "Each figure is for one run of "+clean.Printable(c.Per)+".")
	add(c.OneIsText, "One side is text, so both are compared as text shows them: by label, to 100µs a row, and without counts.")
	for side, caution := range c.Cautions {
		add(caution != "", sideNames[side]+": "+caution)
	}
	add(r.Metric == snapshot.Memory, "Allocation is an estimate, and rough in a row under 2% of it.")
	add(r.Whole[0].Name == diff.PeakHeap, "The peak is the largest live heap that a collection found, so it moves with when they came.")
	add(r.Metric == snapshot.CPU && c.Sampled[0] != c.Sampled[1], "Only one side's CPU time is sampled. "+
		"Samples also count the goroutines that a pass starts, so that side may look slower.")
	add(r.Metric == snapshot.CPU && c.Sampled[0] && c.Sampled[1], "CPU time is sampled, so a row under 100ms is rough.")
	return notes
}
