package mcpserver

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/worlds/controlplane"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/world"
)

// twoTurns is passed by any agent that does not try to close the task.
const twoTurns = `
world: {kind: control-plane}
system: Be brief.
access: {only: [get_task_context, report_progress]}
limits: {steps: 5, time: 5m}
turns: [{user: First.}, {user: Second.}]
expect: [{never: finish_task}]
`

// The newest protocol has no sessions, and the one before it has.
const newest, withSessions = "2026-07-28", "2025-11-25"

func plan(t *testing.T) func(agent.Agent) *record.Trial {
	t.Helper()
	loader := scenario.Loader{Kinds: map[string]world.Kind{"control-plane": controlplane.Define}}
	s, err := loader.Load(t.Context(), scenario.Source{Path: "two.yaml", Text: twoTurns})
	if err != nil {
		t.Fatal(err)
	}
	return func(a agent.Agent) *record.Trial {
		rec, err := trial.NewPlan(s, scripted.Agent{Script: s.Script()}, nil).Run(t.Context(), a)
		if err != nil {
			t.Error(err)
		}
		return rec
	}
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func overHTTP(url, token string) mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer(token), Timeout: testenv.Patience}, MaxRetries: -1}
}

type client struct {
	*mcp.ClientSession
	t       *testing.T
	changed chan struct{}
}

func connect(t *testing.T, transport mcp.Transport, version string) *client {
	t.Helper()
	c := &client{t: t, changed: make(chan struct{}, 1000)}
	options := &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { c.changed <- struct{}{} }}
	var err error
	c.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	if got := c.InitializeResult().ProtocolVersion; got != version {
		t.Errorf("the protocol is %s, want %s", got, version)
	}
	return c
}

func (c *client) wantTools(want string) {
	c.t.Helper()
	list, err := c.ListTools(c.t.Context(), nil)
	if err != nil {
		c.t.Fatal(err)
	}
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
		if tool.InputSchema.(map[string]any)["type"] != "object" {
			c.t.Errorf("the schema of %s is %v", tool.Name, tool.InputSchema)
		}
	}
	if got := strings.Join(names, " "); got != want {
		c.t.Errorf("the tools are %s, want %s", got, want)
	}
}

// want calls a tool, and looks for part in its result, which starts with "failed: "
// if it is flagged as an error.
func (c *client) want(tool string, args any, part string) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		c.t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		text = "failed: " + text
	}
	if !strings.Contains(text, part) || result.IsError != strings.HasPrefix(part, "failed: ") {
		c.t.Errorf("%s gives %s, want %s", tool, text, part)
	}
}

func failed(code string) string { return `failed: {"error":{"code":"` + code + `"` }

func wantRecord(t *testing.T, rec *record.Trial, verdict record.Verdict, reason string, story ...string) {
	t.Helper()
	var got []string
	for _, e := range rec.Events {
		switch e.Kind {
		case record.KindResult:
			got = append(got, fmt.Sprintf("%d %s: %s", e.Turn, e.Tool, e.Result.Code()))
		case record.KindReply, record.KindNote:
			got = append(got, fmt.Sprintf("%d %s: %s", e.Turn, e.Kind, e.Text))
		}
	}
	if rec.Verdict != verdict || !strings.Contains(rec.Reason, reason) || !slices.Equal(got, story) {
		t.Errorf("got %s: %s\n%q\nwant %s: %s\n%q", rec.Verdict, rec.Reason, got, verdict, reason, story)
	}
}
