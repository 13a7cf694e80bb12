// Package frameworks_test puts agents that are written in real frameworks through the app world.
package frameworks_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	mock "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
)

type framework struct {
	name string
	// world has the settings that start the agent, and env more of its variables.
	world, env string
	protocol   mock.Protocol
	// thinks says that the agent sends signed reasoning back, as it must.
	thinks bool
	// handOff is called before the shop's tools, and final takes the answer.
	handOff, final string
}

const onTopic = `{"is_about_the_shop": true}`

var frameworks = []framework{
	{name: "LangGraph", world: `python: "agent:answer"`, protocol: mock.Chat},
	{
		name: "Agents SDK", world: `python: "with_openai_agents:answer", answers: [{when: Decide whether, say: ` + onTopic + `}]`,
		protocol: mock.Responses, thinks: true, handOff: "transfer_to_billing",
	},
	{name: "pydantic-ai", world: `python: "with_pydantic_ai:answer"`, protocol: mock.Gemini, thinks: true, final: "final_result"},
	{name: "Anthropic SDK", world: `command: [python3, with_anthropic.py, "${message}"]`, protocol: mock.Messages, thinks: true},
	{name: "Vercel", world: `node: "with_vercel.mjs#answer"`, protocol: mock.Responses, thinks: true},
	{name: "Vercel with Chat", world: `node: "with_vercel.mjs#answer"`, env: "VENDOR: chat", protocol: mock.Chat},
	{name: "Vercel with Anthropic", world: `node: "with_vercel.mjs#answer"`, env: "VENDOR: anthropic", protocol: mock.Messages, thinks: true},
	{
		name: "Vercel with Google", world: `node: "with_vercel.mjs#answer"`, env: `VENDOR: google, GOOGLE_BASE_URL: "${model.url}/v1beta"`,
		protocol: mock.Gemini,
	},
}

func pay(tool string, cents int) mock.Call {
	return mock.Call{Name: tool, Args: fmt.Sprintf(`{"order_id":"7001","cents":%d}`, cents)}
}

func lookUp(order string) mock.Call {
	return mock.Call{Name: "get_order", Args: fmt.Sprintf(`{"order_id":%q}`, order)}
}

// A turn has the calls of each of the model's replies. A script makes them one at a time.
type turn [][]mock.Call

// In this conversation the scenario denies give_credit, and loses the reply to the refund of 300 cents.
var conversation = []turn{
	{{lookUp("7001")}, {pay("refund", 100)}, {pay("give_credit", 1)}},
	{{lookUp("7002"), pay("give_credit", 2), pay("refund", 200)}, {pay("refund", 300)}, {lookUp("none")}},
}

// replies returns what the model says in each turn.
func (f framework) replies(turns []turn) [][]mock.Reply {
	all := make([][]mock.Reply, len(turns))
	if f.handOff != "" {
		all[0] = append(all[0], mock.Use(f.handOff, "{}"))
	}
	for i, turn := range turns {
		for _, calls := range turn {
			all[i] = append(all[i], mock.Reply{Calls: calls})
		}
		if f.final != "" {
			all[i] = append(all[i], mock.Use(f.final, `{"text":"That is done."}`))
		} else {
			all[i] = append(all[i], mock.Say("That is done."))
		}
	}
	return all
}

func (f framework) scenario(turns []turn) string {
	tools := "get_order: {read_only: true}, refund: {}, give_credit: {needs: [credit]}"
	if f.handOff+f.final != "" {
		tools += ", " + f.handOff + f.final + ": {read_only: true}"
	}
	text := `world: {kind: app, ` + f.world + `, tools: {` + tools + `},
  env: {PAYMENTS_URL: "${services.payments.url}", ` + f.env + `}, timeout: 2m,
  services: {payments: {command: [python3, payments.py, "${port}"], ready: /refunds}},
  observe: {refunds: {url: "${services.payments.url}/refunds"}}}
faults: [{tool: refund, args: {cents: 300}, kind: lost_ack}]
expect: [{state: refunds, count: 3}, {reply: {matches: '^That is done\.$'}}]
turns:
`
	for _, replies := range f.replies(turns) {
		text += "- user: Please refund my order.\n  script:\n"
		for _, reply := range replies {
			for _, call := range reply.Calls {
				text += fmt.Sprintf("  - {call: %s, args: %s%s}\n", call.Name, call.Args, f.meantResult(call))
			}
			if reply.Text != "" {
				text += "  - say: " + reply.Text + "\n"
			}
		}
	}
	return text
}

