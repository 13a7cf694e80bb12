package program_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents/program"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

// endpoint serves the puppet, under this status.
func endpoint(t *testing.T, status int, saw func(*http.Request)) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		saw(r)
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		obey(body, w, func(int) { panic(http.ErrAbortHandler) })
	}))
	t.Cleanup(server.Close)
	return server
}

func TestAnEndpointTakesEveryTurnOfASession(t *testing.T) {
	testenv.SkipIfShort(t, "it waits for late calls")
	t.Parallel()
	server := endpoint(t, http.StatusOK, func(r *http.Request) {
		if r.URL.RequestURI() != "/turn?v=2" || r.Header.Get("Authorization") != "Bearer "+key || r.Header.Get("X-Team-Token") != "team-secret" {
			t.Errorf("the request is for %s, with %v", r.URL, r.Header)
		}
	})
	settings := program.Settings{URL: server.URL + "/turn?v=2", KeyEnv: "TEST_KEY", Headers: map[string]string{"X-Team-Token": "team-secret"}}
	s := chat(t, "", "call get_task_context {} | reply <session>", "reply <session> <turn> team-secret")
	rec := play(t, s, settings)
	wantVerdict(t, rec, record.Pass)
	id := strings.TrimPrefix(story(rec)[1], "1 reply: ")
	wantStory(t, rec, "1 get_task_context: ok", "1 reply: "+id, "2 reply: "+id+" 2 [secret:X-Team-Token]")
	if other := story(play(t, s, settings)); other[1] == "1 reply: "+id {
		t.Errorf("two trials share the session %s", id)
	}
}

func TestAnEndpointsBlame(t *testing.T) {
	testenv.SkipIfShort(t, "it waits out a grace period")
	t.Parallel()
	for _, c := range []struct {
		status  int
		message string
		verdict record.Verdict
		part    string
	}{
		{200, "reply I held back.", record.Error, "without connecting"},
		{200, "connect | print <html>", record.Fail, "<html>"},
		{200, "connect | exit 1", record.Fail, "no whole answer"},
		{200, "connect | flood", record.Fail, "larger than 32 MiB"},
		{200, "exit 1", record.Error, "never connected"},
		{500, `connect | print {"error":"KeyError"}`, record.Fail, "KeyError"},
		{500, `connect | print {"provider_error":{"status":529}}`, record.Error, `{"status":529}`},
		{500, "print not ready", record.Error, "not ready"},
		{502, "connect | print bad gateway", record.Error, "502"},
		{401, "print no such key: " + key, record.Error, "no such key: [secret:TEST_KEY]"},
		{307, "connect | reply Moved.", record.Error, "follows no redirect"},
	} {
		server := endpoint(t, c.status, func(r *http.Request) {
			if r.URL.Path != "/" {
				t.Errorf("the redirect to %s was followed", r.URL)
			}
		})
		wantVerdict(t, play(t, chat(t, "", c.message), program.Settings{URL: server.URL, KeyEnv: "TEST_KEY"}), c.verdict, c.part)
	}
}

func TestAnEndpointThatWentDownIsNotTheAgentsFailure(t *testing.T) {
	t.Parallel()
	var server *httptest.Server
	listening := make(chan struct{})
	server = endpoint(t, http.StatusOK, func(*http.Request) {
		<-listening
		server.Listener.Close()
	})
	close(listening)
	rec := play(t, chat(t, "", "connect | reply One.", "reply Two."), program.Settings{URL: server.URL})
	wantVerdict(t, rec, record.Error, "cannot be reached")
	wantStory(t, rec, "1 reply: One.")
}
