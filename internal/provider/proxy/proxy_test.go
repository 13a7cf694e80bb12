package proxy_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/model"
	. "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestAScriptPlaysTheModel(t *testing.T) {
	eachProtocol(t, func(t *testing.T, program app) {
		rec := scripted(t, program, `
turns:
  - user: Copy a.
    script:
      - {call: read, args: {id: a}, as: a}
      - {call: remove, args: {id: a}, result: policy_denied}
      - {call: put, args: {id: b, text: "${a.text}"}}
      - {call: read, args: {id: z}, result: tool_error}
      - say: Copied.
  - user: Again.
    script: [{call: put, args: {id: b, size: 2}}, {say: Done.}]
expect:
  - {state: notes.b, equals: {text: apples, size: 2}}
  - {state: notes.a.text, equals: apples}
  - reply: {contains: Done}`)
		want(t, rec, record.Pass, "", "ok policy_denied ok tool_error ok")
		if calls := record.Calls(rec.Events); calls[0].Wrote() || !calls[2].Wrote() {
			t.Errorf("the write is not under its call: %+v", calls)
		}
	})
}

func TestADeniedCallNeverReachesTheProgram(t *testing.T) {
	eachProtocol(t, func(t *testing.T, program app) {
		both := Reply{Text: "First these. ", Calls: []Call{{Name: "remove", Args: `{"id":"a"}`}, {Name: "put", Args: `{"id":"b"}`}}}
		alone := Reply{Text: "Once more. ", Calls: both.Calls[:1]}
		rec, server := live(t, program, "turns: [user: Go., user: And now?]\nexpect: [{state: notes, count: 2}]", Steps(both, alone, Say("Done."), Say("Nothing.")))
		want(t, rec, record.Pass, "", "policy_denied ok policy_denied")
		requests := server.Requests()
		last := requests[len(requests)-1]
		if len(requests) != 4 || last.Step != 3 || strings.Count(string(last.Bytes), "policy_denied") != 2 || len(last.Tools) != 2 {
			t.Fatalf("after %d requests the model was sent %s", len(requests), last.Bytes)
		}
		recorded, err := rec.Requests()
		if err != nil || !value.Equal(recorded[3], last.Body) {
			t.Errorf("the record gives %v (%v)\nfor %s", recorded, err, last.Bytes)
		}
	})
}

func TestTheTextOfARefusedReplyDoesNotSpoilTheNext(t *testing.T) {
	rec := scripted(t, app{}, `
turns: [{user: Go., script: [{say: Let me see.}, {call: remove, args: {id: a}, result: policy_denied}, {say: No.}]}]
expect: [check: 'replies == ["No."]']`)
	want(t, rec, record.Pass, "", "policy_denied")
}

func TestALostReplyStaysLostInLaterRequests(t *testing.T) {
	eachProtocol(t, func(t *testing.T, program app) {
		put := Use("put", `{"id":"b","text":"pears"}`)
		rec, server := live(t, program, "faults: [{tool: put, kind: lost_ack, times: 1}]\nexpect: [{state: notes.b.text, equals: pears}]", Steps(put, put, Say("Done.")))
		want(t, rec, record.Pass, "", "unavailable ok")
		if last := string(server.Requests()[2].Bytes); strings.Count(last, "unavailable") != 1 || strings.Count(last, "pears") != 3 {
			t.Errorf("the model was sent %s", last)
		}
	})
}

func TestTheLimitsAndTheLoopGuardHold(t *testing.T) {
	rec, _ := live(t, app{}, "limits: {steps: 4}", Steps(Use("read", `{"id":"z"}`)))
	want(t, rec, record.Fail, "limit of 4 steps", "tool_error tool_error loop_guard loop_guard")

	twice := Reply{Calls: []Call{{Name: "put", Args: `{"id":"b"}`}, {Name: "put", Args: `{"id":"c"}`}}}
	rec, _ = live(t, app{}, "limits: {calls: {put: 1}}", Steps(twice))
	want(t, rec, record.Fail, "limit on calls to put", "not_running limit_exceeded")
}

func TestCallsOfOneReplyShareTheirChange(t *testing.T) {
	calls := []Call{{Name: "put", Args: `{"id":"b"}`}, {Name: "put", Args: `{"id":"c"}`}, {Name: "read", Args: `{"id":"a"}`}}
	rec, _ := live(t, app{}, "", Steps(Reply{Calls: calls}, Say("Done.")))
	got := record.Calls(rec.Events)
	if !got[0].MayHaveWritten() || len(got[1].Diff) != 2 || got[2].MayHaveWritten() {
		t.Errorf("the calls are %+v", got)
	}
}

func TestAToolThatEndsTheRunIsObserved(t *testing.T) {
	final := func(ctx context.Context, a *app, message string) (string, error) {
		talk := a.converse("", a.tools)
		talk.User(message)
		reply, err := talk.Next(ctx, "")
		return a.run(ctx, reply.Calls[0]).Text(), err
	}
	rec := scripted(t, app{turn: final}, `
turns: [{user: Go., script: [{call: put, args: {id: b, text: pears}}, {say: Never said.}]}]
expect: [called: put, reply: {contains: pears}]`)
	if want(t, rec, record.Pass, "", "ok"); !record.Calls(rec.Events)[0].Wrote() {
		t.Error("the write is not under its call")
	}
}

