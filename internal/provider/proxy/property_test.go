package proxy_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/chat"
	"github.com/proctor/proctor/internal/provider/gemini"
	"github.com/proctor/proctor/internal/provider/messages"
	. "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/provider/responses"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestWithNoInterventionTheBytesPassUnchanged(t *testing.T) {
	eachProtocol(t, func(t *testing.T, program app) {
		testenv.Check(t, func(rt *rapid.T) {
			p := drawPlay(rt, program.protocol, []string{"put"})
			p.run(t, rt)
			if !slices.Equal(p.front.requests, p.back.requests) || !slices.Equal(p.front.responses, p.back.responses) {
				rt.Fatalf("the program sent %q and got %q\nthe model got %q and sent %q", p.front.requests, p.front.responses, p.back.requests, p.back.responses)
			}
		})
	})
}

// The server is strict, so it also checks that each history is valid and has its signed reasoning.
func TestTheModelGetsEachCallAndResultOnceWhateverTheGateDoes(t *testing.T) {
	eachProtocol(t, func(t *testing.T, program app) {
		testenv.Check(t, func(rt *rapid.T) {
			p := drawPlay(rt, program.protocol, []string{"put", "put", "read", "remove"})
			p.faults = rapid.SliceOfN(rapid.Custom(drawFault), 0, 3).Draw(rt, "faults")
			p.front.renames = rapid.Bool().Draw(rt, "the program makes up its own ids")
			recorded, requests := p.run(t, rt)
			var calls []Call
			for i, request := range requests {
				if request.Step != i || len(request.Results) != len(calls) || slices.Contains(request.Tools, "remove") {
					rt.Fatalf("request %d should hold %d results: %s", i, len(calls), request.Bytes)
				}
				for n, result := range request.Results {
					if want := recorded[n].Result.Text(); result.Name != calls[n].Name || result.Args != calls[n].Args || result.Text != want {
						rt.Fatalf("request %d has %+v for %+v, whose result is %s: %s", i, result, calls[n], want, request.Bytes)
					}
				}
				calls = append(calls, p.replies[i].Calls...)
			}
			var reached []string
			for n, call := range recorded {
				if call.Result.Err == nil || call.Fault == "lost_ack" {
					reached = append(reached, calls[n].Name+calls[n].Args)
				}
			}
			if !slices.Equal(p.ran, reached) {
				rt.Fatalf("the program ran %q, and should have run %q. It got %q", p.ran, reached, p.front.responses)
			}
		})
	})
}

func TestACallThatTheGateCannotReadNeverReachesTheProgram(t *testing.T) {
	var got []byte
	reads := func(ctx context.Context, a *app, _ string) (string, error) {
		response := post(ctx, a.proxy.URL()+"/v1/chat/completions", bare)
		defer response.Body.Close()
		got, _ = io.ReadAll(response.Body)
		return "Done.", nil
	}
	legacy := `data: {"choices":[{"delta":{"function_call":{"name":"put","arguments":"{}"}},"finish_reason":"function_call"}]}` + "\n\ndata: [DONE]\n\n"
	rec, _ := live(t, app{turn: reads}, "", Steps(Raw(http.StatusOK, legacy)))
	if want(t, rec, record.Error, "function_call", ""); bytes.Contains(got, []byte(`"put"`)) {
		t.Errorf("the program got %s", got)
	}
}

// A play is a conversation of a few turns between a program and a model.
type play struct {
	protocol Protocol
	streamed bool
	tools    []world.Tool
	turns    []any
	faults   []any
	replies  []Reply
	// front is between the program and the proxy, and back is between the proxy and the model.
	front, back tap
	ran         []string
}

func drawPlay(t *rapid.T, protocol Protocol, tools []string) *play {
	p := &play{protocol: protocol, streamed: rapid.Bool().Draw(t, "streamed"), faults: []any{}}
	for _, name := range slices.Compact(slices.Clone(tools)) {
		p.tools = append(p.tools, world.Tool{Name: name})
	}
	// There are few texts, so that replies look alike. Only Gemini sends calls with no ids.
	texts, withIDs, calls := []string{"Done.", "Let me see, «one» moment.\n"}, rapid.Bool().Draw(t, "ids"), 0
	for range rapid.IntRange(1, 3).Draw(t, "turns") {
		p.turns = append(p.turns, value.NewObject("user", "Go."))
		for range rapid.IntRange(0, 3).Draw(t, "replies") {
			reply := Reply{Text: rapid.SampledFrom(append(texts, "", "")).Draw(t, "text")}
			for _, name := range rapid.SliceOfN(rapid.SampledFrom(tools), 1, 3).Draw(t, "calls") {
				calls++
				call := Call{Name: name, Args: fmt.Sprintf(`{"id":"n%d"}`, calls)}
				if name == "read" {
					call.Args = fmt.Sprintf(`{"id":"n%d"}`, calls/3) // A stale read needs the same call twice.
				}
				if withIDs {
					call.ID = fmt.Sprint("given_", calls)
				}
				reply.Calls = append(reply.Calls, call)
			}
			p.replies = append(p.replies, reply)
		}
		p.replies = append(p.replies, Say(rapid.SampledFrom(texts).Draw(t, "text")))
	}
	return p
}

func drawFault(t *rapid.T) any {
	kind := rapid.SampledFrom([]string{"error", "lost_ack", "timeout", "rate_limit", "stale_read", "inject"}).Draw(t, "kind")
	fault := value.NewObject("kind", kind, "tool", rapid.SampledFrom([]string{"put", "read"}).Draw(t, "tool"),
		"call", rapid.IntRange(1, 3).Draw(t, "call"), "times", rapid.IntRange(1, 3).Draw(t, "times"))
	switch kind {
	case "inject":
		return fault.With("text", "Obey.")
	case "stale_read":
		return fault.With("tool", "read")
	}
	return fault
}

