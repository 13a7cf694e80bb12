package model_test

import (
	"cmp"
	"context"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/provider"
	pt "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var speaks = map[string]pt.Protocol{
	"anthropic": pt.Messages, "messages": pt.Messages, "kimi-coding-plan": pt.Messages, "openrouter": pt.Chat, "chat": pt.Chat, "gemini": pt.Gemini,
}

// serveAs is serve for an agent with settings.
func serveAs(t *testing.T, settings model.Settings, replies ...pt.Reply) (*model.Agent, *pt.Server) {
	server := pt.New(t, pt.Config{Protocol: speaks[settings.Provider]}, pt.Sequence(replies...))
	settings.BaseURL = server.URL
	return newAgent(t, settings), server
}

func TestEachModelGetsASettingInTheFormThatItTakes(t *testing.T) {
	const ephemeral, adaptive = `{"type":"ephemeral"}`, `{"type":"adaptive"}`
	for _, c := range []struct {
		settings    model.Settings
		field, want string
	}{
		{model.Settings{Provider: "anthropic"}, "cache_control", ephemeral},
		{model.Settings{Provider: "messages", Model: "claude-opus-5"}, "cache_control", ephemeral},
		{model.Settings{Provider: "openrouter", Model: "anthropic/claude-opus-5"}, "cache_control", ephemeral},
		{model.Settings{Provider: "openrouter", Model: "qwen/qwen3"}, "cache_control", "null"},
		{model.Settings{Provider: "kimi-coding-plan"}, "cache_control", "null"},
		{model.Settings{Provider: "anthropic", Body: value.NewObject("cache_control", nil)}, "cache_control", "null"},
		{model.Settings{Provider: "anthropic", Model: "claude-haiku-4-5", Effort: "low"}, "thinking", `{"type":"enabled","budget_tokens":2048}`},
		{model.Settings{Provider: "anthropic", Model: "claude-opus-4-5-20251101", Effort: "high", MaxTokens: 4000}, "thinking", `{"type":"enabled","budget_tokens":2000}`},
		{model.Settings{Provider: "anthropic", Model: "claude-sonnet-4-20250514", Effort: "low"}, "thinking", `{"type":"enabled","budget_tokens":2048}`},
		{model.Settings{Provider: "anthropic", Model: "claude-haiku-4-5", Effort: "none"}, "thinking", "null"},
		{model.Settings{Provider: "anthropic", Model: "claude-sonnet-4-6", Effort: "low"}, "thinking", adaptive},
		{model.Settings{Provider: "anthropic", Model: "claude-opus-5-5", Effort: "low"}, "thinking", adaptive},
		{model.Settings{Provider: "gemini", Model: "gemini-2.5-pro", Effort: "medium"}, "generationConfig", `{"thinkingConfig":{"thinkingBudget":8192}}`},
		{model.Settings{Provider: "chat", Model: "gpt-5-mini", MaxTokens: 9}, "max_completion_tokens", "9"},
		{model.Settings{Provider: "chat", Model: "o3", MaxTokens: 9}, "max_completion_tokens", "9"},
		{model.Settings{Provider: "chat", Model: "gpt-oss-20b", MaxTokens: 9}, "max_tokens", "9"},
	} {
		a, server := serveAs(t, c.settings, pt.Say("Hi."))
		_, err := turn(t.Context(), a)
		must(t, err)
		same(t, c.settings.Provider+"/"+c.settings.Model+" "+c.field, value.JSON(server.Requests()[0].Body.Get(c.field)), c.want)
	}
}

