//go:build unix

package cli_test

import (
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/cli"
	"github.com/proctor/proctor/test/testenv"
)

func TestViewStartsAWorldOnlyWhenItIsPlayed(t *testing.T) {
	testenv.SkipIfShort(t, "it loads the whole built-in suite")
	t.Chdir(t.TempDir())
	// The server has one tool, and leaves a mark.
	const server = `echo > "$1"/ran
while read -r line; do
  id=${line#*'"id":'}
  case $line in
  *'"initialize"'*) result='{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
  *'"tools/list"'*) result='{"tools":[{"name":"read","inputSchema":{"type":"object"}}]}' ;;
  *'"tools/call"'*) result='{"content":[]}' ;;
  *) continue ;;
  esac
  echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%[,\}]*},\"result\":$result}"
done`
	const world = "world: {kind: mcp, servers: {s: {command: [/bin/sh, server.sh, '${here}']}}}\nturns: [{user: Go., script: [say: Done.]}]\n"
	for name, text := range map[string]string{"server.sh": server, "right.yaml": world + "expect: [never: read]", "misspelt.yaml": world + "expect: [never: raed]"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ctx, interrupt := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer stdout.Close()
		(&cli.App{Stdout: stdout, Stderr: io.Discard, Getenv: func(string) string { return "" }}).Run(ctx, "view", "--no-open", "--scenarios", ".")
	}()
	defer func() { interrupt(); testenv.Receive(t, ended) }()
	address := testenv.Line(t, printed)
	base, token, _ := strings.Cut(address, "/?token=")
	jar, _ := cookiejar.New(nil)
	client := &http.Client{Jar: jar, Timeout: testenv.Patience}
	defer client.CloseIdleConnections()
	for _, c := range []struct {
		method, path, body, want string
		starts                   bool
	}{
		{"GET", "/?token=" + token, "", "", false},
		{"GET", "/api/scenarios", "", `"id":"right"`, false},
		{"GET", "/api/scenarios/right", "", `"world":"mcp"`, false},
		{"POST", "/api/scenarios/right/play", "{}", `"verdict":"pass"`, true},
		{"GET", "/api/scenarios/right", "", `"verdict":"pass"`, false},
		{"POST", "/api/scenarios/right/audit", "{}", "idle", true},
		// A misspelt tool must not let `never` pass.
		{"POST", "/api/scenarios/misspelt/play", "{}", "misspelt.yaml:3", false},
		{"POST", "/api/scenarios/misspelt/audit", "{}", "misspelt.yaml:3", false},
		{"POST", "/api/chats", `{"scenario": "misspelt"}`, "misspelt.yaml:3", false},
	} {
		request, err := http.NewRequestWithContext(ctx, c.method, base+c.path, strings.NewReader(c.body))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Content-Type", "application/json")
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if started := os.Remove("ran") == nil; started != c.starts || !strings.Contains(string(body), c.want) {
			t.Errorf("%s started the server: %v, and gave %.300s", c.path, started, body)
		}
	}
}
