package otel_test

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/passtime/passtime/contrib/otel"
	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/legacy"
	"github.com/passtime/passtime/profile"
	"github.com/passtime/passtime/registry"
)

// A reading has every point of a collection, by "METRIC GROUP/NAME".
type reading struct{ counters, gauges map[string]float64 }

func observe(t *testing.T, reg *registry.Registry) (collect func() reading, unregister func() error) {
	t.Helper()
	reader := sdkmetric.NewManualReader()
	registration, err := otel.RegisterMetrics(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)), reg)
	if err != nil {
		t.Fatal(err)
	}
	return func() reading {
		t.Helper()
		var data metricdata.ResourceMetrics
		if err := reader.Collect(t.Context(), &data); err != nil {
			t.Fatal(err)
		}
		r := reading{map[string]float64{}, map[string]float64{}}
		for _, scope := range data.ScopeMetrics {
			for _, m := range scope.Metrics {
				switch d := m.Data.(type) {
				case metricdata.Sum[int64]:
					addPoints(t, r.counters, m.Name, d.DataPoints)
				case metricdata.Sum[float64]:
					addPoints(t, r.counters, m.Name, d.DataPoints)
				case metricdata.Gauge[int64]:
					addPoints(t, r.gauges, m.Name, d.DataPoints)
				case metricdata.Gauge[float64]:
					addPoints(t, r.gauges, m.Name, d.DataPoints)
				default:
					t.Fatalf("%s is a %T", m.Name, d)
				}
			}
		}
		return r
	}, registration.Unregister
}

func addPoints[N int64 | float64](t *testing.T, to map[string]float64, name string, points []metricdata.DataPoint[N]) {
	t.Helper()
	name = strings.TrimPrefix(name, "passtime.")
	for _, p := range points {
		if p.Attributes.HasValue("otel.metric.overflow") {
			to[name+" overflow"] = float64(p.Value)
			continue
		}
		if name == "heap.peak" && p.Attributes.Len() == 0 {
			to[name] = float64(p.Value)
			continue
		}
		group, hasGroup := p.Attributes.Value("passtime.group")
		timer, hasName := p.Attributes.Value("passtime.name")
		if !hasGroup || !hasName || p.Attributes.Len() != 2 {
			t.Errorf("%s has attributes %s, want group and name", name, p.Attributes.Encoded(attribute.DefaultEncoder()))
		}
		to[name+" "+group.AsString()+"/"+timer.AsString()] = float64(p.Value)
	}
}

func wantPoints(t *testing.T, got, want map[string]float64) {
	t.Helper()
	for key, value := range want {
		if v, ok := got[key]; !ok || v != value {
			t.Errorf("%s = %v (present: %t), want %v", key, v, ok, value)
		}
	}
}

func TestMetricsHaveEveryField(t *testing.T) {
	var clock faketime.Clock
	reg := registry.New(registry.Options{Clock: clock.Now, PerRun: true})
	collect, _ := observe(t, reg)

	outer := reg.Start("outer")
	clock.Advance(time.Second)
	for _, d := range []time.Duration{2 * time.Second, 4 * time.Second} {
		inner := reg.Group("analysis", "Analyses").Timer("inner").Start().Detail(d.String())
		clock.Advance(d)
		inner.End()
	}
	outer.Wait(func() { clock.Advance(8 * time.Second) })
	outer.End()
	outer.End()
	reg.Counter("licm", "hoisted", "").Add(3)
	reg.Maximum("licm", "depth", "").Observe(7)

	got := collect()
	counters := map[string]float64{
		"timer.runs pass/outer": 1, "timer.runs analysis/inner": 2,
		"timer.self pass/outer": 1, "timer.self analysis/inner": 6,
		"timer.inclusive pass/outer": 7, "timer.inclusive analysis/inner": 6,
		"timer.elapsed pass/outer": 15, "timer.elapsed analysis/inner": 6,
		"timer.wait pass/outer": 8, "timer.wait analysis/inner": 0,
		"stat.counter licm/hoisted": 3, "problems pass/outer": 1,
	}
	gauges := map[string]float64{
		"timer.max pass/outer": 15, "timer.max analysis/inner": 4,
		"timer.oldest_open pass/outer": 0, "timer.oldest_open analysis/inner": 0,
		"stat.maximum licm/depth": 7,
	}
	if !maps.Equal(got.counters, counters) || !maps.Equal(got.gauges, gauges) {
		t.Errorf("got  %v\nwant %v", got, reading{counters, gauges})
	}
}

