package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passtime/passtime/report"
)

func TestErrorsNameOffsetAndKey(t *testing.T) {
	const good = `{"version":1,"rows":[]}` + "\n"
	for _, c := range []struct{ before, after, want string }{
		{`{"version":`, `"1"}`, `key "version": found "1", expected a whole number that fits in 64 bits`},
		{`{"version":1, "rows": `, `{"a":1}}`, `key "rows": found an object, expected an array`},
		{`{"version":1,"rows":[{},`, `7]}`, `key "rows[1]": found 7, expected an object`},
		{
			`{"version":1,"rows":[{},{"name":"a","self_ns" : `, `1.5}]}`,
			`key "rows[1].self_ns": found 1.5, expected a whole number that fits in 64 bits`,
		},
		{`{"version":1,"rows":[{"name":`, `[1]}]}`, `key "rows[0].name": found an array, expected a string`},
		{`{"version":1,"rows":[],"concurrent":`, `1}`, `key "concurrent": found 1, expected true or false`},
		{`{"version":1,"rows":[],"start":`, `"noon"}`, `key "start": found "noon", expected a time such as "2026-01-02T03:04:05Z"`},
		{
			`{"version":1,"rows":[{},{"name":"a","run":-1,"wait_ns":`, `-1}]}`,
			`key "rows[1].wait_ns": row 1 ("a") has a negative count or duration`,
		},
		{
			`{"version":1,"rows":[],"tree":[{},{"depth":1},{"name":"a","depth":`,
			`3}]}`, `key "tree[2].depth": node "a" has depth 3, and so no parent`,
		},
		{``, `[1]`, `found an array, expected an object`},
		{``, `7 `, `found 7, expected an object`},
	} {
		want := fmt.Sprintf("offset %d: %s", len(good+c.before), c.want)
		if _, err := report.ReadJSON(strings.NewReader(good + c.before + c.after)); err == nil || err.Error() != want {
			t.Errorf("%s%s:\ngot  %v\nwant %s", c.before, c.after, err, want)
		}
	}
}

func TestCutSnapshotCostsOnlyItself(t *testing.T) {
	whole := render(t, report.WriteJSON, sample())
	for n := 1; n < len(whole)-1; n++ {
		for _, after := range []string{whole, "\n" + whole} {
			s, err := report.ReadJSON(strings.NewReader(whole + whole[:n] + after))
			if want := fmt.Sprint("starts at offset ", len(whole)); err == nil || !strings.HasSuffix(err.Error(), want) {
				t.Fatalf("cut after %q: got %v, want an error with %q", whole[:n], err, want)
			}
			if got, want := s.Rows[1].Count, 2*sample().Rows[1].Count; got != want {
				t.Fatalf("cut after %q: got %d runs, want %d", whole[:n], got, want)
			}
		}
	}
}

func TestManyFaultsAreOneLine(t *testing.T) {
	_, err := report.ReadJSON(strings.NewReader(strings.Repeat(`{"version":1}`+"\n", 100)))
	if err == nil || strings.Contains(err.Error(), "\n") || !strings.HasSuffix(err.Error(), "; and 95 more fault(s)") {
		t.Errorf("got %v", err)
	}
}
