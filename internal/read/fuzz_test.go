package read

import (
	"bytes"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/render/write"
	"github.com/passtime/passtime/report"
)

// fuzzFormat checks that whatever is read from inputs like the seeds is a valid
// snapshot, and that it never keeps a later snapshot from being read.
func fuzzFormat(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	const later = signature + `2026-01-02T03:04:05Z","rows":[{"group":"\u0001","name":"later","count":1}]}`
	f.Fuzz(func(t *testing.T, data string) {
		// The first line rules out other encodings, and files that are not text.
		s := total(read(strings.Repeat("log ", 40)+"\n"+data+"\n"+later, everything))
		if s.Check() != nil {
			return
		}
		var b bytes.Buffer
		if err := write.Named("json").Write(&b, s); err != nil {
			t.Fatal(err)
		}
		// An array is streamed, and cannot be read again.
		if !strings.Contains(b.String(), `"later"`) && !strings.Contains(data, "[") {
			t.Error("the snapshot after it was lost")
		}
		if _, err := report.ReadJSON(&b); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzTables(f *testing.F) {
	seeds := []string{interleave(prefixed(passes, constant("1>")), prefixed(frontEnd, constant("2>")), 3)}
	for _, c := range tableCases {
		seeds = append(seeds, c.data)
	}
	fuzzFormat(f, seeds...)
}

func FuzzMLIR(f *testing.F) {
	var seeds []string
	for _, c := range mlirCases {
		seeds = append(seeds, mlirText(c.entries...), mlirJSON(c.entries...))
	}
	fuzzFormat(f, seeds...)
}

func FuzzPrefixedJSON(f *testing.F) {
	var seeds []string
	for _, prefix := range logPrefixes {
		seeds = append(seeds, strings.Join(prefixed(statsJSON+snapshotText+arrayTrace, prefix), ""))
	}
	fuzzFormat(f, seeds...)
}

func FuzzGoCompiler(f *testing.F) { fuzzFormat(f, goPasses, goPhases) }
func FuzzClangTidy(f *testing.F)  { fuzzFormat(f, tidyJSON) }
func FuzzStatsText(f *testing.F)  { fuzzFormat(f, statsText) }
