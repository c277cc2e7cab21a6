package clean

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestJSON(t *testing.T) {
	var got strings.Builder
	if err := json.NewEncoder(JSON(&got)).Encode("\x7f\u0085\u009f§é"); err != nil {
		t.Fatal(err)
	}
	if want := `"\u007f\u0085\u009f§é"` + "\n"; got.String() != want {
		t.Errorf("got %q, want %q", got.String(), want)
	}
}
