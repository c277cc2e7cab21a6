package llvmtext

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/read/scan"
	"github.com/passtime/passtime/internal/snapshot/llvm"
)

// Rule is the line above and below a title.
const Rule = "===-------------------------------------------------------------------------==="

// pieceRE finds a piece of a rule or of a row.
var pieceRE = regexp.MustCompile(`===-|\( *\d+\.\d%`)

// A title is a line between two rules.
type title struct {
	text   string
	dotted bool
	// sure says that it is one of LLVM's, or is centred as LLVM would do it, and so
	// is not a piece of another process's output.
	sure bool
}

func newTitle(line []byte) (t title) {
	const width = 80
	whole := string(bytes.TrimSpace(line))
	indent := len(line) - len(bytes.TrimLeft(line, " "))
	t.text, t.dotted = llvm.CutDots(whole)
	t.sure = groupTitled(t.text).Name != t.text || indent > 0 && indent == (width-len(whole))/2 && !pieceRE.MatchString(whole)
	return t
}

// A banner is what one source has printed since a rule.
type banner struct {
	prefix scan.Prefix
	source string
	lines  int
	// best is the only line, or the sure one. If several are, and they differ,
	// it has no text.
	best title
}

// banners finds the titles in a log. The zero value is ready.
type banners struct {
	open []*banner
	// stray is the line after a rule, if it lacked that rule's prefix: the prefix
	// may count lines, or be the end of a report that was cut short.
	stray     []byte
	sinceRule int
	// unpaired counts the rules, whole or cut, that are part of no banner.
	unpaired int
}

// rule takes a rule, and returns the title of the table that it begins, if any.
func (bs *banners) rule(prefix scan.Prefix) (t title, ok bool) {
	source := prefix.Source()
	if i := slices.IndexFunc(bs.open, func(b *banner) bool { return b.source == source }); i >= 0 {
		t = bs.open[i].best
		ok = t.sure || bs.open[i].lines == 1
	}
	if !ok && bs.sinceRule == 1 && len(bs.stray) > 0 {
		t = newTitle(bs.stray[min(len(prefix), len(bs.stray)):])
		ok = true
		bs.open = bs.open[:max(0, len(bs.open)-1)]
	}
	bs.forget(source)
	bs.stray = bs.stray[:0]
	bs.sinceRule = 0
	bs.unpaired++
	if ok {
		bs.unpaired -= 2
	}
	if ok && (t.text == statsTitle || t.text == "Pass statistics report") {
		return t, false
	}
	// Even a closing rule may turn out to open a banner, after one that was cut short.
	bs.open = append(bs.open[max(0, len(bs.open)+1-maxOpen):], &banner{prefix: prefix, source: source})
	t.sure = t.sure && t.text != ""
	return t, ok
}

// text takes a line that is no other part of a table, and reports whether it may
// be a title.
func (bs *banners) text(line []byte) bool {
	if len(line) > 0 && len(line) < len(Rule) && strings.HasPrefix(Rule, string(line)) && bytes.HasPrefix(line, []byte("===-")) {
		bs.unpaired++
		return true
	}
	if len(bs.open) == 0 || len(bytes.TrimSpace(line)) == 0 {
		return false
	}
	bs.sinceRule++
	for i, b := range slices.Backward(bs.open) {
		rest, ok := b.prefix.Cut(line)
		if !ok {
			continue
		}
		if len(bytes.TrimSpace(rest)) > 0 {
			b.add(newTitle(rest))
		}
		if b.lines > maxBannerLines {
			bs.open = slices.Delete(bs.open, i, i+1)
		}
		return true
	}
	if bs.sinceRule == 1 {
		bs.stray = append(bs.stray[:0], line...)
	}
	return bs.sinceRule == 1
}

// maxBannerLines is how many lines of other programs may come between two rules.
const maxBannerLines = 16

func (b *banner) add(t title) {
	b.lines++
	switch {
	case !b.best.sure:
		b.best = t
	case t.sure && t.text != b.best.text:
		b.best.text = ""
	}
}

// forget ends a source's banner.
func (bs *banners) forget(source string) {
	bs.open = slices.DeleteFunc(bs.open, func(b *banner) bool { return b.source == source })
}
