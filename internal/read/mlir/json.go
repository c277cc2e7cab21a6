package mlir

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"time"

	"github.com/passtime/passtime/internal/read/damage"
	"github.com/passtime/passtime/internal/read/llvmtext"
	"github.com/passtime/passtime/internal/snapshot"
)

// startRE matches up to the first time, whatever the order of the keys.
var startRE = regexp.MustCompile(`^\[(?:[\s{}\[\],]|"name"\s*:\s*"[^"]*"|"passes"\s*:)*` +
	`"(?:user|wall)"\s*:\s*\{\s*"(?:duration|percentage)"`)

// IsJSON reports whether the text starts like MLIR's report in JSON.
func IsJSON(ahead []byte) bool { return startRE.Match(ahead) }

// An entry is a timer, or the empty object that ends each list of passes.
type entry struct {
	Name   string  `json:"name"`
	User   *clock  `json:"user"`
	Wall   *clock  `json:"wall"`
	Passes []entry `json:"passes"`
}

type clock struct {
	Duration float64 `json:"duration"`
}

func (c *clock) value() time.Duration {
	if c == nil {
		return 0
	}
	return time.Duration(math.Round(c.Duration * 1e9))
}

// preorder calls visit with each entry and its depth, from 1.
func preorder(entries []entry, visit func(depth int, e entry)) {
	for depth, e := range snapshot.Preorder(entry{Passes: entries}, func(e entry) []entry { return e.Passes }) {
		if e.Wall != nil || e.User != nil {
			visit(depth, e)
		}
	}
}

func check(entries *[]entry) (err error) {
	preorder(*entries, func(_ int, e entry) {
		for _, c := range []*clock{e.User, e.Wall} {
			if c != nil && math.Abs(c.Duration) > llvmtext.Century.Seconds() {
				err = fmt.Errorf("%g seconds is more than a century", c.Duration)
			}
		}
	})
	return err
}

// Table returns the table that says the same as a report in JSON.
func Table(data []byte) (*llvmtext.Table, error) {
	entries, err := damage.DecodeJSON(data, check)
	if err != nil {
		return nil, err
	}
	var rows []llvmtext.Row
	preorder(*entries, func(depth int, e entry) {
		rows = append(rows, llvmtext.Row{Name: e.Name, Indent: depth, Times: llvmtext.Times{User: e.User.value(), Wall: e.Wall.value()}})
	})
	last := len(rows) - 1
	if last < 0 || rows[last].Name != "Total" {
		return nil, errors.New(`MLIR's report does not end with "Total"`)
	}
	return llvmtext.NewTable(Group.Title, rows[:last], rows[last].Times), nil
}
