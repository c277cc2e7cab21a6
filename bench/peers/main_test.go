package main

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestAddFloors(t *testing.T) {
	var b strings.Builder
	if err := addFloors(&b, "Go", "BenchmarkA-2 5 64 ns/op 0 allocs/op\nBenchmarkFloor-2 5 16 ns/op\nPASS\n"); err != nil {
		t.Fatal(err)
	}
	want := "language: Go\nBenchmarkA-2 5 64 ns/op 4 floors 0 allocs/op\nBenchmarkFloor-2 5 16 ns/op 1 floors\n"
	if !strings.HasSuffix(b.String(), want) {
		t.Errorf("got:\n%s\nwant it to end in:\n%s", &b, want)
	}
	if err := addFloors(&b, "Go", "BenchmarkA-2 5 64 ns/op\n"); err == nil {
		t.Error("results without a floor were accepted")
	}
}

// TestCompare checks that every peer builds and runs, and nothing about times.
func TestCompare(t *testing.T) {
	const llvmConfig = "llvm-config-22"
	if _, err := exec.LookPath(llvmConfig); err != nil && os.Getenv("PASSTIME_REQUIRE_TOOLS") != "1" {
		t.Skip(err)
	}
	var b strings.Builder
	if err := compare(&b, io.Discard, options{rounds: 1, benchtime: time.Microsecond, llvmConfig: llvmConfig}); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{
		"Floor", "Passtime/Timer", "Passtime/ByName", "Passtime/Callbacks", "Passtime/TraceDropped", "Passtime/TraceKept",
		"MutexAndMap", "RuntimeTraceRegion", "PrometheusTimer", "OpenTelemetrySpan",
		"LLVM/TimePassesHandler", "LLVM/TimeTraceScopeDropped", "LLVM/TimeTraceScopeKept", "MLIR/TimingScope",
	} {
		if !regexp.MustCompile(`(?m)^` + name + `(-\d+)? +\d`).MatchString(b.String()) {
			t.Errorf("no figure for %s in:\n%s", name, &b)
		}
	}
}
