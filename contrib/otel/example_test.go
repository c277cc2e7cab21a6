package otel_test

import (
	"context"
	"fmt"
	"log"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/passtime/passtime/contrib/otel"
	"github.com/passtime/passtime/registry"
)

func ExampleRegisterMetrics() {
	reg := registry.New(registry.Options{})
	reader := sdkmetric.NewManualReader() // a server would use an exporter
	if _, err := otel.RegisterMetrics(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)), reg); err != nil {
		log.Fatal(err)
	}

	reg.Start("parse").End()
	reg.Drain() // the metrics keep counting
	reg.Start("parse").End()

	var data metricdata.ResourceMetrics
	if err := reader.Collect(context.Background(), &data); err != nil {
		log.Fatal(err)
	}
	for _, m := range data.ScopeMetrics[0].Metrics {
		if runs, ok := m.Data.(metricdata.Sum[int64]); ok {
			fmt.Println(m.Name, runs.DataPoints[0].Value)
		}
	}
	// Output: passtime.timer.runs 2
}

func ExampleExportSpans() {
	exporter := tracetest.NewInMemoryExporter()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(exporter))
	ctx, request := provider.Tracer("compile-server").Start(context.Background(), "request")

	reg := registry.New(registry.Options{Trace: true})
	codegen := reg.Start("codegen")
	reg.Start("regalloc").Detail("main").End()
	codegen.End()

	if err := otel.ExportSpans(ctx, provider, reg.Drain()); err != nil {
		log.Fatal(err)
	}
	request.End()

	for _, span := range exporter.GetSpans() {
		fmt.Println(span.Name)
	}
	// Output:
	// codegen
	// regalloc
	// request
}
