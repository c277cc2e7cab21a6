// Package llvmtext finds the tables of LLVM's -time-passes and -stats among the
// lines of a log, and reads its -stats-json. MLIR's tables have the same layout.
//
// The wall column becomes self time, and the column Mem of -track-memory becomes allocation where the heap grew. NAME #2 is a run
// if there is a NAME #1, and a legacy instance if there is a plain NAME. A pass manager, which LLVM lists up to version 15, includes
// other rows and is left out with a warning. What the rows lack of the total is the row (unlisted), with a warning unless dots mark
// the gap. Where tables are interleaved and no prefix tells them apart, a row goes to the table whose total agrees with its share.
// That can misplace or lose rows, so there is a warning.
//
// A -stats-json object supplies timers if its file has no table, snapshot or trace, and statistics if the file has no snapshot.
// It gives the same rows as the text, except for legacy passes, which it names by their flags. The text of -stats has no names, so
// a statistic is known by its description. Statistics are always added up, since neither form says which are maxima.
package llvmtext

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/read/scan"
)

// maxOpen bounds the tables, and the banners, that are in progress at once.
const maxOpen = 256

var (
	headlineRE = regexp.MustCompile(`Total Execution Time: (\d+[.,]\d+) seconds(?: \((\d+[.,]\d+) wall clock\))?`)
	headingRE  = regexp.MustCompile(`--+ ?([A-Za-z][A-Za-z +]*?) ?--+`)
)

// A Parser is given a log one line at a time.
//
// A parallel build mixes the lines of several tables. A line belongs to a table
// whose lines have the same prefix, but for times. Where that leaves several, a
// row goes to the latest whose total agrees with the row's share. So a table
// that another interrupts stays open: only the end of the log shows that it was
// cut short.
type Parser struct {
	// Emit is given each table that ends, and Warn what is amiss.
	Emit func(*Table)
	Warn func(format string, args ...any)

	banners banners
	open    []*draft // oldest first
	offset  int64

	titled  bool // a table with a title has had headings
	tangled bool // a line has come out of order, with no prefix to explain it
	warned  bool
}

// A draft is a table that is being read.
type draft struct {
	Table
	source string
	sure   bool // of its title
	// columns names the times in a row, and is nil until the headings have come.
	columns  []string
	counters []string // the columns of plain numbers after them
	// interrupted is the offset of the next table from the same source, or 0.
	interrupted int64
}

// Line takes the next line.
func (p *Parser) Line(line []byte, offset int64) error {
	p.offset = offset
	if bytes.Contains(line, []byte(Rule)) {
		prefix := scan.Prefix(line[:bytes.LastIndex(line, []byte(Rule))])
		// What is before the rule may be the end of a report that was cut short.
		if strings.HasPrefix(string(prefix), "=") {
			p.banners.unpaired++
		}
		if strings.Trim(string(prefix), " =-") == "" {
			prefix = ""
		}
		if title, ok := p.banners.rule(prefix); ok {
			t := p.start(prefix.Source())
			t.Title = title.text
			t.dotted = title.dotted
			t.sure = title.sure
		}
		return nil
	}
	if bytes.Contains(line, []byte("Total Execution Time")) {
		if m := headlineRE.FindSubmatchIndex(line); m != nil {
			return p.headline(line, m)
		}
	}
	if bytes.Contains(line, []byte("Wall Time")) && (bytes.Contains(line, []byte("- Name -")) || bytes.Contains(line, []byte("-Name-"))) {
		p.headings(line)
		return nil
	}
	if c, ok := splitCells(line); ok {
		return p.row(c)
	}
	if !p.banners.text(line) && len(p.open) > 0 && (bytes.Contains(line, []byte("...")) || bytes.Contains(line, []byte("…"))) {
		t := p.open[len(p.open)-1]
		for _, other := range p.open {
			if _, ok := other.prefix.Cut(line); ok {
				t = other
			}
		}
		t.elided = true
	}
	return nil
}

// End ends the tables that are still open.
func (p *Parser) End(offset int64) {
	for p.offset = offset; len(p.open) > 0; {
		p.close(p.open[0])
	}
	if p.titled && p.banners.unpaired > 0 && !p.warned {
		p.warn("a table is cut short in its title")
	}
}

func (p *Parser) warn(format string, args ...any) {
	p.warned = true
	p.Warn(format, args...)
}

func (p *Parser) tangle() {
	if !p.tangled {
		p.warn("offset %d: a line is out of place, as when a parallel build interleaves tables and no prefix tells them apart; "+
			"rows were matched to tables by their shares, and some may be misplaced or missing. Give each process a file of its own",
			p.offset)
	}
	p.tangled = true
}

func (p *Parser) start(source string) *draft {
	if len(p.open) == maxOpen {
		p.close(p.open[0])
	}
	for _, t := range p.open {
		if t.source == source && t.interrupted == 0 {
			t.interrupted = p.offset
		}
	}
	t := &draft{source: source}
	p.open = append(p.open, t)
	return t
}

