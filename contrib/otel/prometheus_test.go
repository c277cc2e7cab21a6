package otel_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	promexporter "go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"

	"github.com/passtime/passtime/contrib/otel"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

const workerVariable = "PASSTIME_OTEL_TEST_WORKER"

func TestMain(m *testing.M) {
	if os.Getenv(workerVariable) == "" {
		os.Exit(m.Run())
	}
	if err := serveAsWorker(); err != nil {
		fmt.Fprintln(os.Stderr, "worker:", err)
		os.Exit(1)
	}
}

// serveAsWorker is a build machine. It prints the address of its metrics, and
// then for each number on its input compiles that many files and prints a drain.
func serveAsWorker() error {
	gatherer := prometheus.NewRegistry()
	exporter, err := promexporter.New(promexporter.WithRegisterer(gatherer))
	if err != nil {
		return err
	}
	reg := registry.New(registry.Options{})
	if _, err := otel.RegisterMetrics(sdkmetric.NewMeterProvider(sdkmetric.WithReader(exporter)), reg); err != nil {
		return err
	}
	server := httptest.NewServer(promhttp.HandlerFor(gatherer, promhttp.HandlerOpts{}))
	defer server.Close()
	fmt.Println(server.Listener.Addr())

	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		files, err := strconv.Atoi(input.Text())
		if err != nil {
			return err
		}
		compile(reg, files)
		if err := report.WriteJSON(os.Stdout, reg.Drain()); err != nil {
			return err
		}
	}
	return nil
}

func compile(reg *registry.Registry, files int) {
	build := reg.Start("build")
	defer build.End()
	var wg sync.WaitGroup
	for i := range files {
		wg.Go(func() {
			defer build.Attach().End()
			defer reg.Start("parse").Detail(fmt.Sprint("file", i)).End()
			defer reg.Start("odd \"name\"\n\\").End()
			reg.Counter("parse", "lines", "Lines read").Add(int64(10 + i))
		})
	}
	build.Wait(wg.Wait)
}

type worker struct {
	address string
	input   io.Writer
	output  *bufio.Reader
}

func startWorker(t *testing.T) *worker {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), workerVariable+"=1")
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		must(t, input.Close())
		must(t, cmd.Wait())
	})
	w := &worker{input: input, output: bufio.NewReader(output)}
	w.address = w.line(t)
	return w
}

func (w *worker) line(t *testing.T) string {
	t.Helper()
	line, err := w.output.ReadString('\n')
	must(t, err)
	return strings.TrimSpace(line)
}

func (w *worker) compile(t *testing.T, files int) *report.Snapshot {
	t.Helper()
	_, err := fmt.Fprintln(w.input, files)
	must(t, err)
	s, err := report.ReadJSON(strings.NewReader(w.line(t)))
	must(t, err)
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type promServer struct {
	address string
	exited  chan struct{}
}

func startPrometheus(t *testing.T, program string, a, b *worker) *promServer {
	t.Helper()
	dir := t.TempDir()
	config := filepath.Join(dir, "prometheus.yml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `
global: {scrape_interval: 500ms}
scrape_configs:
  - job_name: workers
    static_configs: [{targets: [%q, %q]}]
`, a.address, b.address), 0o600))

	// Not every release says which port it got for port 0, so choose a free one here.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &promServer{listener.Addr().String(), make(chan struct{})}
	must(t, listener.Close())

	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), program, "--config.file="+config,
		"--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.listen-address="+p.address)
	cmd.Stdout = &log
	cmd.Stderr = &log
	must(t, cmd.Start())
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // it is killed when the test ends
	}()
	t.Cleanup(func() {
		<-p.exited
		if t.Failed() {
			t.Logf("prometheus said:\n%s", &log)
		}
	})
	return p
}

// query returns the value of each series, by its passtime_name label.
func (p *promServer) query(promQL string) (map[string]float64, error) {
	client := http.Client{Timeout: 10 * time.Second}
	response, err := client.Get("http://" + p.address + "/api/v1/query?query=" + url.QueryEscape(promQL))
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("status %s", response.Status)
	}
	var body struct {
		Data struct {
			Result []struct {
				Metric struct {
					Name string `json:"passtime_name"`
				}
				Value [2]json.Number // time and value
			}
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&body); err != nil {
		return nil, err
	}
	values := map[string]float64{}
	for _, r := range body.Data.Result {
		values[r.Metric.Name], err = r.Value[1].Float64()
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// await waits for the scrape after which the query gives want, to a tenth of a
// nanosecond.
func (p *promServer) await(t *testing.T, promQL string, want map[string]float64) {
	t.Helper()
	deadline := time.After(90 * time.Second)
	for {
		got, err := p.query(promQL)
		if err == nil && maps.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-10 }) {
			return
		}
		select {
		case <-p.exited:
			t.Fatal("prometheus exited")
		case <-deadline:
			t.Fatalf("%s = %v (error: %v), want %v", promQL, got, err, want)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func TestPrometheusSumsTwoWorkers(t *testing.T) {
	program, err := exec.LookPath("prometheus")
	if err != nil {
		if os.Getenv("PASSTIME_REQUIRE_TOOLS") == "1" {
			t.Fatal(err)
		}
		t.Skip("the prometheus server is not installed")
	}
	a, b := startWorker(t), startWorker(t)
	server := startPrometheus(t, program, a, b)

	// Each round ends in a drain, which the metrics must not notice.
	var fleet *report.Snapshot
	for round := 1; round <= 2; round++ {
		fleet = report.Merge(fleet, a.compile(t, 3*round), b.compile(t, 20*round))
		if len(fleet.Rows) != 3 || len(fleet.Stats) != 1 || len(fleet.Processes) != 2 {
			t.Fatalf("the workers recorded %+v", fleet)
		}
		for promQL, field := range map[string]func(report.Row) float64{
			"sum by (passtime_name) (passtime_timer_runs_total)":              func(r report.Row) float64 { return float64(r.Count) },
			"sum by (passtime_name) (passtime_timer_self_seconds_total)":      func(r report.Row) float64 { return r.Self.Seconds() },
			"sum by (passtime_name) (passtime_timer_inclusive_seconds_total)": func(r report.Row) float64 { return r.Total.Seconds() },
			"sum by (passtime_name) (passtime_timer_elapsed_seconds_total)":   func(r report.Row) float64 { return r.Elapsed.Seconds() },
			"sum by (passtime_name) (passtime_timer_wait_seconds_total)":      func(r report.Row) float64 { return r.Wait.Seconds() },
			"max by (passtime_name) (passtime_timer_max_seconds)":             func(r report.Row) float64 { return r.Max.Seconds() },
			"max by (passtime_name) (passtime_timer_oldest_open_seconds)":     func(report.Row) float64 { return 0 },
			"count by (passtime_name) (passtime_timer_runs_total)":            func(report.Row) float64 { return 2 },
			"sum by (passtime_name) (resets(passtime_timer_runs_total[1h]))":  func(report.Row) float64 { return 0 },
		} {
			want := map[string]float64{}
			for _, r := range fleet.Rows {
				want[r.Name] = field(r)
			}
			server.await(t, promQL, want)
		}
		server.await(t, "sum by (passtime_name) (passtime_stat_counter_total)", map[string]float64{"lines": float64(fleet.Stats[0].Value)})
	}
}
