package chrometrace

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/passtime/passtime/internal/snapshot"
)

func plainMeaning(l label) meaning {
	return meaning{timer: snapshot.Key{Group: snapshot.PassGroup, Name: cmp.Or(l.name, "(unnamed)")}}
}

const goAction = "Executing action ("

// goModes lists the go command's action modes that have several words.
var goModes = []string{
	"build check cache", "built-in package", "install header", "shlib packages", "preprocess PGO profile",
	"cgo run", "cgo compile", "collect cgo", "write coverage meta-data file",
	"go build", "go install", "go run", "go test", "go vet", "go fix",
	"test barrier", "test build", "test clean", "test print", "test run",
}

// goMeaning splits a name into a timer and a detail. The go command puts the
// package into each name, which would otherwise make a row of every span.
func goMeaning(l label) meaning {
	m := plainMeaning(l)
	if action, ok := strings.CutPrefix(l.name, goAction); ok {
		action = strings.TrimSuffix(action, ")")
		m.timer.Name, m.detail, _ = strings.Cut(action, " ")
		for _, mode := range goModes {
			if rest, ok := strings.CutPrefix(action+" ", mode+" "); ok {
				m.timer.Name = mode
				m.detail = strings.TrimSpace(rest)
			}
		}
	} else if name, rest, ok := strings.Cut(l.name, " "); ok && name != "Running" {
		m.timer.Name = name
		m.detail = rest
		if name == "exec.Builder.Do" {
			m.detail = strings.TrimSpace(strings.Trim(rest, "()"))
		}
	}
	return m
}

// dSteps lists how the D compilers begin a name that ends in its input. Of two that fit, the first is meant.
var dSteps = []string{
	"Parse: Module", "Import",
	"Sema1: Module", "Sema1: Import", "Sema1: Func", "Sema1: Function", "Sema1: Template Declaration", "Sema1: Template Instance", "Sema1:",
	"Sema2: Module", "Sema2: Import", "Sema2: Func", "Sema2:",
	"Sema3: Module", "Sema3: Import", "Sema3: Func", "Sema3:",
	"CTFE start:", "CTFE func:", "Ctfe: call", "Ctfe:",
	"Codegen module", "Codegen func", "Codegen: module", "Codegen: function",
}

func dMeaning(l label) meaning {
	m := plainMeaning(l)
	for _, step := range dSteps {
		if input, ok := strings.CutPrefix(l.name, step+" "); ok {
			m.timer.Name = strings.TrimSuffix(step, ":")
			m.detail = input
			break
		}
	}
	return m
}

// mergedRE matches the span that Bazel writes in place of several short ones.
var mergedRE = regexp.MustCompile(`^(?:merged \d+ events|\d+x (.+))$`)

func bazelMeaning(l label) meaning {
	m := plainMeaning(l)
	if merged := mergedRE.FindStringSubmatch(l.name); merged != nil && l.category == "" {
		m.timer.Name = snapshot.MergedEvents
		m.detail = merged[1]
		m.warning = "Bazel merged its short events, with their waits and the pauses between them, into the row (merged events). " +
			"Use --noslim_profile to keep them apart"
	}
	return m
}
