package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// addFloors copies the results of one round of a suite to w, each with its
// language and with its time as a multiple of the round's floor.
func addFloors(w io.Writer, language, output string) error {
	var results []*benchfmt.Result
	for r := benchfmt.NewReader(strings.NewReader(output), language); r.Scan(); {
		switch record := r.Result().(type) {
		case *benchfmt.Result:
			results = append(results, record.Clone())
		case *benchfmt.SyntaxError:
			return record
		}
	}
	at := slices.IndexFunc(results, func(r *benchfmt.Result) bool { return string(r.Name.Base()) == "Floor" })
	if at < 0 {
		return fmt.Errorf("the %s results have no floor:\n%s", language, output)
	}
	floor, _ := results[at].Value("sec/op")

	// The C++ results follow Go's in one file, and so inherit its lines on the machine.
	if _, err := fmt.Fprintf(w, "language: %s\n", language); err != nil {
		return err
	}
	out := benchfmt.NewWriter(w)
	for _, r := range results {
		seconds, _ := r.Value("sec/op")
		r.Values = slices.Insert(r.Values, 1, benchfmt.Value{Value: seconds / floor, Unit: "floors"})
		if err := out.Write(r); err != nil {
			return err
		}
	}
	return nil
}