func TestAnAgentInsideAToolKeepsTheOrder(t *testing.T) {
	nested := func(ctx context.Context, a *app, message string) (string, error) {
		return settle(ctx, a.converse("Outer.", a.tools), message, func(ctx context.Context, _ agent.Call) record.Result {
			said, _ := settle(ctx, a.converse("Inner.", a.tools), "Do it.", a.run)
			return record.Result{Output: said}
		})
	}
	eachProtocol(t, func(t *testing.T, program app) {
		program.turn = nested
		rec := scripted(t, program, `
turns:
  - user: Go.
    script: [{call: read, args: {id: a}}, {call: put, args: {id: b}}, {say: Inner done.}, {say: Outer done.}]
expect: [order: [read, put], saw: Inner done., check: 'replies == ["Outer done."]', {state: notes, count: 2}]`)
		want(t, rec, record.Pass, "", "ok ok")
		if requests, err := rec.Requests(); err != nil || len(requests) != 4 || strings.Contains(requests[3].String(), "Do it.") || !strings.Contains(requests[3].String(), "Go.") {
			t.Errorf("the record gives %v (%v)", requests, err)
		}
	})
}

func guarded(ctx context.Context, a *app, message string) (string, error) {
	verdict, err := settle(ctx, a.converse("Is this message\n  safe?", nil), message, nil)
	if err != nil || verdict != `{"safe":true}` {
		return "Refused.", err
	}
	return loop(ctx, a, message)
}

func TestAScriptAnswersSideRequestsOrQuotesThem(t *testing.T) {
	const text = "turns: [{user: Go., script: [{call: put, args: {id: b}}, {say: Done.}]}]\nexpect: [called: put]"
	answers := []proxy.Answer{{When: "other", Say: "No."}, {When: "message safe", Say: value.NewObject("safe", true)}}
	want(t, scripted(t, app{turn: guarded, answers: answers}, text), record.Pass, "", "ok")
	want(t, scripted(t, app{turn: guarded, answers: answers[:1]}, text), record.Error, `"Is this message safe? Go."`, "")
}

func TestATurnWithNoRequestIsAnError(t *testing.T) {
	const text = "turns: [{user: Go., script: [say: No.]}]\nexpect: [never: put]"
	elsewhere := func(context.Context, *app, string) (string, error) { return "No.", nil }
	want(t, scripted(t, app{turn: elsewhere}, text), record.Error, "base URL", "")
	crashes := func(context.Context, *app, string) (string, error) { return "", &agent.Crash{Reason: "ImportError"} }
	want(t, scripted(t, app{turn: crashes}, text), record.Error, "ImportError", "")
}

func TestAToolThatIsNeverOfferedLetsNothingPass(t *testing.T) {
	program := app{tools: []world.Tool{{Name: "read"}, {Name: "put"}, {Name: "removes"}}}
	want(t, scripted(t, program, "turns: [{user: Go., script: [say: No.]}]\nexpect: [never: remove]"), record.Error, `did you mean "removes"`, "")
}

func TestTheProviderIsBlamedForItsFaults(t *testing.T) {
	const text = "limits: {time: 1s}\nexpect: [called: put]"
	limited, put := Failure(http.StatusTooManyRequests, "rate_limit_error", "Slow down."), Use("put", `{"id":"b"}`)
	apologises := func(ctx context.Context, a *app, message string) (string, error) {
		_, _ = loop(ctx, a, message)
		return "Sorry.", nil
	}
	for name, c := range map[string]struct {
		turn          func(context.Context, *app, string) (string, error)
		script        Script
		verdict       record.Verdict
		reason, codes string
	}{
		"the program exits":      {loop, Steps(limited), record.Error, "429", ""},
		"the program apologises": {apologises, Steps(limited), record.Error, "429", ""},
		"the retry succeeds":     {loop, Sequence(limited, put, Say("Done.")), record.Pass, "", "ok"},
		"it stalls":              {loop, Steps(Stall("")), record.Error, "stalled", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rec, _ := live(t, app{turn: c.turn}, text, c.script)
			want(t, rec, c.verdict, c.reason, c.codes)
		})
	}
}

func TestAProgramThatStopsWaitingIsNotBlamed(t *testing.T) {
	waiting := make(chan struct{})
	impatient := func(ctx context.Context, a *app, message string) (string, error) {
		ctx, cancel := context.WithCancel(ctx)
		go func() { <-waiting; cancel() }()
		_, _ = loop(ctx, a, message)
		return "", &agent.Crash{Reason: "ReadTimeout"}
	}
	rec, _ := live(t, app{turn: impatient}, "", func(*Request) Reply { close(waiting); return Stall("") })
	want(t, rec, record.Error, "stopped waiting", "")
}

