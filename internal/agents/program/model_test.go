package program_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents/program"
	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

const (
	question = `{"model": "m",  "stream":true, "input": "Hello.", "tools": [{"type": "function", "name": "own"}]}`
	ask      = "ask " + question
)

func asking(t *testing.T, m *model) program.Settings {
	settings := puppet(t)
	settings.Env["OPENAI_BASE_URL"], settings.Env["OPENAI_API_KEY"] = m.url, key
	return settings
}

func TestACommandsProviderIsBlamedForItsOwnFaults(t *testing.T) {
	t.Parallel()
	limited := providertest.Failure(http.StatusTooManyRequests, "rate_limit_error", "Slow down")
	for then, verdict := range map[string]record.Verdict{
		"exit 1": record.Error, "reply Sorry.": record.Error, "call finish_task {} | exit 1": record.Fail,
		ask + " | reply Done.": record.Pass, ask + " | exit 1": record.Fail,
	} {
		m := newModel(t, providertest.Responses, limited, providertest.Say("Hello."))
		rec := play(t, chat(t, "", "connect | "+ask+" | "+then), asking(t, m))
		if rec.Verdict != verdict || verdict == record.Error && !strings.Contains(rec.Reason, "HTTP 429") {
			t.Errorf("%s: the verdict is %s, want %s: %s", then, rec.Verdict, verdict, rec.Reason)
		}
	}
}

func TestACommandsProviderIsBlamedForAStall(t *testing.T) {
	t.Parallel()
	testenv.SkipIfShort(t, "it waits for the time limit")
	m := newModel(t, providertest.Responses, providertest.Stall(""))
	wantVerdict(t, play(t, chat(t, "limits: {time: 5s}", "connect | "+ask), asking(t, m)), record.Error, "stalled")
}

func TestTheProxyLeavesACommandsBytesAlone(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"function_call", "computer_call"} {
		stream := `data: {"type": "response.output_item.done", "item": {"type": "` + kind + `", "call_id": "c", "name": "own", "arguments": "{}"}}` + "\n\n" +
			`data: {"type": "response.completed", "response": {"id": "r"}}` + "\n\n: a comment that follows the last event, and is long\n\n"
		m := newModel(t, providertest.Responses, providertest.Raw(http.StatusOK, stream))
		rec := play(t, chat(t, "limits: {steps: 1, time: 5m}", "connect | "+ask+" | "+ask+" | reply Done."), asking(t, m))
		wantVerdict(t, rec, record.Pass)
		wantStory(t, rec, "1 reply: "+stream, "1 reply: "+stream, "1 reply: Done.")
		if last := m.last(); last.body != question || last.path != "/v1/responses" || last.header.Get("Authorization") != "Bearer "+key {
			t.Errorf("the model got %+v", last)
		}
	}
}

func TestUsageIsCountedOnce(t *testing.T) {
	t.Parallel()
	m := newModel(t, providertest.Responses, providertest.Say("Hello."))
	rec := play(t, chat(t, "",
		"connect | "+ask+` | print {"reply": null, "usage": {"requests": 1, "input_tokens": 1, "output_tokens": 5000}}`,
		// The last request comes after the reply.
		`ask {"stream":true, "input": "«<token>»"} | print {"reply": null} | pause | `+ask,
	), asking(t, m))
	wantVerdict(t, rec, record.Pass)
	if u := rec.Usage; u.Requests != 3 || u.Input != 3*providertest.InputTokens || u.Output != 5000+2*providertest.OutputTokens {
		t.Errorf("the usage is %+v", u)
	}
	wantParts(t, wholeRecord(t, rec), "«[secret:mcp_token]»")
}

func TestACommandsOwnCredentialIsPassedOn(t *testing.T) {
	t.Parallel()
	m := newModel(t, providertest.Responses, providertest.Say("Hello."))
	settings := asking(t, m)
	settings.Env["OWN_KEY"] = "a-key-of-its-own"
	wantVerdict(t, play(t, chat(t, "", "connect | "+ask+" | reply Done."), settings), record.Pass)
	wantParts(t, m.last().header.Get("Authorization"), "a-key-of-its-own")
}

func TestWhatACommandIsToldOfItsModel(t *testing.T) {
	t.Parallel()
	const proxied = `OPENAI_BASE_URL=http://127.0.0.1:\d+/\w+/0`
	for _, c := range []struct{ url, want string }{
		{"http://127.0.0.1:9/gateway", `false .*` + proxied + `/gateway `},
		// With only a key, the program's own choice of a server must stand.
		{"", `true .*OPENAI_BASE_URL= `},
	} {
		settings := asking(t, &model{url: c.url})
		if env := story(play(t, chat(t, "", "connect | reply <has the key> <env>"), settings))[0]; !regexp.MustCompile(c.want).MatchString(env) {
			t.Errorf("%+v: %s", c, env)
		}
	}
}
