package model_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/provider"
	pt "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/world"
)

func TestWhatIsRetriedAndWhatStopsTheAgent(t *testing.T) {
	const retried, final, stops = 3, 1, -1
	for name, c := range map[string]struct {
		reply    pt.Reply
		attempts int
		words    string
	}{
		"500":                {pt.Raw(500, ""), retried, "chat failed 3 times: HTTP 500"},
		"529":                {pt.Failure(529, "overloaded_error", "Overloaded"), retried, "HTTP 529: Overloaded (overloaded_error)"},
		"408":                {pt.Raw(408, "slow"), retried, "HTTP 408: slow"},
		"429":                {pt.Failure(429, "rate_limit_error", "Slow down"), retried, "Slow down"},
		"a proxy's page":     {pt.Raw(200, "<html>\n<h1>Sign in\x1b[2J</h1>\n</html>"), retried, "not an event stream: <html> <h1>Sign in [2J</h1> </html>"},
		"another API":        {pt.Raw(200, `{"status":"ok"}`), retried, `not an event stream: {"status":"ok"}`},
		"a dropped line":     {pt.Reply{Handler: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }}, retried, "no answer from 127.0.0.1"},
		"a minute's quota":   {pt.Raw(429, `[{"error":{"code":429,"message":"You exceeded your current quota","status":"RESOURCE_EXHAUSTED"}}]`), retried, "current quota"},
		"400":                {pt.Failure(400, "invalid_request_error", "Too long"), final, "chat failed: HTTP 400: Too long"},
		"400 in the stream":  {pt.Raw(200, events(`{"error":{"type":"invalid_request_error","message":"Too long"}}`)), final, "Too long"},
		"403 for one prompt": {pt.Raw(403, `{"error":{"code":403,"message":"Flagged"}}`), final, "Flagged"},
		"404":                {pt.Raw(404, "Not found"), final, "/v1/chat/completions: HTTP 404: Not found; check the model's name"},
		"401":                {pt.Raw(401, "No"), stops, "only if --api-key-env names it"},
		"Gemini's bad key":   {pt.Raw(400, `{"error":{"message":"API key not valid","details":[{"reason":"API_KEY_INVALID"}]}}`), stops, "API key not valid"},
		"MiniMax's bad key":  {pt.Raw(200, `{"base_resp":{"status_code":1004,"status_msg":"login fail"}}`), stops, "login fail"},
		"402":                {pt.Raw(402, ""), stops, "quota is spent"},
		"OpenAI's quota":     {pt.Raw(429, `{"error":{"code":"insufficient_quota"}}`), stops, "quota is spent"},
		"Anthropic's credit": {pt.Failure(400, "invalid_request_error", "Your credit balance is too low"), stops, "quota is spent"},
		"Kimi's plan":        {pt.Failure(403, "permission_error", "You've reached your usage limit for this billing cycle"), stops, "quota is spent"},
		"MiniMax's window":   {pt.Failure(429, "rate_limit_error", "usage limit exceeded (2056)"), stops, "quota is spent"},
		"MiniMax's balance":  {pt.Failure(500, "api_error", "no funds (1008)"), stops, "quota is spent"},
		"Gemini's day":       {pt.Raw(429, `{"error":{"details":[{"@type":"x/google.rpc.QuotaFailure","violations":[{"quotaId":"RequestsPerDay"}]}]}}`), stops, "quota is spent"},
	} {
		t.Run(name, func(t *testing.T) {
			a, server := serve(t, pt.Chat, pt.Steps(c.reply))
			gate, err := turn(t.Context(), a)
			blamesProvider(t, err, c.words)
			same(t, "steps", gate.steps, 1)
			same(t, "retries noted", len(gate.notes), max(c.attempts-1, 0))
			_, err = turn(t.Context(), a)
			blamesProvider(t, err, c.words)
			same(t, "requests of two trials", len(server.Requests()), max(2*c.attempts, 1))
		})
	}
}