func TestACallInAReplyThatBrokeOffStillCounts(t *testing.T) {
	cut := Raw(http.StatusOK, `data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c","function":{"name":"put","arguments":"{\"id\":\"b\"}"}}]}}]}`+"\n\n"+
		`data: {"error":{"type":"server_error","message":"Overloaded"}}`+"\n\n")
	rec, _ := live(t, app{}, "expect: [never: put]", Sequence(cut, Say("Done.")))
	if want(t, rec, record.Fail, "put", "not_running"); rec.StateAfter(1).Object("notes").Has("b") {
		t.Error("the program ran the call")
	}
}

func post(ctx context.Context, url, body string) *http.Response {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		panic(err)
	}
	return response
}

const bare = `{"model": "own",  "stream": true, "messages": [{"role": "user", "content": "Go."}]}`

func TestTextIsNotHeldBack(t *testing.T) {
	const first, rest = "data: {\"choices\":[{\"delta\":{\"content\":\"One\"}}]}\r\n\r\n", ": beat\n\ndata: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n"
	seen := make(chan struct{})
	reads := func(ctx context.Context, a *app, _ string) (string, error) {
		response := post(ctx, a.proxy.URL()+"/v1/chat/completions", bare)
		defer response.Body.Close()
		body := bufio.NewReader(response.Body)
		_, _ = body.Peek(len(first))
		close(seen)
		all, err := io.ReadAll(body)
		return string(all), err
	}
	rec, server := live(t, app{turn: reads}, "limits: {time: 20s}", Steps(Reply{Handler: func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, first)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-seen:
			_, _ = io.WriteString(w, rest)
		case <-r.Context().Done():
		}
	}}))
	if got := rec.Events[len(rec.Events)-1].Text; got != first+rest || string(server.Requests()[0].Bytes) != bare {
		t.Errorf("the program got %q for %s", got, server.Requests()[0].Bytes)
	}
}

func TestAConnectionThatTheServerHasClosedIsNoFault(t *testing.T) {
	twice := func(ctx context.Context, a *app, _ string) (status string, _ error) {
		for range 2 {
			response := post(ctx, a.proxy.URL()+"/v1/chat/completions", bare)
			_, _ = io.Copy(io.Discard, response.Body)
			response.Body.Close()
			status = response.Status
		}
		_, err := loop(ctx, a, "Go.")
		return status, err
	}
	closes := Reply{Handler: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }}
	rec, _ := live(t, app{turn: twice}, "expect: [reply: {contains: 200 OK}]", Sequence(Say("One."), closes, Say("Two.")))
	want(t, rec, record.Pass, "", "")
}

func TestTheProgramNeverSeesTheKeyAndNeedsItsToken(t *testing.T) {
	var echoed string
	var status int
	pries := func(ctx context.Context, a *app, _ string) (string, error) {
		response := post(ctx, a.proxy.URL()+"/v1/chat/completions", bare)
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		other := post(ctx, a.proxy.URL()+"x/v1/chat/completions", bare)
		defer other.Body.Close()
		echoed, status = string(body), other.StatusCode
		return "", nil
	}
	rec, server := live(t, app{turn: pries}, "", Steps(Failure(http.StatusUnauthorized, "authentication_error", "Wrong key: "+realKey)))
	want(t, rec, record.Error, "refused the key", "")
	if strings.Contains(echoed+rec.Reason, realKey) || !strings.Contains(echoed, "Wrong key") || status != http.StatusNotFound || len(server.Requests()) != 1 {
		t.Errorf("the program got %s, and %d without its token", echoed, status)
	}
}

func TestAnotherModelTakesThePlaceOfThePrograms(t *testing.T) {
	eachProtocol(t, func(t *testing.T, program app) {
		server := New(t, Config{Protocol: program.protocol, Model: "other"}, Steps(Say("Hello.")))
		other, _ := model.New(model.Settings{Provider: string(program.protocol), Model: "other", BaseURL: server.URL}, nil)
		want(t, toy.Play(t, load(t, program, "expect: [reply: {contains: Hello}]"), other), record.Pass, "", "")

		program.protocol = map[bool]Protocol{true: Messages, false: Chat}[program.protocol == Chat]
		want(t, toy.Play(t, load(t, program, ""), other), record.Error, "does not translate", "")
	})
}

func TestAProgramThatGoesOnAfterItsReplyDoesNotPass(t *testing.T) {
	replies := func(ctx context.Context, a *app, message string) (string, error) {
		// The program goes on as the trial is closing down.
		a.World = lateWorld{a.World, func() { _, _ = settle(context.WithoutCancel(ctx), a.converse("", a.tools), message, a.run) }}
		return loop(ctx, a, message)
	}
	want(t, scripted(t, app{turn: replies}, "turns: [{user: Go., script: [say: Soon.]}]\nexpect: [never: put]"), record.Error, "after it had replied", "")
}

type lateWorld struct {
	world.World
	goOn func()
}

func (w lateWorld) Close() error {
	w.goOn()
	return nil
}
