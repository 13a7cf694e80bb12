package model_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

// A tap passes requests on to a server, and keeps their bodies.
type tap struct {
	url    string
	mu     sync.Mutex
	bodies []string
}

func newTap(t *testing.T, baseURL string) *tap {
	target, err := url.Parse(strings.TrimSuffix(baseURL, "/v1"))
	must(t, err)
	tap, proxy := new(tap), httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		tap.mu.Lock()
		tap.bodies = append(tap.bodies, string(body))
		tap.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	tap.url = server.URL + "/v1"
	return tap
}

func (t *tap) saw(text string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.bodies, func(body string) bool { return strings.Contains(body, text) })
}

func TestARealModelRunsAScenario(t *testing.T) {
	baseURL, dir := testenv.LocalModel(t), t.TempDir()
	binary := testenv.Command(t, "proctor")
	proctor := func(t *testing.T, into any, args ...string) {
		t.Helper()
		var stderr strings.Builder
		command := exec.CommandContext(testenv.Context(t), binary, append(args, "--json")...)
		command.Env, command.Stderr = []string{"PROCTOR_STORE=" + filepath.Join(dir, "proctor.db"), testenv.WatchRaces(t)}, &stderr
		// A failed trial gives a status that is not 0, and the model need not pass.
		if output, err := command.Output(); json.Unmarshal(output, into) != nil {
			t.Fatalf("proctor %v: %v\n%s%s", args, err, output, stderr.String())
		}
	}

	for _, protocol := range []string{"chat", "messages", "responses"} {
		t.Run(protocol, func(t *testing.T) {
			tap := newTap(t, baseURL)
			var run struct{ Trials []record.Summary }
			proctor(t, &run, "run", "testdata/progress.yaml", "--agent", protocol+"/smollm2", "--base-url", tap.url)
			if len(run.Trials) != 1 {
				t.Fatalf("got the trials %v, want one", run.Trials)
			}
			var trial record.Trial
			proctor(t, &trial, "show", run.Trials[0].ID)
			for _, event := range trial.Events {
				if event.Kind == record.KindCall || event.Kind == record.KindReply || event.Kind == record.KindNote {
					t.Log(event.Kind, event.Tool, event.Args, event.Text)
				}
			}
			t.Logf("%s %s %+v", trial.Verdict, trial.Reason, trial.Usage)

			if trial.Verdict != record.Pass && trial.Verdict != record.Fail {
				t.Errorf("the verdict is %s: %s", trial.Verdict, trial.Reason)
			}
			if trial.Usage.Requests < 2 || trial.Usage.Input == 0 || trial.Usage.Output == 0 {
				t.Errorf("the streams were not read to their usage: %+v", trial.Usage)
			}
			calls := record.Calls(trial.Events)
			if len(calls) == 0 || !calls[0].Authorization.Allowed || !calls[0].Wrote() {
				t.Fatalf("no call went through the gate to the world: %+v", calls)
			}
			if args := value.JSON(calls[0].Args); !strings.Contains(args, "Work has started") {
				t.Errorf("the arguments %s show no sign that the model got the user's message", args)
			}
			if result := calls[0].Result.Text(); !tap.saw(value.JSON(result)) {
				t.Errorf("the result %s did not go back to the server", result)
			}
		})
	}
}