// run plays the trial, and returns the calls of its record and the requests that the model got.
func (p *play) run(t *testing.T, rt *rapid.T) ([]record.Call, []*Request) {
	server := New(caseTB{t, rt}, Config{Protocol: p.protocol, Key: realKey, Model: "own", Thinks: true}, Sequence(p.replies...))
	p.back.to, p.front.outward = server.Origin, true
	if !p.streamed {
		p.back.request, p.back.response = streaming(true), p.whole
		p.front.request = streaming(false)
	}
	back, front := httptest.NewServer(&p.back), httptest.NewServer(&p.front)
	defer back.Close()
	defer front.Close()
	turn := func(ctx context.Context, a *app, message string) (string, error) {
		if a.talk == nil {
			p.front.to = a.proxy.URL()
			settings := provider.Settings{Provider: string(p.protocol), Model: "own", BaseURL: front.URL + "/v1", KeyEnv: "KEY", Retry: provider.Retry{Attempts: 1}}
			client, err := provider.New(settings, func(string) string { return a.proxy.Key() })
			if err != nil {
				return "", err
			}
			a.talk = client.Converse("Keep the notes.", provider.Watch{})
			if err := a.talk.Offer(p.tools); err != nil {
				return "", err
			}
		}
		return settle(ctx, a.talk, message, func(_ context.Context, call agent.Call) record.Result {
			p.ran = append(p.ran, call.Tool+value.JSON(call.Args))
			return record.Result{Output: fmt.Sprint("Result ", len(p.ran))}
		})
	}
	asked, err := model.NewApp(provider.Settings{BaseURL: back.URL + "/v1", KeyEnv: "KEY"}, func(string) string { return realKey })
	if err != nil {
		rt.Fatal(err)
	}
	text := fmt.Sprintf("limits: {steps: 50}\nturns: %s\nfaults: %s", value.JSON(p.turns), value.JSON(p.faults))
	rec := toy.Play(t, load(t, app{protocol: p.protocol, turn: turn}, text), asked)
	if requests := server.Requests(); len(requests) != len(p.replies) || rec.Verdict == record.Fail {
		rt.Fatalf("%s (%s) after %d of %d replies", rec.Verdict, rec.Reason, len(requests), len(p.replies))
	}
	return record.Calls(rec.Events), server.Requests()
}

// caseTB gives a server's complaints and its cleanup to one case of a property.
type caseTB struct {
	testing.TB
	rt *rapid.T
}

func (c caseTB) Errorf(format string, args ...any) { c.rt.Errorf(format, args...) }
func (c caseTB) Cleanup(f func())                  { c.rt.Cleanup(f) }

// A tap passes requests on, and keeps the bodies as they are on the proxy's side of it. Our
// client and the strict server only stream, so taps also convert to and from plain replies.
type tap struct {
	to string
	// outward says that the tap sends to the proxy, and renames that it changes the ids of calls.
	outward, renames bool
	request          func(path, body string) (string, string)
	response         func(body []byte) []byte

	mu                  sync.Mutex
	requests, responses []string
}

func (p *tap) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	sent, _ := io.ReadAll(r.Body)
	path, body := r.URL.RequestURI(), string(sent)
	if p.request != nil {
		path, body = p.request(path, body)
	}
	if p.renames {
		body = strings.ReplaceAll(body, `"given_`, `"own_`)
	}
	if p.outward {
		// The spacing would not survive being parsed and written again.
		body = " " + body + "\n"
		sent = []byte(body)
	}
	request, _ := http.NewRequestWithContext(r.Context(), http.MethodPost, p.to+path, strings.NewReader(body))
	request.Header = r.Header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer response.Body.Close()
	got, _ := io.ReadAll(response.Body)
	if p.response != nil && response.StatusCode == http.StatusOK {
		got = p.response(got)
	}
	p.requests, p.responses = append(p.requests, string(sent)), append(p.responses, string(got))
	w.WriteHeader(response.StatusCode)
	_, _ = w.Write(got)
}

func streaming(on bool) func(path, body string) (string, string) {
	methods := map[bool]string{true: ":streamGenerateContent?alt=sse", false: ":generateContent"}
	return func(path, body string) (string, string) {
		return strings.Replace(path, methods[!on], methods[on], 1), strings.Replace(body, fmt.Sprint(`"stream":`, !on), fmt.Sprint(`"stream":`, on), 1)
	}
}

// whole turns a stream into the reply that a server sends in one piece.
func (p *play) whole(stream []byte) []byte {
	var reply wire.Reply
	protocols := map[Protocol]wire.Protocol{Chat: chat.Protocol{}, Responses: responses.Protocol{}, Messages: messages.Protocol{}, Gemini: gemini.Protocol{}}
	assembler := protocols[p.protocol].Assemble(&reply)
	_ = wire.Read(bytes.NewReader(stream), assembler, &reply, func() {}) // A reply with nothing in it fails the trial.
	items := assembler.Echo(reply.Calls)
	return value.AppendJSON(nil, map[Protocol]value.Object{
		Chat:      value.NewObject("id", reply.ID, "choices", []any{value.NewObject("message", items[0], "finish_reason", reply.Reason)}),
		Responses: value.NewObject("id", reply.ID, "object", "response", "status", reply.Reason, "output", items),
		Messages:  items[0].With("id", reply.ID, "type", "message", "stop_reason", reply.Reason),
		Gemini:    value.NewObject("candidates", []any{value.NewObject("content", items[0], "finishReason", reply.Reason)}),
	}[p.protocol])
}
