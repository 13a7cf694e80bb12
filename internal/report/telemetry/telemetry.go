// Package telemetry sends finished trials to an OpenTelemetry collector, as spans that follow the
// GenAI conventions. If the collector is slow or down, spans are lost, but no trial is delayed or
// affected.
package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/proctor/proctor/internal/agents"
)

const (
	// maxQueued is the most spans that may wait to be sent.
	maxQueued = 1 << 15
	// flushTimeout is how long the end of a run waits for the collector.
	flushTimeout = 2 * time.Second
)

// An Exporter sends spans in the background. A nil one does nothing.
type Exporter struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
	origins  map[string]agents.Origin
	sender   *sender
	// made counts the spans that were sampled.
	made atomic.Int64
}

// New returns nil unless the standard variables name a collector. It sends nothing.
func New(ctx context.Context, getenv func(string) string, tested ...agents.Agent) (*Exporter, error) {
	endpoint, err := endpointOf(getenv)
	if endpoint == "" {
		return nil, err
	}
	client, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(endpoint))
	if err != nil {
		return nil, err
	}
	// If some of the variables are malformed, the attributes from the others are still used.
	about, _ := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "proctor")), resource.WithFromEnv(), resource.WithTelemetrySDK())
	e := &Exporter{sender: &sender{SpanExporter: client}, origins: map[string]agents.Origin{}}
	e.provider = sdk.NewTracerProvider(sdk.WithResource(about), sdk.WithBatcher(e.sender, sdk.WithMaxQueueSize(maxQueued)))
	e.tracer = e.provider.Tracer("github.com/proctor/proctor")
	for _, a := range tested {
		e.origins[a.Name] = a.Origin
	}
	return e, nil
}

func endpointOf(getenv func(string) string) (string, error) {
	get := func(name string) string { return strings.TrimSpace(getenv(name)) }
	variable := "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"
	endpoint := get(variable)
	if base := get("OTEL_EXPORTER_OTLP_ENDPOINT"); endpoint == "" && base != "" {
		variable, endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT", strings.TrimRight(base, "/")+"/v1/traces"
	}
	if endpoint == "" || strings.EqualFold(get("OTEL_SDK_DISABLED"), "true") || !strings.Contains(cmp.Or(get("OTEL_TRACES_EXPORTER"), "otlp"), "otlp") {
		return "", nil
	}
	if cmp.Or(get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), get("OTEL_EXPORTER_OTLP_PROTOCOL")) == "grpc" {
		return "", errors.New("OTLP over gRPC is not supported; use the protocol http/protobuf, whose usual port is 4318")
	}
	// Given a bad URL, the library would fall back on an address of its own.
	if u, err := url.Parse(endpoint); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return "", fmt.Errorf("%s must be a URL that begins with http:// or https://", variable)
	}
	return endpoint, nil
}

// Close sends what is left, for a short while. Its error says how many spans were lost.
func (e *Exporter) Close() error {
	if e == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	_ = e.provider.Shutdown(ctx) // the count tells what that cost
	e.sender.mu.Lock()
	defer e.sender.mu.Unlock()
	if made := e.made.Load(); e.sender.sent < made {
		// The collector's response body is left out, because it may quote the API key.
		cause, _, _ := strings.Cut(cmp.Or(e.sender.err, errors.New("it was too slow")).Error(), "body: ")
		return fmt.Errorf("%d of %d spans did not reach the collector: %s", made-e.sender.sent, made, strings.TrimRight(cause, " (:"))
	}
	return nil
}

// A sender counts what arrives. It keeps the first error for Close, since the
// library would log each one in the midst of the run's progress.
type sender struct {
	sdk.SpanExporter

	mu   sync.Mutex
	sent int64
	err  error
}

func (s *sender) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	err := s.SpanExporter.ExportSpans(ctx, spans)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cmp.Or(s.err, err)
	if err == nil {
		s.sent += int64(len(spans))
	}
	return nil
}
