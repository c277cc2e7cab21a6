//go:build ignore

// This file is compiled into the main package of a test binary, where it logs when each test starts,
// pauses, goes on and stops. Package testlog reads the log.
//
// Package testing keeps the names of the tests that are running in a sync.Map, for its message
// on a timeout. Each change of that map hashes the name, so the probe takes the place of the
// map's hash function. It starts no goroutine, adds no frame to a test's stack and prints nothing.
package main

import (
	"flag"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// The linker prefers a definition that has content, so this one is the map that testing uses. Merely referring to
// that would need -checklinkname=0, which could let a test pass, and be cached, that does not link without the probe.
//
//go:linkname probeRunning testing.running
var probeRunning = struct {
	tests   sync.Map
	content bool
}{content: true}

type probeHash = func(key unsafe.Pointer, seed uintptr) uintptr

func init() {
	// Testing does not yet note the files that a test opens, so the test cache does not depend on this one.
	// If a test runs its own binary, that finds the file there already.
	log, err := os.OpenFile(probeLog, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o666)
	hash := probeFindHash()
	if err != nil || hash == nil {
		return
	}
	write := func(event, word string) {
		// In a bubble of testing/synctest the clock is fake and has no monotonic reading, and no test starts or ends.
		if now := time.Now(); now != now.Round(0) {
			clocks := strconv.FormatInt(now.UnixNano(), 10) + " " + strconv.FormatInt(probeCPU(), 10)
			log.WriteString(event + " " + clocks + " " + word + "\n")
		}
	}
	measures := func(arg string) bool { return strings.HasPrefix(arg, "-test.bench=") }
	if len(examples)+len(fuzzTargets) > 0 || slices.ContainsFunc(os.Args, measures) {
		write("mixed", "")
	} else {
		write("main", "")
	}
	var first sync.Once
	original := *hash
	*hash = func(key unsafe.Pointer, seed uintptr) uintptr {
		if event := probeEvent(); event != "" {
			first.Do(func() {
				if parallel := flag.Lookup("test.parallel"); parallel != nil {
					write("parallel", parallel.Value.String())
				}
			})
			name, _ := (*(*any)(key)).(string)
			write(event, name)
		}
		return original(key, seed)
	}
}

// probeFindHash returns nil under a Go whose map is of another make.
func probeFindHash() *probeHash {
	probeRunning.tests.Load("") // which gives it its function
	trie := reflect.ValueOf(&probeRunning.tests).Elem().FieldByName("m")
	if trie.Kind() != reflect.Struct {
		return nil
	}
	hash := trie.FieldByName("keyHash")
	if !hash.IsValid() || !hash.Type().ConvertibleTo(reflect.TypeOf(probeHash(nil))) {
		return nil
	}
	return (*probeHash)(hash.Addr().UnsafePointer())
}

// probeEvent tells from the callers what the change of the map stands for, if anything.
func probeEvent() string {
	var callers [10]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for stores := false; ; {
		frame, more := frames.Next()
		switch name := frame.Function; {
		case strings.HasSuffix(name, ".expand"): // another key is being moved
			return ""
		case strings.HasSuffix(name, ".Store"):
			stores = true
		case name == "testing.(*T).Run":
			return "run"
		case name == "testing.(*T).Parallel" && stores:
			return "cont"
		case name == "testing.(*T).Parallel":
			return "pause"
		case strings.HasPrefix(name, "testing.") && !stores:
			return "stop"
		case strings.HasPrefix(name, "testing."), !more:
			return ""
		}
	}
}
