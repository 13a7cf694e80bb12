package telemetry

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
)

func exporter(t *testing.T, url string) *Exporter {
	t.Helper()
	env := map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": url + "/"}
	e, err := New(t.Context(), func(name string) string { return env[name] }, agents.Agent{Name: "mine", Origin: agents.Origin{Provider: "gemini", Model: "m1"}})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func trial(t *testing.T) *record.Trial {
	rec := toy.Run(t, `
system: PRIVATE
turns: [{user: PRIVATE, script: [{call: put, args: {id: b, text: PRIVATE}}, {call: read, args: {id: PRIVATE}}, {call: PRIVATE}, {say: PRIVATE}]}]
expect: [{state: notes.b.text, equals: other}]`)
	rec.Agent, rec.Usage = "mine", record.Usage{Input: 70, CacheWrite: 33, Output: 5}
	return rec
}

func TestATrialBecomesATraceWithoutItsText(t *testing.T) {
	var mu sync.Mutex
	spans := map[string]*otlp.Span{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request collector.ExportTraceServiceRequest
		if err := proto.Unmarshal(body, &request); err != nil || r.URL.Path != "/v1/traces" || strings.Contains(string(body), "PRIVATE") {
			t.Errorf("%s got %q: %v", r.URL, body, err)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		for _, span := range request.ResourceSpans[0].ScopeSpans[0].Spans {
			spans[span.Name] = span
		}
	}))
	defer server.Close()
	e := exporter(t, server.URL)
	e.Trial(trial(t))
	e.Trial(&record.Trial{Summary: record.Summary{Agent: "twice", Verdict: record.Pass, Sweep: &record.Sweep{Outcome: record.SweepAppliedTwice}}})
	e.Trial(&record.Trial{Summary: record.Summary{Agent: "azure/m2"}})
	// Close itself gives up early, which a loaded machine could run into.
	if err := e.provider.ForceFlush(t.Context()); err != nil || e.Close() != nil {
		t.Fatal("spans were lost: ", err)
	}
	mu.Lock()
	defer mu.Unlock()
	for _, c := range []struct{ name, parent, key, want string }{
		{"invoke_agent mine", "", "gen_ai.provider.name", "gcp.gemini"},
		{"invoke_agent mine", "", "gen_ai.request.model", "m1"},
		{"invoke_agent mine", "", "gen_ai.usage.input_tokens", "70"},
		{"invoke_agent mine", "", "gen_ai.usage.cache_creation.input_tokens", "33"},
		{"invoke_agent azure/m2", "", "gen_ai.provider.name", "azure.ai.openai"},
		{"invoke_agent twice", "", "proctor.verdict", "fail"},
		{"turn 1", "invoke_agent mine", "proctor.turn", "1"},
		{"execute_tool put", "turn 1", "gen_ai.operation.name", "execute_tool"},
		{"execute_tool read", "turn 1", "error.type", "not_found"},
		{"execute_tool unknown", "turn 1", "proctor.call.allowed", "false"},
	} {
		span, parent, got := spans[c.name], spans[c.parent], ""
		for _, a := range span.GetAttributes() {
			if a.Key == c.key {
				got = a.Value.String()
			}
		}
		if !strings.Contains(got, c.want) || string(span.ParentSpanId) != string(parent.GetSpanId()) {
			t.Errorf("%+v: got %v", c, span)
		} else if parent != nil && (span.StartTimeUnixNano < parent.StartTimeUnixNano || span.EndTimeUnixNano > parent.EndTimeUnixNano+1000) {
			t.Errorf("%s lies outside %s", c.name, c.parent)
		}
	}
	if root := spans["invoke_agent mine"]; root.GetStatus().GetCode() != otlp.Status_STATUS_CODE_UNSET || root.Events[0].Name != "gen_ai.evaluation.result" {
		t.Errorf("a failed trial got %v", root)
	}
}

func TestACollectorThatHangsHoldsNothingUp(t *testing.T) {
	testenv.SkipIfShort(t, "it waits until the collector is given up")
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer server.Close()
	defer close(release)
	e, rec := exporter(t, server.URL), trial(t)
	for range maxQueued / 4 {
		e.Trial(rec)
	}
	if err := e.Close(); err == nil || !strings.Contains(err.Error(), "40960 of 40960 spans did not reach") {
		t.Errorf("got %v", err)
	}
}

func TestARefusalIsToldWithoutTheKeyThatItQuotes(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "X-Key=PRIVATE")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "Bad key "+r.Header.Get("X-Key"), http.StatusUnauthorized)
	}))
	defer server.Close()
	e := exporter(t, server.URL)
	e.Trial(trial(t))
	if err := errors.Join(e.provider.ForceFlush(t.Context()), e.Close()); err == nil || !strings.HasSuffix(err.Error(), "401 Unauthorized") {
		t.Errorf("got %v", err)
	}
}

func TestNothingIsSentUnlessACollectorIsNamed(t *testing.T) {
	const endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT=http://collector.invalid "
	for variables, want := range map[string]string{
		"":                                     "",
		endpoint + "OTEL_SDK_DISABLED=true":    "",
		endpoint + "OTEL_TRACES_EXPORTER=none": "",
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=grpc":                            "gRPC",
		"OTEL_EXPORTER_OTLP_ENDPOINT=collector.invalid:4318":                     "must be a URL",
		endpoint + "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=https://own.invalid/path": "https://own.invalid/path",
	} {
		got, err := endpointOf(func(name string) string {
			_, rest, _ := strings.Cut(variables, name+"=")
			v, _, _ := strings.Cut(rest, " ")
			return v
		})
		if err != nil {
			got += err.Error()
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", variables, got, want)
		}
	}
}
