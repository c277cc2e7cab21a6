package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/passtime/passtime/internal/snapshot"
)

// The values of -by.
const (
	byPass     = "pass"
	byDetail   = "detail"
	byFunction = "function"
)

var errNoInputMemory = errors.New("-by=detail cannot go by -metric=memory or peak: " +
	"bytes are known for passes and functions, not for inputs")

// A selection is the flags that narrow a report or a diff.
type selection struct {
	top    uint
	filter *regexp.Regexp
	metric choice
}

func (s *selection) register(flags *flag.FlagSet, topUsage string) {
	flags.UintVar(&s.top, "top", 0, topUsage)
	flags.Func("filter", "show only the passes whose names match `regexp`", func(expr string) (err error) {
		s.filter, err = regexp.Compile(expr)
		return err
	})
	s.metric.allowed = snapshot.Metrics
	flags.Var(&s.metric, "metric",
		"the `number` to go by: cpu, wall, memory for the bytes allocated, "+
			"or peak for those held when the heap was largest (default cpu if it was measured, or else wall)")
}

// wanted returns -metric, which may be empty.
func (s *selection) wanted() snapshot.Metric { return snapshot.Metric(s.metric.value) }

// limit returns -top, or otherwise if that is not set.
func (s *selection) limit(otherwise int) int {
	if s.top == 0 {
		return otherwise
	}
	return int(min(s.top, math.MaxInt32))
}

// A choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

// newChoice defines a flag whose default is the first word.
func newChoice(flags *flag.FlagSet, name, usage string, allowed ...string) *choice {
	c := &choice{allowed[0], allowed}
	flags.Var(c, name, usage)
	return c
}

func (c *choice) String() string { return c.value }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = word
	return nil
}

// A percentage is a flag such as 10%. It insists on the sign, since 0.1 could
// mean either a tenth or a thousandth.
type percentage struct {
	value float64
	set   bool
}

func (p *percentage) String() string {
	if !p.set {
		return ""
	}
	return strconv.FormatFloat(p.value, 'f', -1, 64) + "%"
}

func (p *percentage) Set(s string) error {
	number, signed := strings.CutSuffix(s, "%")
	v, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !signed && v != 0 || !(v >= 0) || math.IsInf(v, 0) {
		return errors.New("use a percentage with its sign, such as 10%")
	}
	p.value = v
	p.set = true
	return nil
}
