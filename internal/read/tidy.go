package read

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/read/damage"
	"github.com/passtime/passtime/internal/read/llvmtext"
	"github.com/passtime/passtime/report"
)

var (
	// tidyKey begins the keys of clang-tidy's timers.
	tidyKey = []byte(`"time.clang-tidy.`)
	// tidyStartRE recognizes a profile that is broken before them.
	tidyStartRE = regexp.MustCompile(`^\{\s*"file": ".*",\s*"timestamp": ".*",\s*"profile"`)
	// tidyFileRE matches the value of "file".
	tidyFileRE = regexp.MustCompile(`^\s*("([^\r\n]*?)"),\s*"timestamp": "[^"]*",\s*"profile"`)
)

// A tidyParser reads what clang-tidy's -store-check-profile writes for one source
// file: the file's name, and its timers in the manner of -stats-json.
type tidyParser struct {
	r     *reader
	found bool
	// file is set if its name is not JSON, and fileEnd is then the offset after it.
	file    string
	fileEnd int64
}

func (p *tidyParser) begin() { *p = tidyParser{r: p.r} }

// stream takes a path of Windows, since clang-tidy escapes nothing. One such as src\new.c passes for JSON.
func (p *tidyParser) stream(key string) (bool, error) {
	if key != "file" {
		return false, nil
	}
	ahead := p.r.stream.Peek(sniffSize)
	m := tidyFileRE.FindSubmatchIndex(ahead)
	if m == nil {
		return false, nil
	}
	var decoded string
	err := json.Unmarshal(ahead[m[2]:m[3]], &decoded)
	if err == nil && !strings.ContainsFunc(decoded, unicode.IsControl) {
		return false, nil
	}
	p.file = string(ahead[m[4]:m[5]])
	p.r.stream.Skip(m[3])
	p.fileEnd = p.r.stream.Offset()
	return true, nil
}

func (p *tidyParser) member(key string, value []byte) error {
	p.found = p.found || key == "profile" && bytes.Contains(value, tidyKey)
	return nil
}

func (p *tidyParser) end(fault error) (bool, error) {
	if fault != nil {
		return p.found || tidyStartRE.Match(p.r.stream.Peek(sniffSize)), fault
	}
	if !p.found {
		return false, nil
	}
	data := p.r.stream.Marked()
	if p.file != "" {
		data = bytes.Clone(data)
		closingQuote := len(data) - int(p.r.stream.Offset()-p.fileEnd) - 1
		copy(data[closingQuote-len(p.file):], strings.Repeat(" ", len(p.file)))
	}
	profile, err := damage.DecodeJSON(data, func(p *tidyProfile) error { return p.stats().Err })
	if err != nil {
		return true, damage.Shift(err, p.r.stream.Offset()-int64(len(data)))
	}
	sum := &analyze.Summary{Snapshot: profile.stats().Snapshot()}
	if sum.Snapshot == nil {
		return false, nil
	}
	file := cmp.Or(p.file, profile.File, p.r.analysis.Unit)
	for i := range sum.Snapshot.Rows {
		row := &sum.Snapshot.Rows[i]
		row.Count = 1
		row.Elapsed = row.Self
		row.Max = row.Self
		row.Slowest = file
		sum.Snapshot.Distributions = append(sum.Snapshot.Distributions, report.Distribution{
			Group: row.Group, Name: row.Name, Instance: row.Instance, Buckets: [][2]int64{{int64(row.Self), 1}},
		})
		if p.r.opts.Details && file != "" {
			sum.Details = append(sum.Details, timeline.Detail{
				Key: analyze.TimerOf(row), Detail: file, Count: 1, Self: row.Self, Elapsed: row.Self,
			})
		}
	}
	p.r.nextProcess()
	p.r.addSummary(sum, nil)
	return true, nil
}

type tidyProfile struct {
	File    string                     `json:"file"`
	Profile map[string]json.RawMessage `json:"profile"`
}

func (p *tidyProfile) stats() *llvmtext.Stats {
	stats := new(llvmtext.Stats)
	for _, key := range slices.Sorted(maps.Keys(p.Profile)) {
		stats.Member(key, p.Profile[key])
	}
	return stats
}
