package read

import (
	"fmt"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/read/llvmtext"
	"github.com/passtime/passtime/internal/read/scan"
	"github.com/passtime/passtime/report"
)

// A tableParser reads the tables of LLVM's -time-passes.
type tableParser struct{ tables llvmtext.Parser }

func newTableParser(r *reader) lineParser {
	return &tableParser{llvmtext.Parser{Warn: r.warn, Emit: func(t *llvmtext.Table) {
		if t.MLIR {
			r.addMLIR(t)
			return
		}
		s, warnings := t.Snapshot()
		r.warnOnce(warnings)
		sum := &analyze.Summary{Snapshot: s, Printed: map[string]int{t.Group().Name: 1}}
		if len(s.Rows) > 0 {
			r.found.hasTimers = true
			r.addTable(sum)
		} else if len(t.Rows) > 0 {
			r.found.emptied = append(r.found.emptied, sum)
		}
	}}}
}

func (p *tableParser) line(text []byte, offset int64) error { return p.tables.Line(text, offset) }
func (p *tableParser) end(offset int64)                     { p.tables.End(offset) }

// A statsTextParser reads LLVM's -stats.
type statsTextParser struct {
	r     *reader
	lists llvmtext.StatsParser
	sums  map[report.Stat]int64
}

func newStatsTextParser(r *reader) lineParser {
	return &statsTextParser{r: r, sums: map[report.Stat]int64{}}
}

func (p *statsTextParser) line(text []byte, _ int64) error {
	stat, ok, err := p.lists.Line(text)
	if ok {
		value := stat.Value
		stat.Value = 0
		p.sums[stat] += value
	}
	return err
}

func (p *statsTextParser) end(int64) {
	if len(p.sums) == 0 {
		return
	}
	var s report.Snapshot
	for stat, sum := range p.sums {
		stat.Value = sum
		s.Stats = append(s.Stats, stat)
	}
	if len(p.r.found.parts) == 0 {
		p.r.nextProcess()
	}
	p.r.addSnapshot(report.Merge(&s), nil)
}

// A statsParser reads LLVM's -stats-json.
type statsParser struct {
	r     *reader
	stats llvmtext.Stats
	err   error
}

func (p *statsParser) begin() { *p = statsParser{r: p.r} }

func (p *statsParser) member(key string, value []byte) error {
	p.stats.Member(key, value)
	if p.stats.Err != nil && p.err == nil {
		p.err = &scan.Error{Offset: p.r.stream.Offset() - int64(len(value)), Err: fmt.Errorf("key %q: %w", key, p.stats.Err)}
	}
	return nil
}

func (p *statsParser) end(fault error) (bool, error) {
	if p.err != nil {
		return true, p.err
	}
	s := p.stats.Snapshot()
	if s == nil || fault != nil {
		return fault != nil && p.stats.HasTimers(), fault
	}
	p.r.found.stats = append(p.r.found.stats, s)
	return true, nil
}