func TestMetricsAndDrainsLeaveEachOtherAlone(t *testing.T) {
	var clock faketime.Clock
	reg := registry.New(registry.Options{Clock: clock.Now})
	collect, _ := observe(t, reg)
	for round := 1.0; round <= 3; round++ {
		span := reg.Start("parse")
		clock.Advance(time.Second)
		span.End()
		reg.Counter("parse", "files", "").Add(5)
		want := map[string]float64{"timer.runs pass/parse": round, "timer.self pass/parse": round, "stat.counter parse/files": 5 * round}

		wantPoints(t, collect().counters, want)
		if rows := reg.Drain().Rows; len(rows) != 1 || rows[0].Self != time.Second {
			t.Errorf("drain %v has rows %+v, want one of 1s", round, rows)
		}
		wantPoints(t, collect().counters, want)
	}
}

func TestOpenSpanShowsItsAge(t *testing.T) {
	var clock faketime.Clock
	reg := registry.New(registry.Options{Clock: clock.Now})
	collect, _ := observe(t, reg)
	span := reg.Start("hung")
	clock.Advance(time.Minute)
	got := collect()
	wantPoints(t, got.gauges, map[string]float64{"timer.oldest_open pass/hung": 60})
	wantPoints(t, got.counters, map[string]float64{"timer.self pass/hung": 60, "timer.runs pass/hung": 0})
	span.End()
	wantPoints(t, collect().gauges, map[string]float64{"timer.oldest_open pass/hung": 0})
}

type namedPass struct{ name string }

func (p *namedPass) Name() string { return p.name }

func TestRowsWithEqualAttributesAreOneSeries(t *testing.T) {
	var clock faketime.Clock
	reg := registry.New(registry.Options{Clock: clock.Now})
	collect, _ := observe(t, reg)
	instances := legacy.New(reg)
	for i, timer := range []*registry.Timer{
		instances.Timer(&namedPass{"licm"}), instances.Timer(&namedPass{"licm"}),
		reg.Timer("bad\xfe"), reg.Timer("bad\xff"),
	} {
		span := timer.Start()
		clock.Advance(time.Second << i)
		span.End()
	}
	got := collect()
	wantPoints(t, got.counters, map[string]float64{"timer.self legacy/licm": 3, "timer.self pass/bad\uFFFD": 12})
	wantPoints(t, got.gauges, map[string]float64{"timer.max legacy/licm": 2, "timer.max pass/bad\uFFFD": 8})
}

func TestNegativeAddDoesNotLowerACounter(t *testing.T) {
	reg := registry.New(registry.Options{})
	collect, _ := observe(t, reg)
	for _, step := range []struct {
		add  int64
		want float64
	}{{5, 5}, {-2, 5}} {
		reg.Counter("g", "n", "").Add(step.add)
		wantPoints(t, collect().counters, map[string]float64{"stat.counter g/n": step.want})
	}
}

func TestCountersNeverGoDownWhileWorkersRun(t *testing.T) {
	reg := registry.New(registry.Options{})
	collect, _ := observe(t, reg)
	const (
		workers = 4
		runs    = 2000
	)
	var wg sync.WaitGroup
	var finished atomic.Int32
	for range workers {
		wg.Go(func() {
			defer finished.Add(1)
			for i := range runs {
				outer := reg.Start("outer")
				reg.Start("inner").End()
				outer.Wait(func() {})
				outer.End()
				reg.Counter("g", "n", "").Add(1)
				if i%100 == 0 {
					reg.Drain()
				}
			}
		})
	}
	var last reading
	for done := false; !done; {
		done = finished.Load() == workers
		next := collect()
		for key, was := range last.counters {
			if next.counters[key] < was {
				t.Errorf("%s fell from %v to %v", key, was, next.counters[key])
			}
		}
		last = next
	}
	wg.Wait()
	wantPoints(t, last.counters, map[string]float64{"timer.runs pass/inner": workers * runs, "stat.counter g/n": workers * runs})
}

