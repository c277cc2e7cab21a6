package lint

import "testing"

func TestRun(t *testing.T) {
	if Run([]string{"a.go"}) == 0 {
		t.Error("got 0")
	}
}