// candidates returns the open tables that a line may belong to, latest first. A
// prefix that no table has may be one that counts lines.
func (p *Parser) candidates(source string) (tables []*draft) {
	for _, t := range slices.Backward(p.open) {
		if t.source == source {
			tables = append(tables, t)
		}
	}
	if tables == nil && len(p.open) > 0 {
		tables = append(tables, p.open[len(p.open)-1])
	}
	return tables
}

// header returns the table that lacks a line of its header.
func (p *Parser) header(prefix scan.Prefix, lacks func(*draft) bool) *draft {
	tables := p.candidates(prefix.Source())
	i := slices.IndexFunc(tables, lacks)
	if i > 0 || i < 0 && p.titled {
		p.tangle()
	}
	if i < 0 {
		return p.start(prefix.Source())
	}
	p.banners.forget(tables[i].source)
	latest := tables[0]
	if t := tables[i]; latest.Title != t.Title && latest.columns == nil {
		latest.sure = false
		t.sure = false // either title may go with either total
	}
	return tables[i]
}

func (p *Parser) headline(line []byte, m []int) (err error) {
	t := p.header(scan.Prefix(line[:m[0]]), func(t *draft) bool { return !t.headed && t.columns == nil })
	t.headed = true
	t.MLIR = m[4] < 0
	if t.MLIR {
		m[4], m[5] = m[2], m[3]
	}
	t.Total.Wall, err = seconds(string(line[m[4]:m[5]]))
	if err == nil && !t.MLIR {
		t.headlineCPU, err = seconds(string(line[m[2]:m[3]]))
	}
	return err
}

func (p *Parser) headings(line []byte) {
	const maxColumns = 8
	headings := headingRE.FindAllSubmatchIndex(line, maxColumns)
	var (
		columns  []string
		counters []string
	)
	for _, m := range headings {
		switch column := string(line[m[2]:m[3]]); column {
		case "User Time", "System Time", "User+System", "Wall Time":
			columns = append(columns, column)
		case "Mem", "Instr":
			counters = append(counters, column)
		}
	}
	if len(columns) == 0 {
		return
	}
	prefix := scan.Prefix(strings.TrimRight(string(line[:headings[0][0]]), " \t"))
	t := p.header(prefix, func(t *draft) bool { return t.columns == nil })
	t.columns = columns
	t.counters = counters
	t.prefix = prefix
	t.hasCPU = slices.Contains(columns, "User+System")
	t.MLIR = t.MLIR || bytes.Contains(line, []byte("-Name-"))
	p.titled = p.titled || t.Title != ""
	// A piece of another process's line may have passed for the title.
	if t.Title != "" && !t.sure && (len(p.candidates(t.source)) > 1 || p.banners.unpaired > 0 || pieceRE.MatchString(t.Title)) {
		p.tangle()
	}
}

func (p *Parser) row(c cells) error {
	source := c.prefix.Source()
	tables := p.candidates(source)
	var (
		t     *draft
		row   Row
		whole bool // the line has all the columns of some table
	)
	for _, candidate := range tables {
		r, ok, err := c.row(candidate.columns, candidate.counters)
		if err != nil {
			return err
		}
		whole = whole || ok
		switch {
		case !ok || !candidate.agrees(r):
		case t == nil:
			t = candidate
			row = r
		case candidate.Title != t.Title:
			row.doubtful = true
		}
	}
	if t == nil && len(tables) > 0 && tables[0].source == source && tables[0].interrupted == 0 && !p.tangled {
		// A table that has been edited need not agree with its shares.
		if r, ok, _ := c.row(tables[0].columns, tables[0].counters); ok { // any error has been returned
			t = tables[0]
			row = r
		} else if !whole && len(c.times) <= len(tables[0].columns) {
			return nil // cut short
		}
	}
	if t == nil {
		if p.titled && c.fourDecimals() {
			p.tangle()
		}
		return nil
	}
	if t.interrupted > 0 {
		p.tangle()
	}
	// A pass named Total can have the whole time only if it comes first.
	if (row.Name == "Total" || row.Name == "TOTAL") && row.whole() && (len(t.Rows) > 0 || t.elided) {
		t.Total = row.Times
		t.complete = true
		p.close(t)
	} else {
		t.Rows = append(t.Rows, row)
	}
	return nil
}

func (p *Parser) close(t *draft) {
	p.open = slices.DeleteFunc(p.open, func(other *draft) bool { return other == t })
	offset := p.offset
	if t.interrupted > 0 {
		offset = t.interrupted
	}
	name := fmt.Sprintf("the table %q", t.title())
	switch {
	case p.tangled && !t.sure:
		return
	case t.columns == nil:
		if t.headed || p.titled {
			p.warn("offset %d: %s stops before its rows", offset, name)
		}
		return
	case p.tangled:
		t.Rows = slices.DeleteFunc(t.Rows, func(r Row) bool { return r.doubtful })
	}
	if !t.complete {
		if n := len(t.Rows) - 1; n >= 0 && (t.Rows[n].Name == "" || strings.HasPrefix("Total", t.Rows[n].Name) && t.Rows[n].whole()) {
			t.Rows = t.Rows[:n] // it was cut before its name, or is the Total line
		}
		p.warn("offset %d: %s stops before its Total line; kept its %d row(s)", offset, name, len(t.Rows))
	}
	p.Emit(&t.Table)
}
