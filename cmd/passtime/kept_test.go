package main

import (
	"strings"
	"testing"
)

func TestKeptRunOfTheFirstRelease(t *testing.T) {
	const folder = "testdata/kept-v1"
	if rows := reportOf(t, "-filter=parse", folder).Rows; len(rows) != 1 || rows[0].Count != 2 || rows[0].Slowest != "b.go" {
		t.Errorf("got %+v", rows)
	}
	if summary := succeed(t, "report", "-format=summary", folder); !strings.Contains(summary, "Fix parse first") {
		t.Errorf("got\n%s", summary)
	}
}
