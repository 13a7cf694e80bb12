package model_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/model"
	pt "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/world"
)

func TestEachProviderHoldsAConversation(t *testing.T) {
	const key = "test-key-0123456789"
	for _, row := range []struct {
		provider       string
		protocol       pt.Protocol
		prefix, header string
		model          string
		maxTokens      int64
	}{
		{"anthropic", pt.Messages, "/v1", "x-api-key", "claude-sonnet-4-6", 32000},
		{"openai", pt.Responses, "/v1", "authorization", "gpt-5.5", 0},
		{"azure", pt.Responses, "/openai/v1", "api-key", "my-deployment", 0},
		{"kimi-coding-plan", pt.Messages, "/coding/v1", "x-api-key", "kimi-for-coding", 32768},
		{"kimi-coding-plan", pt.Messages, "/coding/v1", "x-api-key", "k3", 131072},
		{"minimax-coding-plan", pt.Messages, "/anthropic/v1", "x-api-key", "MiniMax-M3", 128000},
		{"gemini", pt.Gemini, "/v1beta", "x-goog-api-key", "gemini-3.5-flash", 0},
		{"openrouter", pt.Chat, "/api/v1", "authorization", "qwen/qwen3-coder:free", 0},
		{"ollama", pt.Chat, "/v1", "authorization", "qwen3:8b", 0},
		{"messages", pt.Messages, "/v1", "x-api-key", "m", 8192},
		{"responses", pt.Responses, "/v1", "authorization", "m", 0},
		{"chat", pt.Chat, "/v1", "authorization", "m", 0},
	} {
		t.Run(row.provider+"/"+row.model, func(t *testing.T) {
			const put = `{"key":"größe","value":"9 \"cm\"","n":12345678901234567890.10}`
			config := pt.Config{Protocol: row.protocol, Prefix: row.prefix, Key: key, KeyHeader: row.header, Model: row.model, Thinks: true}
			server := pt.New(t, config, pt.Steps(
				pt.Reply{Text: "Let me see.", Calls: []pt.Call{{Name: "put", Args: put}, {Name: "list", Args: `{}`}}},
				pt.Use("put", `{"key":"locked"}`),
				pt.Say("One is set, and one is locked."),
				pt.Say("You are welcome."),
			))
			settings := model.Settings{Provider: row.provider, Model: row.model, BaseURL: server.Origin, KeyEnv: "KEY", System: "Be exact."}
			if row.provider == string(row.protocol) && row.protocol != pt.Gemini {
				settings.BaseURL = server.URL // a bare protocol has no path of its own
			}
			gate := newStore()
			must(t, play(t.Context(), newAgent(t, settings, "KEY", key), gate, agent.Brief{System: "Keep the store."}, "Set both.", "Thanks."))

			same(t, "state", gate.values, map[string]string{"größe": `9 "cm"`})
			same(t, "calls", gate.calls, []string{"put " + put, "list {}", `put {"key":"locked"}`})
			same(t, "messages", gate.said, []string{"Let me see.", "One is set, and one is locked.", "You are welcome."})
			same(t, "notes", gate.notes, []string{"own_system_prompt"})
			same(t, "steps", gate.steps, 4)
			same(t, "usage", gate.usage, record.Usage{Requests: 4, Input: 4 * pt.InputTokens, Cached: 4 * pt.CachedTokens, Output: 4 * pt.OutputTokens})

			last := server.Requests()[3]
			same(t, "system", last.System, "Be exact.\n\nKeep the store.")
			same(t, "users", last.Users, []string{"Set both.", "Thanks."})
			same(t, "tools", last.Tools, []string{"put", "list"})
			same(t, "max_tokens", last.Body.Int("max_tokens"), row.maxTokens)
			for i := range last.Results {
				last.Results[i].ID = "" // the server has matched them
			}
			same(t, "results", last.Results, []pt.Result{
				{Call: pt.Call{Name: "put", Args: put}, Text: `{"keys":1}`},
				{Call: pt.Call{Name: "list", Args: `{}`}, Text: `{"keys":1}`},
				{Call: pt.Call{Name: "put", Args: `{"key":"locked"}`}, IsError: true, Text: `{"error":{"code":"locked","message":"That key is locked.","retryable":false}}`},
			})
		})
	}
}

