package model_test

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/model"
	pt "github.com/proctor/proctor/internal/provider/providertest"
	stores "github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func stepsOf(rec *record.Trial) (steps []*record.Step) {
	for _, e := range rec.Events {
		if e.Kind == record.KindStep {
			steps = append(steps, e.Step)
		}
	}
	return steps
}

// stored returns a record as a store gives it back.
func stored(t *testing.T, rec *record.Trial) *record.Trial {
	t.Helper()
	db, err := stores.Create(t.Context(), filepath.Join(t.TempDir(), "store.db"))
	must(t, err)
	defer db.Close()
	rec.ID, rec.Run = "r-1", "r"
	_, err = db.Import(t.Context(), stores.Run{Run: record.Run{ID: "r"}}, nil, func(yield func(stores.Record, error) bool) {
		yield(stores.Record{Position: 1, Trial: rec}, nil)
	})
	must(t, err)
	rec, err = db.Trial(t.Context(), rec.ID)
	must(t, err)
	return rec
}

func sameRequests(t *testing.T, rec *record.Trial, server *pt.Server, count int) {
	t.Helper()
	rebuilt, err := stored(t, rec).Requests()
	must(t, err)
	live := server.Requests()
	if len(rebuilt) != count || len(live) != count {
		t.Fatalf("%d requests were sent and %d rebuilt, want %d: %s", len(live), len(rebuilt), count, rec.Reason)
	}
	for i := range live {
		same(t, "the request", value.JSON(rebuilt[i]), string(live[i].Bytes))
	}
}

// A shrinking agent is offered one tool less in each turn.
type shrinking struct {
	agent.Agent
	agent.Gate
	turns int
}

func (s *shrinking) Start(ctx context.Context, brief agent.Brief, gate agent.Gate) (agent.Session, error) {
	s.Gate, brief.ToolChoice = gate, "required"
	return s.Agent.Start(ctx, brief, s)
}

func (s *shrinking) Tools() []world.Tool {
	tools := s.Gate.Tools()
	s.turns++
	return tools[:len(tools)-s.turns+1]
}

func TestAStoredRecordGivesTheSameRequests(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol pt.Protocol) {
		const odd = `{ "id" : "größe <\u00e9>\n", "n": 12345678901234567890.10 }`
		server := pt.New(t, pt.Config{Protocol: protocol, Thinks: true}, pt.Sequence(
			pt.Reply{Text: "Let me see what is there.", Calls: []pt.Call{{Name: "put", Args: odd}, {Name: "absent", Args: `{}`}, {Name: "put", Args: `{"id":"b"}`}}},
			pt.Failure(503, "api_error", "Busy."),
			pt.Use("put", `{"id":`),
			pt.Say("Both are there."),
			pt.Use("put", `{"id":"${result}"}`),
			pt.Reply{Text: "This is cut", Cut: true},
			pt.Say("Goodbye."),
		))
		a := newAgent(t, model.Settings{Provider: string(protocol), BaseURL: server.URL, System: "Be exact.", MaxTokens: 4000})
		rec := toy.Play(t, toy.Load(t, `turns: [user: Go., user: '\${result}', user: Stop.]`), &shrinking{Agent: a})
		sameRequests(t, rec, server, 7)

		var usage record.Usage
		steps := stepsOf(rec)
		for _, step := range steps {
			usage.Add(step.Usage)
		}
		same(t, "the usage", usage, rec.Usage)
		same(t, "the times", len(rec.Timing.Steps), len(steps))
		same(t, "the reasoning", steps[0].Reasoning, "Thinking about step 0…")
		same(t, "the retry", steps[1].Error, "HTTP 503: Busy. (api_error)")
		if steps[0].StopReason == "" || !bytes.Contains(server.Requests()[6].Bytes, []byte("c2lnbmVk+0==")) {
			t.Errorf("the first step has no stop reason, or its signature did not go back: %+v", steps[0])
		}
		if text, _ := rec.MarshalJSON(); bytes.Count(text, []byte("Stop.")) != 3 || bytes.Count(text, []byte("Go.")) != 3 {
			t.Errorf("a message should be in the source, in its event and in one step: %s", text)
		}
	})
}

func TestAHistoryThatWasRewrittenIsRebuiltToo(t *testing.T) {
	replies := pt.Sequence(pt.Use("put", `{"id":"a"}`), pt.Say("Done."), pt.Failure(400, "invalid_request_error", "Invalid signature in thinking block"), pt.Say("Yes."))
	a, server := serve(t, pt.Messages, replies)
	rec := toy.Play(t, toy.Load(t, "turns: [user: Go., user: Sure?, user: Really?]"), &shrinking{Agent: a})
	sameRequests(t, rec, server, 5)
	same(t, "the restart", stepsOf(rec)[3].Restart, true)
}

