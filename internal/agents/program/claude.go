package program

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// claude is the dialect of `claude --print`.
type claude struct{ *presetDriver }

func newClaude(_ context.Context, v *presetDriver) (dialect, error) {
	// Claude Code fills in the variable, so the token stays off the disk.
	server := value.NewObject("type", "http", "url", v.host.URL, "headers", value.NewObject("Authorization", "Bearer ${"+tokenEnv+"}"))
	config := value.NewObject("mcpServers", value.NewObject(serverName, server))
	return claude{v}, errors.Join(
		os.WriteFile(v.path("mcp.json"), []byte(config.String()), 0o600),
		os.WriteFile(v.path("system.txt"), []byte(v.system), 0o600),
	)
}

// invocation disables Claude Code's logins, hooks and telemetry. Outside a workspace it also disables its own tools.
func (c claude) invocation(message string) ([]string, map[string]string, string) {
	args := []string{"--print", "--disable-slash-commands", "--strict-mcp-config", "--input-format=stream-json", "--output-format=stream-json", "--verbose"}
	if c.system != "" {
		args = append(args, "--append-system-prompt-file="+c.path("system.txt"))
	}
	if c.settings.Model != "" {
		args = append(args, "--model="+c.settings.Model)
	}
	if c.thread != "" {
		args = append(args, "--resume="+c.thread)
	}
	env := map[string]string{
		"CLAUDE_CONFIG_DIR":  c.path("home", ".claude"),
		"ANTHROPIC_BASE_URL": strings.TrimSuffix(c.address(0), "/v1"),
		"ENABLE_TOOL_SEARCH": "false", "MCP_TIMEOUT": "120000",

		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",

		"DISABLE_TELEMETRY": "1", "DISABLE_ERROR_REPORTING": "1", "DISABLE_AUTOUPDATER": "1",
	}
	if c.workspace == nil {
		args = append(args, "--bare", "--tools=", "--mcp-config="+c.path("mcp.json"), "--allowedTools="+namespace, "--permission-mode=dontAsk")
		env["ANTHROPIC_API_KEY"], env[tokenEnv] = c.standIn, c.host.Token
	} else {
		// --bare would remove the Write tool. Without IS_SANDBOX, Claude Code refuses to skip permission prompts as root.
		settings := value.NewObject("apiKeyHelper", `cat "$PROCTOR_KEY_FILE"`, "disableAllHooks", true, "autoMemoryEnabled", false)
		args = append(args, "--tools=Bash,Read,Write,Edit", "--setting-sources=", "--settings="+settings.String(), "--permission-mode=bypassPermissions")
		maps.Copy(env, map[string]string{
			"PROCTOR_KEY_FILE": c.path(keyFile), "CLAUDE_CODE_API_KEY_HELPER_TTL_MS": "2000000000", "ANTHROPIC_API_KEY": "", "ANTHROPIC_AUTH_TOKEN": "",
			"IS_SANDBOX": "1", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
		})
	}
	// client_composed makes the message plain text. Without it, Claude Code would read /NAME as a command.
	input := value.NewObject("type", "user", "client_composed", true, "message", value.NewObject("role", "user", "content", message))
	return args, env, input.String() + "\n"
}

func (c claude) event(e value.Object) {
	switch e.Text("type") {
	case "system":
		if e.Text("subtype") == "init" {
			c.began(e)
		}
	case "assistant":
		// Claude Code reports its provider's errors as messages from a model named <synthetic>.
		if message := e.Object("message"); message.Text("model") != "<synthetic>" {
			for _, block := range walk.Objects(message.List("content")) {
				c.say(block.Text("text"))
			}
		}
	case "result":
		c.settled = true
		switch {
		case c.outcome != nil:
		case e.Text("subtype") != "success":
			c.outcome = &agent.Crash{Reason: fmt.Sprintf("claude gave up (%s): %s", e.Text("subtype"), value.JSON(e.Get("errors")))}
		case e.Bool("is_error"):
			c.outcome = providerFault(e.Text("result"))
		case e.Has("num_turns") && e.Int("num_turns") == 0:
			c.outcome = errors.New("claude answered without asking its model: " + e.Text("result"))
		}
	}
}

func (c claude) began(e value.Object) {
	c.thread = e.Text("session_id")
	for _, server := range walk.Objects(e.List("mcp_servers")) {
		if server.Text("status") != "connected" {
			// It would go on without its tools, and report success.
			c.outcome = fmt.Errorf("claude began without its tools: its MCP connection is %q", server.Text("status"))
			go c.process.Stop()
		}
	}
}