func TestToolChoiceBindsTheFirstRequestOfEachTurn(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol pt.Protocol) {
		for _, c := range []struct {
			choice, sent string
			notes        []string
		}{
			{"required", "required", nil},
			{"list", "list", nil},
			{"put", "put", []string{"tool_choice_ignored", "tool_choice_ignored"}},
			{"withheld", "", []string{"tool_choice_dropped", "tool_choice_dropped"}},
		} {
			a, server := serve(t, protocol, pt.Steps(pt.Use("list", "{}"), pt.Say("None."), pt.Use("list", "{}"), pt.Say("None.")))
			gate := newStore()
			must(t, play(t.Context(), a, gate, agent.Brief{ToolChoice: c.choice}, "Count.", "Again."))
			var sent []string
			for _, request := range server.Requests() {
				sent = append(sent, request.Choice)
			}
			same(t, "choices", sent, []string{c.sent, "", c.sent, ""})
			same(t, "notes", gate.notes, c.notes)
		}
	})
}

func TestTheStepLimitEndsTheLoop(t *testing.T) {
	a, server := serve(t, pt.Chat, pt.Steps(pt.Use("list", "{}")))
	gate := newStore()
	gate.maxSteps = 3
	if err := play(t.Context(), a, gate, noBrief, "Go."); !errors.Is(err, errSteps) {
		t.Errorf("got %v, want the gate's error", err)
	}
	same(t, "requests", len(server.Requests()), 3)
}

func TestAReplyAtTheOutputLimitRunsNoTool(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol pt.Protocol) {
		a, _ := serve(t, protocol, pt.Steps(pt.Reply{Cut: true, Calls: []pt.Call{{Name: "list", Args: `{}`}, {Name: "put", Args: `{"key":"a`}}}))
		gate, err := turn(t.Context(), a)
		if stop, ok := errors.AsType[*record.Stop](err); !ok || !strings.HasSuffix(stop.Message, "not run: list, put.") {
			t.Errorf("got %v, want the model's own failure", err)
		}
		same(t, "calls", gate.calls, nil)

		a, _ = serve(t, protocol, pt.Steps(pt.Reply{Cut: true, Text: "It is a long"}))
		gate, err = turn(t.Context(), a)
		must(t, err)
		same(t, "messages", gate.said, []string{"It is a long"})
		same(t, "notes", gate.notes, []string{"output_limit"})
	})
}

func TestASilentReplyLeavesAHistoryThatServersAccept(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol pt.Protocol) {
		a, server := serve(t, protocol, pt.Sequence(pt.Say(""), pt.Say(" \n"), pt.Say("Yes.")))
		gate := newStore()
		must(t, play(t.Context(), a, gate, noBrief, "One.", "Two.", "Three."))
		same(t, "messages", gate.said, []string{"Yes."})
		same(t, "users", server.Requests()[2].Users, []string{"One.", "Two.", "Three."})
	})
}

func TestTextIsHeardAsItStreams(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol pt.Protocol) {
		var whole strings.Builder
		protocol.Write(&whole, pt.Say("This one breaks off"))
		broken, _, _ := strings.Cut(whole.String(), " breaks ")
		a, _ := serve(t, protocol, pt.Sequence(pt.Raw(http.StatusOK, broken), pt.Say("Hello to you all.")))
		gate, err := turn(t.Context(), a)
		must(t, err)
		same(t, "deltas", gate.heard, "This one|RETRACTED|Hello to| you all|.|")
		same(t, "messages", gate.said, []string{"Hello to you all."})
		same(t, "steps", gate.steps, 1)
	})
}

