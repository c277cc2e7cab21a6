package child

import (
	"strings"
	"testing"
)

func TestGoFlagsAt(t *testing.T) {
	for args, want := range map[string]int{
		"":                  -1,
		"run .":             -1,
		"-C":                -1,
		"-C build":          -1,
		"build":             1,
		"vet -tags=x -C=a":  1,
		"-C dir build .":    3,
		"--C=dir build .":   2,
		"build -C dir -a .": 3,
	} {
		if got := GoFlagsAt(strings.Fields(args), "build", "vet"); got != want {
			t.Errorf("go %s: got %d, want %d", args, got, want)
		}
	}
}
