package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/cli"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/test/testenv"
)

func TestViewServesTheLastRunAndSaysWhichAgentsCannotBeHad(t *testing.T) {
	testenv.SkipIfShort(t, "it loads the whole built-in suite")
	configured(t, "")
	t.Setenv("PATH", t.TempDir())
	app := func(stdout io.Writer) *cli.App {
		return &cli.App{Stdout: stdout, Stderr: io.Discard, Getenv: func(string) string { return "" }}
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- app(stdout).Run(ctx, "view", "last", "--no-open", "--agent", "anthropic/some-model", "--scenarios", "greet.yaml")
	}()
	address := testenv.Line(t, printed)
	base, _, _ := strings.Cut(address, "/?token=")
	_, id, _ := strings.Cut(address, "#/runs/")
	if !strings.HasPrefix(base, "http://127.0.0.1:") {
		t.Fatalf("it printed %q", address)
	}
	jar, _ := cookiejar.New(nil)
	client := &http.Client{Jar: jar, Timeout: testenv.Patience}
	fetch := func(url string, into any) {
		t.Helper()
		response, err := client.Get(url)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %v, %v", url, response, err)
		}
		defer response.Body.Close()
		if into != nil {
			if err := json.NewDecoder(response.Body).Decode(into); err != nil {
				t.Fatal(err)
			}
		}
	}
	fetch(address, nil)
	var run api.Run
	var greet api.Scenario
	var session api.Session
	fetch(base+"/api/runs/"+id, &run)
	fetch(base+"/api/scenarios/greet", &greet)
	fetch(base+"/api/session", &session)
	if run.Done != 1 || greet.Suite != "local" {
		t.Errorf("the run is %+v, and the scenario %+v", run, greet.Listed)
	}
	for i, want := range []string{"scripted scripted }", "ANTHROPIC_API_KEY", "the program claude is missing", "the program codex is missing"} {
		if got := fmt.Sprint(session.Agents[i]); !strings.Contains(got, want) {
			t.Errorf("agent %d is %s, which lacks %q", i, got, want)
		}
	}
	if interrupt(); testenv.Receive(t, status) != 130 {
		t.Error("Ctrl-C did not give the status 130")
	}

	if app(io.Discard).Run(t.Context(), "export", "last", "-o", "run.html") != 0 {
		t.Fatal("the export failed")
	}
	if file, _ := os.ReadFile("run.html"); !strings.Contains(string(file), `data-path="/api/trials/`+id+`-1"`) || strings.Contains(string(file), `src="app.js"`) {
		t.Errorf("the file lacks its trial or its script: %.500s", file)
	}
	for _, args := range [][]string{{"nothing"}, {"--addr", "0.0.0.0:0"}, {"--addr", "7878"}, {"--scenarios", "nowhere"}, {"--base-url", "http://127.0.0.1:1/v1"}} {
		if got := app(io.Discard).Run(t.Context(), append([]string{"view"}, args...)...); got != 2 {
			t.Errorf("view %v gave the status %d", args, got)
		}
	}
}
