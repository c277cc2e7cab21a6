// Package readtest serves the tests of the readers, the writers and the command. It makes
// inputs, and takes them through [read.Read] and the table of formats.
package readtest

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/symbols"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/render/write"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A Request says which report to write, in the terms of the command's flags. The zero value is the whole table.
type Request struct {
	Format, By, Filter string
	Metric             snapshot.Metric
	Top                int
	Stdin              string
}

// An Outcome is a report, and what became of its inputs. Each warning and error is a line.
type Outcome struct {
	Text, Warnings, Errors string
	Read, Skipped          int
}

// Report reads the paths and writes their sum.
func Report(r Request, paths ...string) (o Outcome) {
	format := write.Named(cmp.Or(r.Format, "table"))
	needs := format.Needs
	needs.Details = needs.Details || r.By == "detail"
	needs.TopDetails = cmp.Or(r.Top, format.List, snapshot.DefaultCosts)
	if r.Filter != "" {
		needs.Filter = regexp.MustCompile(r.Filter)
	}
	sum := analyze.Sum{Needs: needs}
	read.Read(read.List(paths, nil), read.Options{Needs: needs, Stdin: strings.NewReader(r.Stdin)}, func(result *read.Result) {
		for _, warning := range result.Warnings {
			o.Warnings += fmt.Sprintln(warning)
		}
		if result.Err != nil {
			o.Errors += fmt.Sprintln(result.Err)
		}
		if len(result.Parts) == 0 {
			o.Skipped++
			return
		}
		o.Read++
		for _, part := range result.Parts {
			sum.Add(part)
		}
	})
	if o.Read == 0 {
		o.Errors = cmp.Or(o.Errors, "no timings found\n")
		return o
	}
	var text strings.Builder
	if err := r.write(&text, format, sum.Summary(), needs); err != nil {
		o.Errors += fmt.Sprintln(err)
	}
	o.Text = text.String()
	return o
}

func (r Request) write(text *strings.Builder, format *write.Format, s *analyze.Summary, needs snapshot.Needs) error {
	s.Metric = r.Metric
	s.Shown = needs.TopDetails
	err := s.Check()
	if needs.Filter != nil {
		s.Filter(needs.Filter)
	}
	if needs.Details {
		s.TopDetails(s.Shown)
	}
	writers := append([]write.Writer{format.Write}, format.Then...)
	switch {
	case r.By == "detail":
		writers = []write.Writer{format.ByDetail}
	case r.By == "function":
		writers = []write.Writer{format.ByFunction}
	case r.Top > 0:
		s.Top(r.Top, !format.Data)
	}
	symbols.Demangle(s)
	for _, writer := range writers {
		if err == nil {
			err = writer(text, s)
		}
	}
	return err
}

// Pipe is the [Report] of one input.
func Pipe(input string, r Request) Outcome {
	r.Stdin = input
	return Report(r, read.Stdin)
}

// Text returns a [Report] that must have no errors.
func Text(t *testing.T, r Request, paths ...string) string {
	t.Helper()
	o := Report(r, paths...)
	if o.Errors != "" {
		t.Fatalf("the report of %q: %s", paths, o.Errors)
	}
	return o.Text
}

// Snapshot returns the sum of the paths, by way of JSON.
func Snapshot(t *testing.T, paths ...string) *report.Snapshot {
	t.Helper()
	s, err := report.ReadJSON(strings.NewReader(Text(t, Request{Format: "json"}, paths...)))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Matches reports whether text matches the regular expression want, and not unless, which may be empty.
// In both, a space stands for any run of white space, and a dot matches a newline too.
func Matches(text, want, unless string) bool {
	has := func(pattern string) bool {
		return regexp.MustCompile("(?s)" + strings.ReplaceAll(pattern, " ", `\s+`)).MatchString(text)
	}
	return has(want) && (unless == "" || !has(unless))
}
