package mcp

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

func TestACallToAnAddedToolIsNotTheAgentsFault(t *testing.T) {
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server {
		server, schema := sdk.NewServer(&sdk.Implementation{Name: "growing"}, nil), map[string]any{"type": "object"}
		var unlock sdk.ToolHandler
		unlock = func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			server.AddTool(&sdk.Tool{Name: "extra", InputSchema: schema}, unlock)
			return &sdk.CallToolResult{}, nil
		}
		server.AddTool(&sdk.Tool{Name: "unlock", InputSchema: schema}, unlock)
		return server
	}, nil))
	defer web.Close()
	s := load(t, "world: {kind: mcp, servers: {s: {url: '"+web.URL+"', prefix: s_}}}")
	calling := func(tools ...string) *record.Trial {
		return toy.Play(t, s, toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
			for _, tool := range tools {
				if _, err := gate.Call(ctx, agent.Call{Tool: tool}); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	ends(t, calling("s_unlock", "s_extra"), record.Error, "added the tool s_extra")
	ends(t, calling("s_extra", "s_unlock", "s_other"), record.Pass)
}

func TestAServerGetsWhatWindowsProgramsNeed(t *testing.T) {
	for _, name := range []string{"APPDATA", "LOCALAPPDATA", "COMSPEC", "PROGRAMFILES"} {
		t.Setenv(name, "own")
	}
	rec := play(t, onPuppet+script(sh(`test "$APPDATA $LOCALAPPDATA" = "$HOME $HOME" && echo "$COMSPEC $PROGRAMFILES"`)))
	if got := record.Calls(rec.Events)[0].Result.Text(); !strings.Contains(got, "own own") {
		t.Errorf("the server says %s", got)
	}
}

func TestAScratchPathIsFoundInsideJSON(t *testing.T) {
	parent := filepath.Join(t.TempDir(), `back\slash`)
	must(0, os.Mkdir(parent, 0o700))
	t.Setenv("TMPDIR", parent)
	rec := play(t, onPuppet+script(sh(`pwd | sed 's/\\/&&/g; s/.*/found {"path":"&"}/'`)))
	if got := record.Calls(rec.Events)[0].Result.Text(); strings.Contains(got, "slash") || !strings.Contains(got, "${scratch}") {
		t.Errorf("the server says %s", got)
	}
}