func TestAServerThatNeverClosesCostsNothing(t *testing.T) {
	a, _ := serve(t, pt.Chat, pt.Steps(pt.Stall(delta(`"content":"Hi."`)+finish("stop")+done)))
	gate, err := turn(t.Context(), a)
	must(t, err)
	same(t, "messages", gate.said, []string{"Hi."})
}

func TestConnectionsAreUsedAgain(t *testing.T) {
	var peers sync.Map
	a, _ := serve(t, pt.Chat, pt.Steps(pt.Reply{Handler: func(w http.ResponseWriter, r *http.Request) {
		peers.Store(r.RemoteAddr, true)
		pt.Chat.Write(w, pt.Say("Hi."))
		_, _ = io.WriteString(w, strings.Repeat(": after the last event\n", 1000))
	}}))
	for range 20 {
		_, err := turn(t.Context(), a)
		must(t, err)
	}
	connections := 0
	for range peers.Range {
		connections++
	}
	if connections > 10 {
		t.Errorf("20 requests in a row took %d connections", connections)
	}
}

func TestABadKeyEndsTrialsThatAreWaiting(t *testing.T) {
	server := pt.New(t, pt.Config{Protocol: pt.Chat}, pt.Sequence(pt.Raw(503, "", "Retry-After", "3600"), pt.Raw(401, "")))
	waiting := make(chan string, 2)
	a := newAgent(t, model.Settings{Provider: "chat", BaseURL: server.URL, Waiting: func(reason string) { waiting <- reason }})
	ended := make(chan error)
	go func() {
		_, err := turn(t.Context(), a)
		ended <- err
	}()
	same(t, "the wait, capped", testenv.Receive(t, waiting), "chat failed: trying again in 1m0s")
	_, err := turn(t.Context(), a)
	blamesProvider(t, err, "HTTP 401")
	blamesProvider(t, testenv.Receive(t, ended), "HTTP 401")
	same(t, "the end of the wait", testenv.Receive(t, waiting), "")
	same(t, "requests", len(server.Requests()), 2)
}

func TestARateLimitHoldsEveryAgentAtThatOrigin(t *testing.T) {
	limited := pt.New(t, pt.Config{Protocol: pt.Chat}, pt.Sequence(pt.Raw(429, "", "Retry-After", "3600")))
	free := pt.New(t, pt.Config{Protocol: pt.Chat}, pt.Steps(pt.Say("Hi.")))
	pool, waiting := new(provider.Pool), make(chan string, 4)
	defer pool.Close()
	agentAt := func(server *pt.Server) *model.Agent {
		return newAgent(t, model.Settings{Provider: "chat", BaseURL: server.URL, Pool: pool, Waiting: func(reason string) { waiting <- reason }})
	}
	ctx, interrupt := context.WithCancel(testenv.Context(t))
	var running sync.WaitGroup
	for _, want := range []string{"chat is rate limited: waiting 1m0s", "chat is rate limited: sending fewer requests at once"} {
		a := agentAt(limited)
		running.Go(func() {
			if _, err := turn(ctx, a); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v, want the interrupt", err)
			}
		})
		same(t, "the progress line", testenv.Receive(t, waiting), want)
	}
	_, err := turn(ctx, agentAt(free))
	must(t, err)
	interrupt()
	testenv.Join(t, &running)
	same(t, "requests", len(limited.Requests()), 1)
}

