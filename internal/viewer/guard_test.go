package viewer_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/viewer"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/world"
)

// None of these is bound or looked up: each is refused as text.
func TestOnlyLoopbackIsBound(t *testing.T) {
	for _, address := range []string{"0.0.0.0:0", "[::]:0", "192.0.2.1:0", "proctor.invalid:0"} {
		if _, err := viewer.Listen(address, viewer.Config{}); err == nil || !strings.Contains(err.Error(), "not a loopback address") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

// Each request goes to the test's own server, and only its headers differ.
func TestHostAndOriginAreChecked(t *testing.T) {
	t.Parallel()
	r := start(t)
	port := r.base[strings.LastIndex(r.base, ":")+1:]
	cookie := "proctor_" + port + "=" + r.token
	for _, c := range []struct {
		path, name, value string
		want              int
	}{
		{"/api/session", "Origin", r.base, 200},
		{"/api/session", "Host", "localhost:" + port, 200},
		{"/api/session", "Host", "[::1]:9", 200},
		{"/api/session", "Host", "other.invalid:" + port, 403},
		{"/", "Host", "127.0.0.1.other.invalid", 403},
		{"/?token=" + r.token, "Host", "localhost.other.invalid", 403},
		{"/api/session", "Origin", "http://other.invalid", 403},
		{"/api/session", "Origin", "http://127.0.0.1:1", 403},
		{"/api/session", "Origin", "null", 403},
		{"/api/session", "Sec-Fetch-Site", "same-site", 403},
		{"/api/chats/x/events", "Sec-Fetch-Site", "cross-site", 403},
	} {
		same(t, c.path+" with "+c.name+": "+c.value, r.do("GET", c.path, "", c.name, c.value, "Cookie", cookie).status, c.want)
	}
}

func TestTheTokenBuysACookieThatTheAPINeeds(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.client.Jar, r.client.CheckRedirect = nil, func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for _, path := range []string{"/api/session", "/api/runs", "/api/chats/x/events", "/api/session?token=" + r.token, "/x/../api/session"} {
		same(t, path+" with no cookie", r.do("GET", path, "").status, http.StatusUnauthorized)
	}
	same(t, "a POST with no cookie", r.do("POST", "/api/chats", "{}").status, http.StatusUnauthorized)
	same(t, "the cookie for a wrong token", r.do("GET", "/?token=wrong", "").header.Get("Set-Cookie"), "")

	a := r.do("GET", "/?token="+r.token, "")
	cookie, err := http.ParseSetCookie(a.header.Get("Set-Cookie"))
	must(t, err)
	if a.header.Get("Location") != "/" || !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode {
		t.Errorf("the token led to %q, with %v", a.header.Get("Location"), cookie)
	}
	same(t, "the cookie", r.do("GET", "/api/session", "", "Cookie", cookie.Name+"="+cookie.Value).status, http.StatusOK)
	same(t, "a wrong cookie", r.do("GET", "/api/session", "", "Cookie", cookie.Name+"=wrong").status, http.StatusUnauthorized)
	same(t, "two servers share a token", start(t).token == r.token, false)
}

func TestEveryAnswerHasTheStrictPolicy(t *testing.T) {
	t.Parallel()
	r := start(t)
	for _, path := range []string{"/", "/app.js", "/api/session", "/nothing"} {
		h := r.do("GET", path, "").header
		policy := h.Get("Content-Security-Policy")
		for _, want := range []string{"default-src 'none'", "script-src 'self';", "connect-src 'self';", "frame-ancestors 'none'", "form-action 'none'"} {
			same(t, path+" has "+want, strings.Contains(policy, want), true)
		}
		same(t, path+" allows more", strings.Contains(policy, "unsafe") || strings.Contains(policy, "*"), false)
		same(t, path+" is sniffed or kept", h.Get("X-Content-Type-Options")+h.Get("Cache-Control"), "nosniffno-store")
	}
}

func TestThePageChoosesNoFileAndNoCommand(t *testing.T) {
	t.Parallel()
	r := start(t, func(c *viewer.Config) {
		c.Agents = append(c.Agents, viewer.Agent{Agent: agents.Agent{Name: "codex"}, Unavailable: "It is not installed."})
	})
	r.write("s.yaml", "turns: [user: A.]")
	r.write("_shared.yaml", "turns: [user: A.]")
	outside := filepath.Join(t.TempDir(), "outside.yaml")
	must(t, os.Rename(filepath.Join(r.folder, "_shared.yaml"), outside))
	for _, id := range []string{outside, "../" + filepath.Base(filepath.Dir(outside)) + "/outside.yaml", filepath.Join(r.folder, "s.yaml")} {
		same(t, "reading "+id, r.do("GET", "/api/scenarios/"+url.PathEscape(id), "").status, http.StatusNotFound)
		same(t, "a chat in "+id, r.do("POST", "/api/chats", `{"scenario":"`+filepath.ToSlash(id)+`"}`).status, http.StatusNotFound)
	}
	same(t, "a file beside the page", r.do("GET", "/other.txt", "").status, http.StatusNotFound)
	for body, want := range map[string]int{
		`{"scenario":"s"}`:                                http.StatusOK,
		`{"scenario":"s","agent":"chat/model"}`:           http.StatusNotFound,
		`{"scenario":"s","agent":"codex"}`:                http.StatusConflict,
		`{"scenario":"s","command":["true"]}`:             http.StatusBadRequest,
		`{"scenario":`:                                    http.StatusBadRequest,
		`{"scenario":"` + strings.Repeat("s", 3e5) + `"}`: http.StatusBadRequest,
	} {
		same(t, body[:min(len(body), 50)], r.do("POST", "/api/chats", body).status, want)
	}
	same(t, "a form's body", r.do("POST", "/api/chats", `{"scenario":"s"}`, "Content-Type", "text/plain").status, http.StatusBadRequest)
	same(t, "the reason", get[api.Session](r, "/api/session").Agents[1].Unavailable, "It is not installed.")
}

func TestNoCredentialReachesThePage(t *testing.T) {
	t.Parallel()
	r := start(t, func(c *viewer.Config) {
		other := agents.Agent{Name: "other", Secrets: []world.Secret{{Name: "KEY", Value: "canary-of-an-agent"}}}
		c.Agents = append(c.Agents, viewer.Agent{Agent: other, Unavailable: "canary-of-an-agent was refused"})
	})
	all := `"canary-declared ${secrets.env} canary-of-an-agent canary-in-a-field"`
	r.write("s.yaml", strings.ReplaceAll(`
secrets: {own: canary-declared, env: {env: ANY}}
title: canary-declared canary-of-an-agent
tags: [canary-declared]
system: ALL
access: {grants: [notes:remove]}
world: {kind: toy, role: canary-declared, notes: {b: {text: ALL}}}
turns:
  - user: ALL
    before: [{act: edit, args: {id: b, text: changed}}]
    script: [{call: put, args: {id: c, text: ALL, password: canary-in-a-field}}, {call: read, args: {id: canary-of-an-agent}}, say: ALL]
    expect: [{called: put, why: canary-declared canary-of-an-agent canary-in-a-field}, {not: {saw: canary-of-an-agent-too}}]
  - {user: ALL, script: [say: ALL]}
`, "ALL", all))
	r.write("broken.yaml", "canary-of-an-agent: 1")
	get[api.Session](r, "/api/session")
	get[api.Catalog](r, "/api/scenarios")
	get[api.Scenario](r, "/api/scenarios/s")
	ask[api.Played](r, "POST", "/api/scenarios/s/play", nil)
	ask[api.Audit](r, "POST", "/api/scenarios/s/audit", nil)
	r.do("GET", "/api/scenarios/canary-of-an-agent", "")
	p := r.open(api.OpenChat{Scenario: "s"}).say("canary-of-an-agent " + r.token)
	same(t, "the message", plain(p.trial.Turns[1].Prompt), "<KEY> <view_token>")
	same(t, "the suggestion", plain(p.chat.Suggestion), "<own> <env> <KEY> <password>")
	ask[api.Draft](r, "POST", p.path+"/draft", nil)
	for _, secret := range []string{"canary", r.token} {
		if at := strings.Index(r.seen.String(), secret); at >= 0 {
			t.Errorf("the page got %.200s", r.seen.String()[max(at-100, 0):])
		}
	}
}