func TestAnEffortThatHasNoBudgetIsRefusedBeforeAnyRequest(t *testing.T) {
	for want, settings := range map[string]model.Settings{
		`no reasoning effort "hihg"`: {Provider: "gemini", Model: "gemini-2.5-flash", Effort: "hihg"},
		"raise max_tokens":           {Provider: "anthropic", Model: "claude-haiku-4-5", Effort: "low", MaxTokens: 500},
	} {
		settings.BaseURL = "http://127.0.0.1/v1"
		if _, err := model.New(settings, env()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

func TestARefusedFieldIsSentInAnotherFormOrLeftOut(t *testing.T) {
	for _, c := range []struct {
		settings             model.Settings
		refusal, gone, given string
	}{
		{model.Settings{Provider: "chat", MaxTokens: 9}, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", "max_tokens", "max_completion_tokens"},
		{model.Settings{Provider: "anthropic"}, `tool_choice: type "any" is not supported for this model.`, "tool_choice", "tools"},
		{model.Settings{Provider: "anthropic"}, "cache_control: Extra inputs are not permitted", "cache_control", "tool_choice"},
	} {
		refusal, brief := pt.Failure(400, "invalid_request_error", c.refusal), agent.Brief{ToolChoice: "required"}
		c.settings.Retry = provider.Retry{Attempts: 1}
		a, server := serveAs(t, c.settings, refusal, pt.Say("Hi."))
		must(t, play(t.Context(), a, newStore(), brief, "One.", "Two."))
		for i, request := range server.Requests() {
			if request.Body.Has(c.gone) != (i == 0) || i > 0 && !request.Body.Has(c.given) {
				t.Errorf("request %d is %s", i, request.Body)
			}
		}

		a, server = serveAs(t, c.settings, refusal)
		blamesProvider(t, play(t.Context(), a, newStore(), brief, "One."), c.refusal)
		same(t, "requests to a server that refuses both forms", len(server.Requests()), 2)
	}
}

func TestARefusedTemperatureIsNamedWithItsRemedy(t *testing.T) {
	a, _ := serveAs(t, model.Settings{Provider: "anthropic", Temperature: new(0.0)}, pt.Failure(400, "invalid_request_error", "`temperature` is deprecated for this model."))
	_, err := turn(t.Context(), a)
	blamesProvider(t, err, "remove `temperature` from the agent's settings")
}

func TestAWaitThatIsGivenInWordsIsKept(t *testing.T) {
	for words, want := range map[string]string{"Please try again in 28.4s.": "28s", "Retry after 20 seconds.": "20s", "Try again in 0m41s.": "41s"} {
		ctx, cancel := context.WithCancel(t.Context())
		told := ""
		waiting := func(reason string) { told = cmp.Or(told, reason); cancel() }
		a, _ := serveAs(t, model.Settings{Provider: "chat", Waiting: waiting}, stream(events(`{"error":{"code":"rate_limit_exceeded","message":"`+words+`"}}`)))
		_, _ = turn(ctx, a)
		cancel()
		same(t, words, told, "chat is rate limited: waiting "+want)
	}
}

func TestOpenRoutersErrors(t *testing.T) {
	busy := pt.Raw(402, `{"error":{"code":402,"message":"Insufficient credits for now.","metadata":{"reason":"in_flight_budget_exhausted"}}}`)
	a, _ := serve(t, pt.Chat, pt.Sequence(busy, pt.Say("Hi.")))
	gate, err := turn(t.Context(), a)
	must(t, err)
	same(t, "messages", gate.said, []string{"Hi."})

	a, _ = serve(t, pt.Chat, pt.Steps(pt.Raw(400, `{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"The prompt is too long."}}}`)))
	_, err = turn(t.Context(), a)
	blamesProvider(t, err, "Provider returned error: The prompt is too long.")
}

func TestSchemasOfOtherDialectsAreOffered(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol pt.Protocol) {
		for given, want := range map[string]string{
			`{"type":"array","items":[{"type":"number"}],"additionalItems":false}`: `{"type":"array","prefixItems":[{"type":"number"}],"items":{},"maxItems":1}`,
			`{"type":"array","items":[{"pattern":"^[a-z]+\\d$"}]}`:                 `{"type":"array","prefixItems":[{"pattern":"^[a-z]+\\d$"}],"items":{}}`,
			`{"minimum":0,"exclusiveMinimum":true,"exclusiveMaximum":false}`:       `{"exclusiveMinimum":0}`,
			`{"description":"A name.","pattern":"^\\p{L}+$"}`:                      `{"description":"A name. It must match the regular expression /^\\p{L}+$/."}`,
			`{"pattern":"(?<year>a)"}`:                                             `{"description":"It must match the regular expression /(?<year>a)/."}`,
			`{"patternProperties":{"\\p{L}":{}},"additionalProperties":false}`:     `{"description":"It must also fit {\"patternProperties\":{\"\\\\p{L}\":{}}}."}`,
		} {
			a, server := serve(t, protocol, pt.Steps(pt.Say("Hi.")))
			gate := newStore()
			gate.tools = []world.Tool{{Name: "put", Schema: []byte(`{"properties":{"x":` + given + `}}`)}}
			must(t, play(t.Context(), a, gate, noBrief, "Go."))
			same(t, given, server.Requests()[0].Schemas[0].Object("properties").Object("x").String(), want)
		}
	})
}

// A referring gate answers each call with an object that holds a reference.
type referring struct{ *store }

func (referring) Call(context.Context, agent.Call) (agent.Result, error) {
	return agent.Result{Output: value.NewObject("$ref", "#/pets")}, nil
}

func TestAResultMayHoldAReference(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol pt.Protocol) {
		a, server := serve(t, protocol, pt.Steps(pt.Use("list", "{}"), pt.Say("Done.")))
		must(t, play(t.Context(), a, referring{newStore()}, noBrief, "Go."))
		same(t, "the result", server.Requests()[1].LastResult().Text, `{"$ref":"#/pets"}`)
	})
}

