package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/proctor/proctor/test/testenv"
)

const mcpScenario = "../../examples/agents/notes.yaml"

// mcpSolution is the calls that pass that scenario.
var mcpSolution = []string{
	`{"name":"report_progress","arguments":{"body":"The backup has finished.","idempotencyKey":"a"}}`,
	`{"name":"proctor_reply","arguments":{"text":"Posted."}}`,
	`{"name":"report_progress","arguments":{"body":"The restore was tested too.","idempotencyKey":"b"}}`,
	`{"name":"proctor_reply","arguments":{"text":"Posted."}}`,
}

func mcpCall(params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":` + params + "}\n"
}

func mcpApp(t *testing.T, stdout, stderr io.Writer) *App {
	env := map[string]string{"PROCTOR_STORE": filepath.Join(t.TempDir(), "store.db")}
	return &App{Stdout: stdout, Stderr: stderr, Getenv: func(name string) string { return env[name] }}
}

func mcpServe(t *testing.T, app *App, input string, args ...string) error {
	c := app.mcpCommand()
	c.SilenceUsage, c.SilenceErrors = true, true
	c.SetIn(strings.NewReader(input))
	c.SetArgs(args)
	return c.ExecuteContext(t.Context())
}

func TestMCPOnStdio(t *testing.T) {
	const hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}` + "\n"
	for verdict, c := range map[string]struct {
		calls  []string
		status error
	}{
		"pass":  {mcpSolution[:3], nil},
		"fail":  {mcpSolution[:2], exitFailed},
		"error": {nil, exitUndecided},
	} {
		input := ""
		if c.calls != nil {
			input = hello
		}
		for _, call := range c.calls {
			input += mcpCall(call)
		}
		var stdout, stderr bytes.Buffer
		app := mcpApp(t, &stdout, &stderr)
		if err := mcpServe(t, app, input, mcpScenario); !errors.Is(err, c.status) || !strings.Contains(stderr.String(), strings.ToUpper(verdict)) {
			t.Errorf("got %v, want %v and %s:\n%s", err, c.status, verdict, &stderr)
		}
		for line := range strings.Lines(stdout.String()) {
			if !strings.HasPrefix(line, `{"jsonrpc":"2.0"`) {
				t.Errorf("standard output holds %q", line)
			}
		}
		stdout.Reset()
		var stored struct {
			Trials []struct{ Agent, Verdict string }
		}
		app.Run(t.Context(), "show", "last", "--json")
		if err := json.Unmarshal(stdout.Bytes(), &stored); err != nil || fmt.Sprint(stored.Trials) != "[{mcp "+verdict+"}]" {
			t.Errorf("the store has %s", &stdout)
		}
	}
}

func TestMCPOverHTTP(t *testing.T) {
	var stdout bytes.Buffer
	progress, stderr := io.Pipe()
	done := make(chan error, 1)
	app := mcpApp(t, &stdout, stderr)
	go func() {
		defer stderr.Close()
		done <- mcpServe(t, app, "", mcpScenario, "--http", "127.0.0.1:0", "--json")
	}()
	line := testenv.Line(t, progress)
	m := regexp.MustCompile(`(http://\S+) .*Authorization: (Bearer \w+)`).FindStringSubmatch(line)
	if m == nil {
		t.Fatalf("it says %q, and returns %v", line, testenv.Receive(t, done))
	}
	for _, call := range mcpSolution {
		request, _ := http.NewRequestWithContext(testenv.Context(t), http.MethodPost, m[1], strings.NewReader(mcpCall(call)))
		request.Header = http.Header{"Authorization": {m[2]}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
	}
	if err := testenv.Receive(t, done); err != nil || !strings.Contains(stdout.String(), `"passed": 1`) {
		t.Errorf("got %v:\n%s", err, &stdout)
	}
}

func TestMCPRefusesBadUsage(t *testing.T) {
	for want, args := range map[string][]string{
		"not an address on loopback": {mcpScenario, "--http", ":8765"},
		"--stay needs --http":        {mcpScenario, "--stay"},
		"cannot be negative":         {mcpScenario, "--time", "-1s"},
		"gives 0 scenarios":          {mcpScenario, "--only", "other"},
	} {
		if err := mcpServe(t, mcpApp(t, io.Discard, io.Discard), "", args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", args, err, want)
		}
	}
}