func TestNamesThatAProviderRefusesAreMappedBothWays(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol pt.Protocol) {
		a, server := serve(t, protocol, pt.Steps(
			pt.Use("fs_read_2", `{"_filter":"x"}`), pt.Use("fs_read", `{"_filter":"x"}`), pt.Use("no such.tool", `{}`), pt.Say("Done."),
			pt.Use("fs_read_2", `{}`), pt.Say("Done."),
		))
		gate := newStore()
		gate.tools = []world.Tool{
			{Name: "fs.read", Schema: []byte(`{"oneOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"properties":{"$filter":{"type":"string"}}}}}`)},
			{Name: "fs_read"},
		}
		session, err := a.Start(t.Context(), agent.Brief{ToolChoice: "fs.read", Recorder: gate}, gate)
		must(t, err)
		must(t, session.Turn(t.Context(), agent.Message{Text: "Read."}))
		gate.tools = gate.tools[1:]
		must(t, session.Turn(t.Context(), agent.Message{Text: "Again."}))

		same(t, "offered", server.Requests()[0].Tools, []string{"fs_read_2", "fs_read"})
		same(t, "forced", server.Requests()[0].Choice, "fs_read_2")
		same(t, "offered later", server.Requests()[4].Tools, []string{"fs_read"})
		same(t, "calls", gate.calls, []string{`fs.read {"$filter":"x"}`, `fs_read {"_filter":"x"}`, "no such.tool {}", "fs.read {}"})
		same(t, "notes", gate.notes, []string{"tools_mapped", "tool_choice_dropped"})
	})
}

func TestThinkingIsDroppedOnlyWhenNewToolsVoidItsSignature(t *testing.T) {
	var first strings.Builder
	pt.Messages.Write(&first, pt.Say("Ready."))
	refusal := pt.Failure(400, "invalid_request_error", "messages.1.content.0: Invalid `signature` in `thinking` block")
	for _, retooled := range []bool{true, false} {
		a, server := serve(t, pt.Messages, pt.Sequence(pt.Raw(200, first.String()), refusal, pt.Say("Done.")))
		gate := newStore()
		session, err := a.Start(t.Context(), agent.Brief{Recorder: gate}, gate)
		must(t, err)
		must(t, session.Turn(t.Context(), agent.Message{Text: "One."}))
		if retooled {
			gate.tools = gate.tools[:1]
		}
		err = session.Turn(t.Context(), agent.Message{Text: "Two."})
		if !retooled {
			blamesProvider(t, err, "Invalid `signature`")
			continue
		}
		must(t, err)
		same(t, "notes", gate.notes, []string{"thinking_dropped"})
		same(t, "thinking at first", strings.Contains(server.Requests()[1].Body.String(), `"signature"`), true)
		same(t, "thinking after", strings.Contains(server.Requests()[2].Body.String(), `"signature"`), false)
		same(t, "replies kept", server.Requests()[2].Step, 1)
	}
}

func TestAThousandTrialsAtOnce(t *testing.T) {
	trials := 1000
	if testing.Short() {
		trials = 100
	}
	var arrived atomic.Int32
	allHere, release := context.WithCancel(testenv.Context(t))
	defer release()
	a, server := serve(t, pt.Chat, func(r *pt.Request) pt.Reply {
		if r.Step > 0 {
			return pt.Say(r.LastResult().Args)
		}
		// No request is answered until all are in flight together.
		if int(arrived.Add(1)) == trials {
			release()
		}
		<-allHere.Done()
		return pt.Use("put", `{"key":"`+r.Users[0]+`"}`)
	})
	var running sync.WaitGroup
	for i := range trials {
		running.Go(func() {
			gate, name := newStore(), strings.Repeat("k", i%97+1)
			same(t, "error", play(testenv.Context(t), a, gate, noBrief, name), nil)
			same(t, "messages", gate.said, []string{`{"key":"` + name + `"}`})
		})
	}
	testenv.Join(t, &running)
	same(t, "requests", len(server.Requests()), 2*trials)
}
