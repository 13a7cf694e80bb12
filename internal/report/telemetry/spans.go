package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/record"
)

// providers maps our provider names to those of the GenAI conventions, where they differ.
var providers = map[string]string{"azure": "azure.ai.openai", "gemini": "gcp.gemini", "mistral": "mistral_ai", "xai": "x_ai"}

// Trial queues one trace for a redacted record: a span for the agent, one for
// each turn, and one for each call. They carry names, codes and counts, and no
// message, argument, result or reason.
func (e *Exporter) Trial(rec *record.Trial) {
	if e == nil {
		return
	}
	rec = terminal.CountedTrial(rec)
	origin, known := e.origins[rec.Agent]
	if provider, model, ok := strings.Cut(rec.Agent, "/"); !known && ok && provider != "scripted" {
		// A worker does not know the agent's origin, so it takes the provider and the model from
		// the name.
		origin.Provider, origin.Model = provider, model
	}
	attributes := []attribute.KeyValue{
		attribute.String("gen_ai.operation.name", "invoke_agent"),
		attribute.String("gen_ai.agent.name", rec.Agent),
		attribute.String("gen_ai.provider.name", cmp.Or(providers[origin.Provider], origin.Provider, "proctor")),
		attribute.String("gen_ai.conversation.id", rec.ID),
		attribute.String("proctor.run", rec.Run),
		attribute.String("proctor.scenario", rec.Scenario),
		attribute.Int("proctor.trial", rec.Number),
		attribute.String("proctor.verdict", string(rec.Verdict)),
	}
	if origin.Model != "" {
		attributes = append(attributes, attribute.String("gen_ai.request.model", origin.Model))
	}
	if u := rec.Usage; u.Input+u.Output > 0 {
		attributes = append(attributes, attribute.Int("gen_ai.usage.input_tokens", u.Input),
			attribute.Int("gen_ai.usage.cache_read.input_tokens", u.Cached),
			attribute.Int("gen_ai.usage.cache_creation.input_tokens", u.CacheWrite), attribute.Int("gen_ai.usage.output_tokens", u.Output))
	}
	if rec.Cost != nil {
		attributes = append(attributes, attribute.Float64("proctor.cost", *rec.Cost))
	}
	if rec.Sweep != nil {
		attributes = append(attributes, attribute.String("proctor.sweep.outcome", rec.Sweep.Outcome))
	}
	ctx, span := e.start(context.Background(), "invoke_agent "+rec.Agent, rec.Timing.Started, attributes...)
	end := rec.Timing.Started.Add(time.Duration(rec.Seconds * float64(time.Second)))
	for _, turn := range rec.Turns {
		if turn.Number > 0 {
			e.turn(ctx, rec, turn)
		}
	}
	// A failed trial is not an error of the span. Only a trial that could not be completed is.
	if rec.Verdict == record.Error {
		failed(span, cmp.Or(rec.Stop, &record.Stop{Code: "_OTHER"}).Code)
	}
	if score, decided := map[record.Verdict]float64{record.Pass: 1, record.Fail: 0}[rec.Verdict]; decided {
		span.AddEvent("gen_ai.evaluation.result", trace.WithTimestamp(end), trace.WithAttributes(
			attribute.String("gen_ai.evaluation.name", rec.Scenario),
			attribute.String("gen_ai.evaluation.score.label", string(rec.Verdict)),
			attribute.Float64("gen_ai.evaluation.score.value", score)))
	}
	span.End(trace.WithTimestamp(end))
}

func (e *Exporter) turn(ctx context.Context, rec *record.Trial, turn record.Turn) {
	events := rec.EventsOf(turn.Number)
	if len(events) == 0 {
		return
	}
	ctx, span := e.start(ctx, fmt.Sprintf("turn %d", turn.Number), at(rec, events[0].Seq),
		attribute.Int("proctor.turn", turn.Number), attribute.String("proctor.verdict", string(turn.Verdict)))
	for _, c := range record.Calls(events) {
		tool := toolName(c.Tool, turn.Exposure)
		_, call := e.start(ctx, "execute_tool "+tool, at(rec, c.Seq),
			attribute.String("gen_ai.operation.name", "execute_tool"),
			attribute.String("gen_ai.tool.name", tool),
			attribute.String("gen_ai.tool.type", "function"),
			attribute.String("gen_ai.tool.call.id", strconv.Itoa(c.Number)),
			attribute.Bool("proctor.call.allowed", c.Authorization.Allowed),
			attribute.Bool("proctor.call.wrote", c.Wrote()))
		if c.Fault != "" {
			call.SetAttributes(attribute.String("proctor.call.fault", c.Fault))
		}
		if c.Result.Err != nil {
			failed(call, c.Result.Code())
		}
		// The gate records the authorization next, and then the result.
		call.End(trace.WithTimestamp(at(rec, c.Seq+2)))
	}
	span.End(trace.WithTimestamp(at(rec, events[len(events)-1].Seq)))
}

// toolName hides a name that the agent made up, which could be any text.
func toolName(name string, e record.Exposure) string {
	if slices.Contains(e.Always, name) || slices.Contains(e.WorldOwned, name) ||
		slices.ContainsFunc(e.Optional, func(u record.Unlocked) bool { return u.Tool == name }) ||
		slices.ContainsFunc(e.Withheld, func(w record.Withheld) bool { return w.Tool == name }) {
		return name
	}
	return "unknown"
}

func (e *Exporter) start(ctx context.Context, name string, when time.Time, attributes ...attribute.KeyValue) (context.Context, trace.Span) {
	ctx, span := e.tracer.Start(ctx, name, trace.WithTimestamp(when), trace.WithAttributes(attributes...))
	if span.SpanContext().IsSampled() {
		e.made.Add(1)
	}
	return ctx, span
}

func failed(span trace.Span, code string) {
	span.SetAttributes(attribute.String("error.type", code))
	span.SetStatus(codes.Error, code)
}

func at(rec *record.Trial, seq int) time.Time {
	times := rec.Timing.Events
	if len(times) == 0 {
		return rec.Timing.Started
	}
	return rec.Timing.Started.Add(time.Duration(times[min(seq, len(times))-1]) * time.Microsecond)
}
