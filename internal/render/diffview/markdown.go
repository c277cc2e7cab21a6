package diffview

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
)

// A comment on a pull request has room for about 65,000 characters, and its reader for far fewer.
const (
	markdownRows = 20
	codeWidth    = 120
)

// WriteMarkdown writes the report for a comment on a pull request.
func (r *Report) WriteMarkdown(w io.Writer) error {
	b := bufio.NewWriter(w)
	fmt.Fprintf(b, "**%s**\n\n", r.headline(code))
	for _, sentence := range r.gate(code) {
		fmt.Fprintf(b, "%s\n\n", sentence)
	}
	fmt.Fprintf(b, "- old: %s\n- new: %s\n\n", code(clean.Printable(r.Old)), code(clean.Printable(r.New)))
	for i, t := range r.tables() {
		if shown := cmp.Or(r.Top, markdownRows); i > 0 && len(t.Rows) > shown {
			t.More += len(t.Rows) - shown
			t.Rows = t.Rows[:shown]
		}
		t.Totals = t.Totals[:min(len(t.Totals), markdownRows)]
		// A table is cut into cells before its code spans are read.
		lines := t.lines(func(_ int, name string) string { return strings.ReplaceAll(code(name), "|", `\|`) })
		for n, cells := range lines {
			fmt.Fprintf(b, "| %s |\n", strings.Join(cells, " | "))
			if n == 0 {
				fmt.Fprintf(b, "|%s\n", t.alignment(":--|", "--:|"))
			}
		}
		fmt.Fprintln(b)
	}
	for _, note := range r.Notes() {
		fmt.Fprintf(b, "<sub>%s</sub><br>\n", prose.Replace(note))
	}
	return b.Flush()
}

// code returns a user's text as a code span, in which nothing is markup, a link or a mention.
func code(text string) string {
	text = layout.Shorten(text, codeWidth)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" || strings.TrimSpace(text) != text || text == "" {
		text = " " + text + " " // which is taken off again
	}
	return fence + text + fence
}

// prose is for a sentence that may have a user's text somewhere in it. An empty comment keeps a mention
// or a link from being recognized.
var prose = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "|", `\|`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@<!---->", "#", "#<!---->", "://", ":<!---->//", "www.", "www<!---->.",
)
