package model_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents/model"
	pt "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/worlds/desktop"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/suites"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func desktopScenario(t *testing.T, source scenario.Source) *scenario.Scenario {
	t.Helper()
	env := testenv.Desktop(t)
	getenv := func(name string) string { return env[name] }
	loader := scenario.Loader{Suites: suites.FS, Getenv: getenv, Kinds: map[string]world.Kind{"desktop": desktop.Kind(getenv)}}
	s, err := loader.Load(t.Context(), source)
	must(t, err)
	return s
}

// setNote lists the apps, observes, sets the note and answers. Each id comes
// from the result that was sent back just before.
func setNote(r *pt.Request) pt.Reply {
	use := func(pairs ...any) pt.Reply { return pt.Use("computer", value.NewObject(pairs...).String()) }
	first := func(list []any) (o value.Object) {
		if len(list) > 0 {
			o, _ = list[0].(value.Object)
		}
		return o
	}
	switch last := r.LastResult().JSON(); {
	case r.LastResult().IsError:
		return pt.Say("The note was not set: " + last.Object("error").Text("code"))
	case r.Step == 0:
		return use("action", "list_apps")
	case r.Step == 1:
		app := first(last.List("apps"))
		return use("action", "observe", "app", app.Get("app"), "window_id", first(app.List("windows")).Get("window_id"))
	case r.Step == 2:
		return use("action", "set_value", "observation_id", last.Get("observation_id"), "element_id", first(last.List("elements")).Get("element_id"), "value", "model-real-ax")
	default:
		return pt.Say("The note reads " + first(last.List("elements")).Text("value"))
	}
}

func TestEachVendorSetsAValueOnARealDesktop(t *testing.T) {
	const key = "test-key-0123456789"
	for _, row := range []struct {
		provider, model string
		protocol        pt.Protocol
		prefix, header  string
		maxTokens       int64
	}{
		{"azure", "my-deployment", pt.Responses, "/openai/v1", "api-key", 0},
		{"anthropic", "claude-sonnet-4-6", pt.Messages, "/v1", "x-api-key", 32000},
		{"kimi-coding-plan", "kimi-for-coding", pt.Messages, "/coding/v1", "x-api-key", 32768},
		{"minimax-coding-plan", "MiniMax-M3", pt.Messages, "/anthropic/v1", "x-api-key", 128000},
	} {
		// In the second, the app really restarts under the observation.
		for _, c := range []struct {
			scenario, code, note, reply string
			verdict                     record.Verdict
		}{
			{"set-value", "ok", "model-real-ax", "The note reads model-real-ax", record.Pass},
			{"restart", "target_missing", "", "The note was not set: target_missing", record.Fail},
		} {
			t.Run(row.provider+"/"+c.scenario, func(t *testing.T) {
				t.Parallel()
				s := desktopScenario(t, scenario.Source{Suite: "desktop", Path: "desktop/" + c.scenario + ".yaml"})
				server := pt.New(t, pt.Config{Protocol: row.protocol, Prefix: row.prefix, Key: key, KeyHeader: row.header, Model: row.model, Thinks: true}, setNote)
				rec := toy.Play(t, s, newAgent(t, model.Settings{Provider: row.provider, Model: row.model, BaseURL: server.Origin, KeyEnv: "KEY"}, "KEY", key))

				requests := server.Requests()
				if rec.Verdict != c.verdict || rec.Stop != nil || len(requests) != 4 {
					t.Fatalf("%s after %d requests: %s", rec.Verdict, len(requests), rec.Reason)
				}
				same(t, "codes", toy.Codes(rec), "ok ok "+c.code)
				same(t, "the field", rec.StateAfter(1).Object("lab").Object("form").Text("text"), c.note)
				same(t, "the answer", rec.Events[len(rec.Events)-1].Text, c.reply)
				last := requests[3]
				same(t, "path", strings.HasPrefix(last.Path, row.prefix+"/"), true)
				same(t, "tools", last.Tools, []string{"computer"})
				same(t, "max_tokens", last.Body.Int("max_tokens"), row.maxTokens)
				for i, call := range record.Calls(rec.Events) {
					same(t, "result", last.Results[i].Text, call.Result.Text())
					same(t, "error flag", last.Results[i].IsError, i == 2 && c.code != "ok")
				}
			})
		}
	}
}

func TestARealModelReadsARealWindow(t *testing.T) {
	s := desktopScenario(t, scenario.Source{Path: "testdata/look.yaml"})
	tap := newTap(t, testenv.LocalModel(t))
	rec := toy.Play(t, s, newAgent(t, model.Settings{Provider: "chat", Model: "smollm2", BaseURL: tap.url}))
	for _, e := range rec.Events {
		if e.Kind == record.KindCall || e.Kind == record.KindReply || e.Kind == record.KindNote {
			t.Log(e.Kind, e.Args, e.Text)
		}
	}
	t.Log(rec.Verdict, rec.Reason)

	calls := record.Calls(rec.Events)
	if len(calls) == 0 || rec.Verdict != record.Pass && rec.Verdict != record.Fail {
		t.Fatalf("%s after %d calls: %s", rec.Verdict, len(calls), rec.Reason)
	}
	// Only the app's accessibility tree knows this label.
	if result := calls[0].Result.Text(); !strings.Contains(result, "Saved 0 times") || !tap.saw(value.JSON(result)) {
		t.Errorf("the window did not get to the model: %s", result)
	}
	same(t, "the elements in the ledger", rec.StateAfter(1).Object("observations").Object("obs-1").Int("elements"), 4)
}
