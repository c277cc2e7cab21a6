package view

import (
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
)

func TestGoSentences(t *testing.T) {
	price := schedule.Change{Kind: schedule.DropImport, Name: "sdk\x1b", By: []string{"m/a"}, Packages: 2, Saving: time.Second}
	subtest := &verdict.Go{GoRun: &verdict.GoRun{Flags: []string{"-race"}}, Package: "m/a", Test: "TestX/it's_1+1"}
	for _, c := range [][2]string{
		{
			sayChange(price, 4*time.Second),
			`The import of sdk\x1b by m/a brings in 2 packages that nothing else needs: dropping it would save 1.00s (25.0%).`,
		},
		{sayInside(subtest), `Next, look inside: passtime run -functions -- go test -race -run='^TestX$/^it'\''s_1\+1$' m/a`},
		{
			sayGoCaveats(&verdict.Go{GoRun: &verdict.GoRun{CachedTests: 2, RunTests: 1}}),
			"The test results of 2 of 3 packages were cached, and are not ranked.",
		},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %s\nwant %s", c[0], c[1])
		}
	}
}
