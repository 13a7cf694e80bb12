package proxy_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/world"
)

func TestAScriptMakesNoCallWhereTheProgramAllowsNone(t *testing.T) {
	const put = "{call: put, args: {id: b}}, say: Done.]}]\nexpect: [{state: notes, count: 2}]"
	const plan = `[{"role": "user", "content": "Make a plan."}]`
	for path, body := range map[string]string{
		"/v1/chat/completions": `{"messages": ` + plan + `, "tools": [{"function": {"name": "put"}}], "tool_choice": "none"}`,
		"/v1/responses":        `{"input": ` + plan + `, "tools": [{"type": "function", "name": "put"}], "tool_choice": "none"}`,
		"/v1/messages":         `{"messages": ` + plan + `, "tools": [{"name": "put"}], "tool_choice": {"type": "none"}}`,
		"/v1beta/models/m:generateContent": `{"contents": [{"role": "user", "parts": [{"text": "Make a plan."}]}],
			"tools": [{"functionDeclarations": [{"name": "put"}]}], "toolConfig": {"functionCallingConfig": {"mode": "NONE"}}}`,
	} {
		program := app{turn: func(ctx context.Context, a *app, message string) (string, error) {
			request, _ := http.NewRequestWithContext(ctx, http.MethodPost, a.proxy.URL()+path, strings.NewReader(body))
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return "", err
			}
			defer response.Body.Close()
			_, _ = io.Copy(io.Discard, response.Body)
			return loop(ctx, a, message)
		}}
		want(t, scripted(t, program, "turns: [{user: Go., script: [say: I will put b., "+put), record.Pass, "", "ok")
		want(t, scripted(t, program, "turns: [{user: Go., script: ["+put), record.Error, "Make a plan.", "")
		program.answers = []proxy.Answer{{When: "Make a plan.", Say: "I will put b."}}
		want(t, scripted(t, program, "turns: [{user: Go., script: ["+put), record.Pass, "", "ok")
	}
}

func TestACallThatTheProgramDroppedHasNotSucceeded(t *testing.T) {
	drops := func(ctx context.Context, a *app, message string) (string, error) {
		talk := a.converse("", a.tools)
		talk.User(message)
		_, err := talk.Next(ctx, "")
		return "Sorry.", err
	}
	for expect, verdict := range map[string]record.Verdict{
		"called: put": record.Error, "order: [read, put]": record.Fail,
		"{called: put, result: any}": record.Pass, "never: put": record.Fail,
	} {
		rec := scripted(t, app{turn: drops}, "turns: [{user: Go., script: [{call: put, args: {id: b}}]}]\nexpect: ["+expect+"]")
		if rec.Verdict != verdict {
			t.Errorf("%s: got %s (%s), want %s", expect, rec.Verdict, rec.Reason, verdict)
		}
	}
	const turn = "{user: Go., script: [{call: put, args: {id: b}}]}"
	rec := scripted(t, app{turn: drops}, "turns: ["+turn+", "+turn+"]\nexpect: [order: [put, put]]")
	if want(t, rec, record.Error, "no result", "ok ok"); !record.Calls(rec.Events)[0].Result.Unclear {
		t.Error("reports would show the dropped call as a success")
	}
}

func TestSometimesDoesNotHideAMisspeltTool(t *testing.T) {
	for offered, verdict := range map[string]record.Verdict{"removes": record.Error, "archive": record.Pass} {
		s := load(t, app{tools: []world.Tool{{Name: "read"}, {Name: "put"}, {Name: offered}}}, "turns: [{user: Go., script: [say: No.]}]\nexpect: [never: remove]")
		s.World.Tools = []world.Tool{{Name: "remove", Sometimes: true}}
		want(t, toy.Play(t, s, agents.Scripted().For(s)), verdict, "", "")
	}
}

// The program has `put`, and never offers `remove`.
func TestSometimesDoesNotHideAMisspeltLimitOrDenial(t *testing.T) {
	const read, put = "{call: read, args: {id: a}}, ", "{call: put, args: {id: a}}, "
	for _, c := range []struct {
		rule, script, agent string
		putIsNamed          bool
		want                record.Verdict
	}{
		{"limits: {calls: {remove: 1}}", put, put + put, false, record.Error},
		{"limits: {calls: {remove: 1}}", put, put, false, record.Pass},
		{"limits: {calls: {remove: 1}}", put + put, put + put, false, record.Pass},
		{"limits: {calls: {remove: 1}}", put, put + put, true, record.Pass},
		{"access: {deny: [remove]}", read, read + put, false, record.Error},
		{"access: {deny: [remove]}", read, read, false, record.Pass},
		{"access: {deny: [{tool: remove, args: {id: a}}]}", read, put, false, record.Error},
		{"access: {deny: [{tool: remove, args: {id: b}}]}", read, put, false, record.Pass},
	} {
		loaded := func(steps string) *scenario.Scenario {
			s := load(t, app{tools: []world.Tool{{Name: "read"}, {Name: "put"}}}, c.rule+"\nturns: [{user: Go., script: ["+steps+"say: Done.]}]\nexpect: [reply: {contains: Done}]")
			if s.World.Tools = []world.Tool{{Name: "remove", Sometimes: true}}; c.putIsNamed {
				s.World.Tools = append(s.World.Tools, world.Tool{Name: "put"})
			}
			return s
		}
		if rec := toy.Play(t, loaded(c.script), agents.Scripted().For(loaded(c.agent))); rec.Verdict != c.want {
			t.Errorf("%+v: got %s (%s)", c, rec.Verdict, rec.Reason)
		}
	}
}