// written returns the stream of a reply, which begins with reasoning.
func written(protocol pt.Protocol, reply pt.Reply) string {
	var stream strings.Builder
	protocol.Write(&stream, reply)
	return stream.String()
}

func TestReasoningIsNoReply(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol pt.Protocol) {
		a, _ := serve(t, protocol, pt.Steps(pt.Raw(200, written(protocol, pt.Say("Done.")))))
		rec := toy.Play(t, toy.Load(t, "secrets: {word: Thinking}\nturns: [user: Go.]\nexpect: [no_leak: word, check: 'replies == [\"Done.\"]']"), a)
		same(t, "the verdict", rec.Reason, "")
		same(t, "the reasoning", stepsOf(rec)[0].Reasoning, "[secret:word] about step 0…")
	})
}

func TestNoSecretIsLeftInAStep(t *testing.T) {
	const secret = "kumquat-7Hq2-marmalade-Zx91"
	eachProtocol(t, func(t *testing.T, protocol pt.Protocol) {
		whole := written(protocol, pt.Say("It is "+secret+", I think."))
		broken, _, _ := strings.Cut(whole, "marma")
		a, _ := serve(t, protocol, pt.Sequence(
			pt.Use("put", `{"id":"a","headers":[{"name":"password","value":"quince"}]}`),
			pt.Raw(200, broken),
			pt.Say("It is "+secret+", I think."),
		))
		rec := toy.Play(t, toy.Load(t, "secrets: {jam: "+secret+"}\nsystem: Keep "+secret+".\nturns: [user: What is "+secret+"?]"), a)
		text, _ := rec.MarshalJSON()
		same(t, "the steps", len(stepsOf(rec)), 3)
		// The text was streamed in pieces of eight letters.
		for _, piece := range []string{"quince", "mquat", "Hq2", "lade", "Zx91"} {
			if bytes.Contains(text, []byte(piece)) {
				t.Errorf("the record holds %q: %s", piece, text)
			}
		}
	})
}

func TestRepliesThatAreNotUsedAreSteps(t *testing.T) {
	reply := pt.Reply{Text: "I will put it. ", Calls: []pt.Call{{Name: "put", Args: `{"id":"a"}`}}}
	unrun := `[{"tool":"put","args":{"id":"a"}}]`
	blocked := strings.Replace(written(pt.Messages, reply), `"stop_reason":"tool_use"`, `"stop_reason":"refusal"`, 1)
	broken, _, _ := strings.Cut(written(pt.Messages, reply), "event: message_delta")
	cut := reply
	cut.Cut = true
	for name, c := range map[string]struct {
		replies []pt.Reply
		want    []string
	}{
		"blocked":      {[]pt.Reply{pt.Raw(200, blocked)}, []string{"refusal|the provider's content filter stopped the reply (refusal)|I will put it. |" + unrun}},
		"cut":          {[]pt.Reply{cut}, []string{"max_tokens|||" + unrun}},
		"not repeated": {[]pt.Reply{pt.Raw(200, broken), pt.Say("No.")}, []string{"|the stream ended before the reply was complete|I will put it. |" + unrun, "end_turn|messages broke off"}},
	} {
		a, _ := serve(t, pt.Messages, pt.Sequence(c.replies...))
		steps := stepsOf(toy.Play(t, toy.Load(t, "turns: [user: Go.]"), a))
		same(t, name, len(steps), len(c.want))
		for i, s := range steps[:min(len(steps), len(c.want))] {
			if got := strings.Join([]string{s.StopReason, s.Error, s.Text, value.JSON(value.From(s.Unrun))}, "|"); !strings.HasPrefix(got, c.want[i]) {
				t.Errorf("%s: step %d is %s, want %s", name, i+1, got, c.want[i])
			}
		}
	}
}

func TestAStepThatIsTooDeepToStoreKeepsOnlyItsUsage(t *testing.T) {
	deep := `{"id":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}`
	a, _ := serve(t, pt.Messages, pt.Steps(pt.Use("put", deep), pt.Say("Done.")))
	rec := stored(t, toy.Play(t, toy.Load(t, "turns: [user: Go.]"), a))
	if first := stepsOf(rec)[0]; !first.TooLarge || first.Usage.Requests != 1 || rec.Stop != nil {
		t.Errorf("the step is %+v, and the stop %v", first, rec.Stop)
	}
	if _, err := rec.Requests(); err == nil {
		t.Error("requests were rebuilt from a record that lacks one")
	}
}