func TestUnregister(t *testing.T) {
	reg := registry.New(registry.Options{})
	collect, unregister := observe(t, reg)
	reg.Start("parse").End()
	if err := unregister(); err != nil {
		t.Fatal(err)
	}
	if got := collect(); len(got.counters)+len(got.gauges) != 0 {
		t.Errorf("still collected %v", got)
	}
}

func TestNilRegistryIsTheGlobalOne(t *testing.T) {
	collect, _ := observe(t, nil)
	registry.Default().Enable(registry.Options{})
	defer registry.Default().Disable()
	before := collect().counters["timer.runs pass/global"]
	registry.Default().Start("global").End()
	wantPoints(t, collect().counters, map[string]float64{"timer.runs pass/global": before + 1})
}

func TestNilMeterProvider(t *testing.T) {
	for _, provider := range []metric.MeterProvider{nil, (*sdkmetric.MeterProvider)(nil)} {
		if _, err := otel.RegisterMetrics(provider, nil); err == nil || !strings.Contains(err.Error(), "MeterProvider is nil") {
			t.Errorf("%T: got error %v", provider, err)
		}
	}
}

func TestSeriesStayPutPastTheLimit(t *testing.T) {
	const (
		limit = 2000
		batch = 750
	) // the SDK's default
	var clock faketime.Clock
	reg := registry.New(registry.Options{Clock: clock.Now})
	collect, _ := observe(t, reg)
	var last reading
	for round := 1; round <= 6; round++ {
		// New names sort before the old ones, and have smaller values.
		for i := range min(round, 4) * batch {
			name := fmt.Sprint(9999 - i)
			span := reg.Start(name)
			clock.Advance(time.Millisecond)
			span.End()
			span.End()
			reg.Counter("g", name, "").Add(1)
			reg.Maximum("g", "max"+name, "").Observe(int64(round))
		}
		next := collect()
		for key, was := range last.counters {
			if now, ok := next.counters[key]; !ok || now < was {
				t.Fatalf("round %d: %s went from %v to %v (present: %t)", round, key, was, now, ok)
			}
		}
		for key := range last.gauges {
			if _, ok := next.gauges[key]; !ok {
				t.Fatalf("round %d: %s vanished", round, key)
			}
		}
		last = next
	}
	for _, name := range []string{"timer.runs", "stat.counter"} {
		series := 0
		sum := 0.0
		for key, value := range last.counters {
			if strings.HasPrefix(key, name+" ") {
				series++
				sum += value
			}
		}
		if want := float64((1 + 2 + 3 + 4 + 4 + 4) * batch); series != limit || sum != want || last.counters[name+" overflow"] == 0 {
			t.Errorf("%s has %d series that add up to %v, want %d with an overflow, and %v", name, series, sum, limit, want)
		}
	}
}

var garbage []byte

func TestSampledMetrics(t *testing.T) {
	reg := registry.New(registry.Options{Labels: true})
	collect, _ := observe(t, reg)
	stop, err := profile.Start(reg)
	if err != nil {
		t.Fatal(err)
	}
	span := reg.Start("allocate")
	for range 64 {
		garbage = make([]byte, 1<<20)
	}
	span.End()
	stop()

	got := collect().counters
	bytes := 0.0
	for _, r := range reg.Lifetime().Rows {
		of := r.Group + "/" + r.Name
		wantPoints(t, got, map[string]float64{"timer.user " + of: r.User.Seconds(), "timer.allocated " + of: float64(r.Allocated)})
		bytes += got["timer.allocated "+of]
	}
	wantPoints(t, collect().gauges, map[string]float64{"heap.peak": float64(reg.Lifetime().PeakHeap)})
	if bytes < 1<<20 {
		t.Errorf("%v bytes were allocated in all", bytes)
	}
}