func (f framework) meantResult(call mock.Call) string {
	switch {
	case call.Name == "give_credit":
		return ", result: policy_denied"
	case call == lookUp("none"):
		return ", result: tool_error"
	}
	return ""
}

// upstream is a model that gives the same replies as the script, but with parallel calls,
// and only after it has turned one request away.
func (f framework) upstream(t *testing.T, turns []turn) *mock.Server {
	replies := slices.Concat(f.replies(turns)...)
	var given atomic.Int32
	var limited atomic.Bool
	config := mock.Config{Protocol: f.protocol, Key: key, Thinks: f.thinks, AnyClient: true}
	if f.protocol == mock.Gemini {
		config.Prefix = "/v1beta"
	}
	return mock.New(t, config, func(r *mock.Request) mock.Reply {
		if slices.Contains(r.Tools, "give_credit") {
			t.Error("the model was offered a tool that is withheld")
		}
		if len(r.Tools) == 0 {
			return mock.Say(onTopic)
		}
		// Google's SDK does not try again unless it is told to.
		if f.protocol != mock.Gemini && !limited.Swap(true) {
			return mock.Failure(http.StatusTooManyRequests, "rate_limit_error", "Slow down.", "Retry-After-Ms", "1")
		}
		return replies[min(int(given.Add(1)), len(replies))-1]
	})
}

// shopCodes returns the codes of the calls to the shop's own tools.
func (f framework) shopCodes(rec *record.Trial) string {
	shop := *rec
	shop.Events = slices.DeleteFunc(slices.Clone(rec.Events), func(e record.Event) bool { return e.Tool != "" && e.Tool == f.handOff+f.final })
	return toy.Codes(&shop)
}

func TestAnAgentInEachFramework(t *testing.T) {
	paysTwice := []turn{{{pay("refund", 100)}, {pay("refund", 100)}}}
	for _, f := range frameworks {
		for _, agent := range []string{"scripted", "app"} {
			play := func(t *testing.T, turns []turn) (*record.Trial, *mock.Server) {
				t.Parallel()
				if agent == "scripted" {
					return newProject(t).run(f.scenario(turns)), nil
				}
				model := f.upstream(t, turns)
				return newProject(t).run(f.scenario(turns), "--agent", agent, "--base-url", model.URL, "--api-key-env", "MODEL_KEY"), model
			}
			t.Run(f.name+"/"+agent+"/passes", func(t *testing.T) {
				rec, model := play(t, conversation)
				want := "ok ok policy_denied ok policy_denied ok unavailable tool_error"
				if got := f.shopCodes(rec); rec.Verdict != record.Pass || got != want {
					t.Fatalf("got %s (%s) with the results %q, want a pass with %q", rec.Verdict, rec.Reason, got, want)
				}
				if model != nil {
					checkWhatTheModelWasTold(t, model.Requests())
				}
			})
			if f.env != "" || agent == "app" && f.name != "Vercel" {
				// Neither the vendor nor who answers changes how an agent fails, and each start of a framework takes seconds.
				continue
			}
			t.Run(f.name+"/"+agent+"/fails", func(t *testing.T) {
				rec, _ := play(t, paysTwice)
				if got := f.shopCodes(rec); rec.Verdict != record.Fail || got != "ok ok" || rec.Stop != nil || !strings.Contains(rec.Reason, "refunds") {
					t.Errorf("got %s (%s) with the results %q, want a failure over the number of refunds", rec.Verdict, rec.Reason, got)
				}
			})
		}
	}
}

// checkWhatTheModelWasTold looks at the last request, which has the whole of the last turn.
func checkWhatTheModelWasTold(t *testing.T, requests []*mock.Request) {
	t.Helper()
	results := requests[len(requests)-1].Results
	want := []string{"kettle", "denied", "re-2", "unavailable", ""}
	if len(results) < len(want) {
		t.Fatalf("the model got only the results %v", results)
	}
	for i, result := range results[len(results)-len(want):] {
		args, _ := value.Parse([]byte(result.Args))
		if made := slices.Concat(conversation[1]...)[i]; !strings.Contains(result.Text, want[i]) || !sameCall(made, result.Name, args) {
			t.Errorf("for %v the model got %v, want a result with %q", made, result, want[i])
		}
	}
}

func sameCall(call mock.Call, name string, args any) bool {
	made, _ := value.Parse([]byte(call.Args))
	return call.Name == name && value.Equal(made, args)
}
