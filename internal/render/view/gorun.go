package view

import (
	"bufio"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/render/units"
)

func goName(name string) string { return layout.Shorten(clean.Printable(name), functionWidth) }

// sayGoCaveats returns what a reader must know before the fix: what was not timed, or not to its end.
func sayGoCaveats(g *verdict.Go) string {
	if g == nil {
		return ""
	}
	var sentences []string
	switch {
	case g.CachedTests > 0 && g.RunTests == 0:
		sentences = append(sentences, "No test ran: all the results came from the test cache. To time them, add -count=1.")
	case g.CachedTests > 0:
		sentences = append(sentences, fmt.Sprintf("The test results of %d of %d packages were cached, and are not ranked.",
			g.CachedTests, g.CachedTests+g.RunTests))
	case g.AllCached:
		sentences = append(sentences, "Nothing was compiled: every package came from the build cache. To time a whole build, add -a.")
	}
	if g.Unfinished != "" {
		sentences = append(sentences,
			fmt.Sprintf("%s never ended: it had run for %s.", goName(g.Unfinished), units.Duration(g.UnfinishedFor)))
	}
	return strings.Join(sentences, " ")
}

// sayGo returns the findings that follow the fix.
func sayGo(g *verdict.Go) (sentences []string) {
	if g == nil {
		return nil
	}
	if p := g.Largest; p != nil {
		return []string{fmt.Sprintf("%s needs the most memory: %s resident.", goName(p.Label()), units.Bytes(p.Bytes))}
	}
	for _, c := range g.Changes {
		sentences = append(sentences, sayChange(c, g.Elapsed))
	}
	if 4*g.Downloading > g.Elapsed {
		sentences = append(sentences,
			fmt.Sprintf("Downloading modules took %s: keep GOMODCACHE between runs.", units.Duration(g.Downloading)))
	}
	if 4*g.Loading > g.Elapsed {
		sentences = append(sentences, fmt.Sprintf("Loading the packages took %s, before the first action.", units.Duration(g.Loading)))
	}
	sentences = append(sentences, sayRebuilds(g.GoRun))
	if len(g.Unseen) > 0 {
		sentences = append(sentences, fmt.Sprintf("The tests of %s could not be seen one by one: "+
			"go test -json shows them, and passtime report reads its log.", someOf(g.Unseen)))
	}
	return sentences
}

// someOf names one or two packages, and counts any others.
func someOf(packages []string) string {
	switch len(packages) {
	case 0:
		return "?"
	case 1:
		return goName(packages[0])
	case 2:
		return goName(packages[0]) + " and " + goName(packages[1])
	}
	return fmt.Sprintf("%s and %d more packages", goName(packages[0]), len(packages)-1)
}

func sayChange(c schedule.Change, elapsed time.Duration) string {
	saves := fmt.Sprintf("would save %s (%s)", units.Duration(c.Saving), units.Share(c.Saving, elapsed))
	switch c.Kind {
	case schedule.DropImport:
		return fmt.Sprintf("The import of %s by %s brings in %s that nothing else needs: dropping it %s.",
			goName(c.Name), someOf(c.By), phrase.Plural(c.Packages, "package"), saves)
	case schedule.HalveTest:
		return fmt.Sprintf("Halving %s, with all its subtests, %s.", goName(c.Name), saves)
	case schedule.HalvePackage:
		return fmt.Sprintf("Halving all the tests of %s %s.", goName(c.Name), saves)
	case schedule.StartFirst:
		return fmt.Sprintf("Starting %s first %s: name it ahead of the other packages.", goName(c.Name), saves)
	case schedule.RaiseWorkers, schedule.RaiseParallel:
		return fmt.Sprintf("On the same cores, -%s=%d in place of %d %s.", c.Kind, c.To, c.From, saves)
	}
	return ""
}

func sayRebuilds(g *verdict.GoRun) string {
	switch {
	case g.Built == 0:
		return ""
	case g.Cached == 0:
		return fmt.Sprintf("It compiled %s, and none came from the build cache.", phrase.Plural(g.Built, "package"))
	}
	sentence := fmt.Sprintf("It compiled %s, and %d came from the build cache.", phrase.Plural(g.Built, "package"), g.Cached)
	if len(g.Roots) > 0 && g.Roots[0].Packages > 1 {
		root := g.Roots[0]
		sentence += fmt.Sprintf(" Rebuilding %s led to %d of them, and to %s of compiling.",
			goName(root.Package), root.Packages, units.Duration(root.Time))
	}
	return sentence
}

// sayInside returns the command that looks inside the slow test.
func sayInside(g *verdict.Go) string {
	if g == nil || g.Package == "" {
		return ""
	}
	words := slices.Concat([]string{"passtime run -functions -- go test"}, g.Flags)
	switch {
	case g.Test == "init" || g.Test == "TestMain":
		words = append(words, "-run='^$'")
	case g.Test != "" && !strings.HasPrefix(g.Test, "("):
		levels := strings.Split(g.Test, "/")
		for i, level := range levels {
			levels[i] = "^" + regexp.QuoteMeta(level) + "$"
		}
		words = append(words, "-run='"+strings.ReplaceAll(strings.Join(levels, "/"), "'", `'\''`)+"'")
	}
	return clean.Printable(nextPrefix + "look inside: " + strings.Join(append(words, g.Package), " "))
}

// WriteGo writes the n costliest imports and roots of rebuilding, of the go commands of a run.
// It leaves out those with less time than least, and a list that would be shorter than fewest.
func (v *View) WriteGo(b *bufio.Writer, n, fewest int, least time.Duration) {
	section := func(title, alignment string, headings []string, lines [][]string) {
		if len(lines) < fewest || n < fewest {
			return
		}
		b.WriteString(v.bold(title) + "\n")
		t := layout.NewTable(alignment)
		t.Width = summaryWidth
		t.Add(headings...)
		for _, line := range lines[:min(n, len(lines))] {
			t.Add(line...)
		}
		if len(lines) > n {
			t.Add(phrase.Others(len(lines) - n))
		}
		t.Write(b)
		b.WriteByte('\n')
	}
	var imports, roots [][]string
	if s := v.opts.Schedule; s != nil {
		for _, c := range s.Changes {
			if c.Kind == schedule.DropImport && c.Work >= least {
				imports = append(imports,
					[]string{goName(c.Name), units.Duration(c.Saving), units.Duration(c.Work), strconv.Itoa(c.Packages), someOf(c.By)})
			}
		}
	}
	if g := v.opts.Go; g != nil {
		for _, r := range g.Roots {
			if r.Time >= least && (r.Packages > 1 || least == 0) {
				roots = append(roots, []string{goName(r.Package), strconv.Itoa(r.Packages), units.Duration(r.Time)})
			}
		}
	}
	section("The price of an import: what only it brings in", "lrrrl", []string{"import", "saving", "work", "packages", "by"}, imports)
	section("Why so much was rebuilt: what followed from each root", "lrr", []string{"root", "packages", "compiling"}, roots)
}