func TestTheKeyStaysWithOneOrigin(t *testing.T) {
	const key = "sk-test-0123456789abcdef"
	t.Run("a redirect is not followed", func(t *testing.T) {
		other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
		defer other.Close()
		for _, status := range []int{301, 302, 307, 308} {
			server := pt.New(t, pt.Config{Protocol: pt.Messages, Key: key}, pt.Steps(pt.Raw(status, "", "Location", other.URL+"/v1?key="+key)))
			_, err := turn(t.Context(), newAgent(t, model.Settings{Provider: "anthropic", BaseURL: server.URL, KeyEnv: "KEY"}, "KEY", key))
			blamesProvider(t, err, "a redirect, which is not followed")
			same(t, "requests", len(server.Requests()), 1)
		}
	})
	t.Run("a vendor's key does not follow a base URL", func(t *testing.T) {
		server := pt.New(t, pt.Config{Protocol: pt.Messages}, pt.Steps(pt.Say("Hi."))) // it refuses any key
		for _, name := range []string{"anthropic", "messages"} {
			a := newAgent(t, model.Settings{Provider: name, BaseURL: server.URL}, "ANTHROPIC_API_KEY", key)
			_, err := turn(t.Context(), a)
			must(t, err)
			same(t, "at the vendor", a.AtVendor(), false)
		}
	})
}

// A notebook keeps the whole text of its notes.
type notebook struct {
	*store
	text strings.Builder
}

func (n *notebook) Note(_, text string) { n.text.WriteString(text) }

func TestAnEchoedKeyIsHidden(t *testing.T) {
	const key, token = "sk-test/0123456789abcdefghij", "gateway-9876543210"
	for name, reply := range map[string]pt.Reply{
		"in an error":        pt.Failure(500, "oops", "You sent "+key+" and "+token),
		"in a refusal":       pt.Failure(401, "oops", "Incorrect key: "+key[:18]+"***"),
		"escaped":            pt.Raw(500, `{"headers":["`+strings.ReplaceAll(key, "/", `\/`)+`"]}`),
		"where it is cut":    pt.Raw(500, strings.Repeat("x ", 238)+key+strings.Repeat(" y", 99)),
		"in a page":          pt.Raw(200, "Bearer "+key),
		"in a broken event":  pt.Raw(200, "data: {"+key+"\n\n"),
		"as a finish reason": pt.Raw(200, events(`{"choices":[{"error":{"code":"`+key+`"}}]}`)),
		"in a redirect":      pt.Raw(307, "", "Location", "/"+key),
	} {
		t.Run(name, func(t *testing.T) {
			server := pt.New(t, pt.Config{Protocol: pt.Chat, Key: key}, pt.Steps(reply))
			a := newAgent(t, model.Settings{Provider: "chat", BaseURL: server.URL, KeyEnv: "KEY", Headers: map[string]string{"X-Gateway-Token": "Bearer " + token}}, "KEY", key+"\r\n")
			same(t, "secrets", a.Secrets(), []world.Secret{{Name: "KEY", Value: key}, {Name: "X-Gateway-Token", Value: token}})
			gate := &notebook{store: newStore()}
			err := play(t.Context(), a, gate, noBrief, "Go.")
			blamesProvider(t, err, "[secret:KEY]")
			if shown := err.Error() + gate.text.String(); strings.Contains(shown, "01234") || strings.Contains(shown, "98765") {
				t.Errorf("a secret is shown: %s", shown)
			}
		})
	}
}

// drip sends the same text over and over until the client leaves.
func drip(text string) pt.Reply {
	return pt.Reply{Handler: func(w http.ResponseWriter, r *http.Request) {
		for tick := time.Tick(time.Millisecond); r.Context().Err() == nil; <-tick {
			_, _ = io.WriteString(w, text)
			_ = http.NewResponseController(w).Flush()
		}
	}}
}

// The rule's thresholds are tested on a false clock, in package provider.
func TestAProviderThatUsesUpTheTimeIsBlamed(t *testing.T) {
	testenv.SkipIfShort(t, "it waits out a time limit")
	for name, c := range map[string]struct {
		reply pt.Reply
		words string
	}{
		"silence":          {pt.Stall(""), "chat used up the time: it stalled"},
		"only keep-alives": {drip(": ping\n\n" + delta(`"content":""`)), "chat used up the time: it stalled"},
		"a long wait":      {pt.Raw(429, "", "Retry-After", "30"), " time"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, _ := serve(t, pt.Chat, pt.Steps(c.reply))
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			defer cancel()
			_, err := turn(ctx, a)
			blamesProvider(t, err, c.words)
		})
	}
}
