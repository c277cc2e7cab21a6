package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"go.uber.org/atomic"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/contrib/debughttp"
	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/legacy"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

const (
	requestsAtOnce = 8
	passes         = 100 // new instances in each request
	// New names come until there are so many. Names without end are the other life's.
	plugins = 300
)

var pages = []string{
	"table", "html", "workers", "trace", "tree?lifetime=1", "json", "pprof?seconds=0.01", "stats", "text", "table?by=detail",
}

// A server is a profiled and traced program on the global registry, which reaches no
// limit. It is drained, flushed and asked for pages while it serves requests.
type server struct {
	reports, traces string
	debug           *httptest.Server
	served          *registry.Counter
	rounds          int
	requests        atomic.Int64

	drained, flushed sum
	processCPU       time.Duration // in all of those
	problems         []report.Problem
}

func newServer(dir string) (life, error) {
	s := &server{
		reports: filepath.Join(dir, "reports.json"),
		traces:  filepath.Join(dir, "traces"),
		served:  passtime.NewCounter("server", "served", "Requests"),
	}
	// With few inputs kept, each row has all that it ever will before the warm-up ends.
	registry.Default().Enable(registry.Options{Limits: registry.Limits{Inputs: 1}})
	err := passtime.Configure("-time-profile", "-time-format=json", "-info-output-file="+s.reports,
		"-time-trace", "-time-trace-granularity=0", "-time-trace-file="+s.traces+"/")
	if err != nil {
		return nil, err
	}
	s.debug = httptest.NewServer(debughttp.Handler(nil))
	return s, nil
}

func (s *server) close() error {
	s.debug.Close()
	return passtime.Configure("-time-profile=false", "-time-trace=false")
}

func (s *server) round() (err error) {
	var wg sync.WaitGroup
	for range requestsAtOnce {
		wg.Go(s.task)
	}
	s.rounds++
	wg.Go(func() { err = s.load(pages[s.rounds%len(pages)]) })
	s.drain()
	wg.Wait()
	if s.rounds%7 != 0 {
		return err
	}
	s.task() // so that there is something to flush
	return errors.Join(err, passtime.Flush())
}

type pass struct{ name string }

func (p *pass) Name() string { return p.name }

var sink atomic.Pointer[[]int]

// task serves one request, in passes+2 runs.
func (s *server) task() {
	n := int(s.requests.Inc())
	defer passtime.Start("request").Detail("file" + strconv.Itoa(n)).Size(n%1000 + 1).End()
	s.served.Add(1)
	var wg sync.WaitGroup
	wg.Go(func() { // which inherits its place
		defer passtime.Start("plugin" + strconv.Itoa(n%plugins)).Detail("config").End()
		compute(20_000)
	})
	for i := range passes {
		p := &pass{"pass" + strconv.Itoa(i%(passes/2))}
		span := legacy.Timer(p).Start()
		compute(500)
		span.End()
		legacy.Release(p)
	}
	passtime.Current().Wait(wg.Wait)
}

func compute(n int) {
	squares := make([]int, n)
	for i := range squares {
		squares[i] = i * i
	}
	sink.Store(&squares)
}

func (s *server) load(page string) error {
	response, err := s.debug.Client().Get(s.debug.URL + "/" + page)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the page %s gave %s", page, response.Status)
	}
	return errors.Join(err, response.Body.Close())
}

func (s *server) drain() { s.drained = s.drained.plus(s.note(registry.Default().Drain())) }

func (s *server) note(snapshot *report.Snapshot) sum {
	s.processCPU, s.problems = s.processCPU+snapshot.ProcessCPU, append(s.problems, snapshot.Problems...)
	return sumOf(snapshot)
}

func (s *server) check() (runs int64, err error) {
	s.task()
	if err := passtime.Flush(); err != nil {
		return 0, err
	}
	reported, err := takeFiles(s.reports)
	if err != nil {
		return 0, err
	}
	traced, err := takeFiles(s.traces)
	if err != nil {
		return 0, err
	}
	if sumOf(traced) != sumOf(reported) {
		return 0, fmt.Errorf("the trace has %+v, and the reports %+v", sumOf(traced), sumOf(reported))
	}
	s.flushed = s.flushed.plus(s.note(reported))

	// Each reading has samples that the last had not, so those are only bounded.
	s.drain()
	all, lifetime := s.drained.plus(s.flushed), sumOf(registry.Default().Lifetime())
	s.drain()
	later, requests := s.drained.plus(s.flushed), s.requests.Load()
	switch {
	case len(s.problems) > 0:
		return 0, fmt.Errorf("there are problems: %v", s.problems)
	case all.runs != requests*(passes+2) || all.counted != requests:
		return 0, fmt.Errorf("%d requests were served, and the reports have %+v", requests, all)
	case all.cpu == 0 || later.cpu != s.processCPU:
		return 0, fmt.Errorf("the rows have %v of CPU time, and the process %v", later.cpu, s.processCPU)
	case lifetime.runs != all.runs || lifetime.self != all.self || lifetime.counted != all.counted ||
		lifetime.cpu < all.cpu || lifetime.cpu > later.cpu || lifetime.allocated < all.allocated || lifetime.allocated > later.allocated:
		return 0, fmt.Errorf("the lifetime has %+v, between reports of %+v and %+v", lifetime, all, later)
	}
	return all.runs, nil
}

// takeFiles reads the files at path and removes them, as rotating a log would.
func takeFiles(path string) (s *report.Snapshot, err error) {
	var all analyze.Sum
	read.Read(read.List([]string{path}, nil), read.Options{}, func(r *read.Result) {
		err = errors.Join(err, r.Err)
		for _, part := range r.Parts {
			all.Add(part)
		}
		err = errors.Join(err, os.Remove(r.File.Path))
	})
	return all.Summary().Snapshot, err
}
