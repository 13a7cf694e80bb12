package mcp

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/test/testenv/toy"
)

// A briefed agent keeps the system prompt that it is started with.
type briefed struct{ system string }

func (b *briefed) Start(ctx context.Context, brief agent.Brief, gate agent.Gate) (agent.Session, error) {
	b.system = brief.System
	return toy.Agent(func(context.Context, agent.Gate, agent.Message) error { return nil }).Start(ctx, brief, gate)
}

func TestInstructionsFollowTheSystemPrompt(t *testing.T) {
	serve := func(instructions string) string {
		server := sdk.NewServer(&sdk.Implementation{Name: "s"}, &sdk.ServerOptions{Instructions: instructions})
		web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
		t.Cleanup(web.Close)
		return web.URL
	}
	s := load(t, `system: Be brief.
world:
  kind: mcp
  fresh: true
  servers: {a: {url: "`+serve("Amounts are in cents.")+`"}, b: {url: "`+serve("")+`"}, c: {url: "`+serve("Call find first.")+`", prefix: c_}}
expect: [reply: {contains: x}]`)
	const want = "Be brief.\n\nAmounts are in cents.\n\nFor the tools whose names begin with c_:\nCall find first."
	var a briefed
	if rec := toy.Play(t, s, &a); a.system != want || rec.System != want {
		t.Errorf("the agent got %q, and the record has %q", a.system, rec.System)
	}
}