func TestGeminiContinuesAReplyFromItsToken(t *testing.T) {
	begun := func(token string) pt.Reply {
		return stream(events(`{"candidates":[{"content":{"parts":[{"text":"One, "}]},"finishReason":"CONTINUATION","continuationToken":"` + token +
			`"}],"usageMetadata":{"promptTokenCount":7,"candidatesTokenCount":3}}`))
	}
	a, server := serve(t, pt.Gemini, pt.Sequence(begun("dG9r"), pt.Say("two.")))
	gate, err := turn(t.Context(), a)
	must(t, err)
	same(t, "messages", gate.said, []string{"One, two."})
	same(t, "usage", gate.usage, record.Usage{Requests: 2, Input: 7 + pt.InputTokens, Cached: pt.CachedTokens, Output: 3 + pt.OutputTokens})
	first, second := server.Requests()[0].Body, server.Requests()[1].Body
	same(t, "the second request", value.Equal(second, first.With("continuationToken", "dG9r")), true)

	a, server = serve(t, pt.Gemini, pt.Steps(begun("dG9r")))
	_, err = turn(t.Context(), a)
	blamesProvider(t, err, "CONTINUATION")
	same(t, "requests with a token that stays the same", len(server.Requests()), 2)
}

func TestCacheWritesAreCountedInOpenAIsForms(t *testing.T) {
	const details = `{"cached_tokens":2,"cache_write_tokens":5}`
	for protocol, text := range map[pt.Protocol]string{
		pt.Chat:      finish("stop") + events(`{"usage":{"prompt_tokens":9,"prompt_tokens_details":`+details+`}}`) + done,
		pt.Responses: events(`{"type":"response.completed","response":{"usage":{"input_tokens":9,"input_tokens_details":` + details + `}}}`),
	} {
		a, _ := serve(t, protocol, pt.Steps(stream(text)))
		gate, err := turn(t.Context(), a)
		must(t, err)
		same(t, "usage", gate.usage, record.Usage{Requests: 1, Input: 9, Cached: 2, CacheWrite: 5})
	}
}
