package program

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A claude speaks to `claude --print`.
type claude struct {
	*vendor
	// calls are those that have no result yet, by id.
	calls map[string]value.Object
	// reply is the id of the model's latest, which comes as several events.
	reply string
	// before is the usage of earlier turns.
	before record.Usage
}

func newClaude(v *vendor) (dialect, error) {
	// Claude Code fills in the variable, so the token stays off the disk.
	server := value.NewObject("type", "http", "url", v.host.URL, "headers", value.NewObject("Authorization", "Bearer ${"+tokenEnv+"}"))
	config := value.NewObject("mcpServers", value.NewObject(serverName, server))
	return &claude{vendor: v, calls: map[string]value.Object{}}, errors.Join(
		os.WriteFile(v.path("mcp.json"), []byte(config.String()), 0o600),
		os.WriteFile(v.path("system.txt"), []byte(v.system), 0o600),
	)
}

// invocation takes away Claude Code's own tools, logins, hooks and telemetry.
func (c *claude) invocation(message string) ([]string, map[string]string, string) {
	c.before = c.spent
	args := []string{
		"--print", "--bare", "--tools=", "--disable-slash-commands", "--strict-mcp-config", "--mcp-config=" + c.path("mcp.json"),
		"--allowedTools=" + namespace, "--permission-mode=dontAsk", "--input-format=stream-json", "--output-format=stream-json", "--verbose",
	}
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
		"ANTHROPIC_BASE_URL": strings.TrimSuffix(c.settings.BaseURL, "/v1"),
		// It sends nothing without a key, even to a server that needs none.
		"ANTHROPIC_API_KEY":  cmp.Or(c.key, "none"),
		"ENABLE_TOOL_SEARCH": "false", "MCP_TIMEOUT": "120000",

		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",

		"DISABLE_TELEMETRY": "1", "DISABLE_ERROR_REPORTING": "1", "DISABLE_AUTOUPDATER": "1",
	}
	for _, name := range slices.Sorted(maps.Keys(c.settings.Headers)) {
		env["ANTHROPIC_CUSTOM_HEADERS"] += name + ": " + strings.TrimSpace(c.settings.Headers[name]) + "\n"
	}
	// client_composed keeps a message text: Claude Code would else read /NAME as a command.
	input := value.NewObject("type", "user", "client_composed", true, "message", value.NewObject("role", "user", "content", message))
	return args, env, input.String() + "\n"
}

func (c *claude) catchUp() {}

func (c *claude) event(e value.Object) {
	switch e.Text("type") {
	case "system":
		c.status(e)
	case "assistant":
		// Claude Code words its provider's faults as if the model had said them.
		if message := e.Object("message"); message.Text("model") != "<synthetic>" {
			c.outage.end()
			c.heard(message)
		}
	case "user":
		for _, block := range objects(e.Object("message").List("content")) {
			c.result(block)
		}
	case "result":
		total := c.before
		total.Add(claudeUsage(e.Object("usage")))
		c.spend(total)
		c.settled = true
		switch {
		case c.outcome != nil:
		case e.Text("subtype") != "success":
			c.outcome = &agent.Crash{Reason: fmt.Sprintf("claude gave up (%s): %s", e.Text("subtype"), value.JSON(e.Get("errors")))}
		case e.Bool("is_error"):
			c.outcome = providerFault(e.Text("result"))
		case e.Has("num_turns") && e.Int("num_turns") == 0:
			c.outcome = errors.New("claude answered without asking its model: " + e.Text("result"))
		default:
			c.outage.end()
		}
	}
}

func (c *claude) status(e value.Object) {
	switch e.Text("subtype") {
	case "init":
		c.thread = e.Text("session_id")
		for _, server := range objects(e.List("mcp_servers")) {
			if server.Text("status") != "connected" {
				// It goes on without its tools, and reports success.
				c.outcome = fmt.Errorf("claude began without its tools: its MCP connection is %q", server.Text("status"))
			}
		}
	case "api_retry":
		if e.Int("error_status") == http.StatusUnauthorized {
			c.keyRefused()
			return
		}
		c.retrying(fmt.Sprintf("A request to the model failed (%s, status %s), and is tried again.", e.Text("error"), value.JSON(e.Get("error_status"))))
	}
}

func (c *claude) heard(message value.Object) {
	if id := message.Text("id"); id != c.reply {
		// This much is known before the turn's end, which a limit may keep from coming.
		total := c.spent
		total.Add(claudeUsage(message.Object("usage")))
		total.Requests++
		c.spend(total)
		c.reply = id
	}
	for _, block := range objects(message.List("content")) {
		switch block.Text("type") {
		case "text":
			c.host.Say(block.Text("text"))
		case "tool_use":
			c.calls[block.Text("id")] = block
		}
	}
}

// result looks for a call that Claude Code answered itself.
func (c *claude) result(block value.Object) {
	call, known := c.calls[block.Text("tool_use_id")]
	delete(c.calls, block.Text("tool_use_id"))
	if !known || !block.Bool("is_error") || !strings.HasPrefix(block.Text("content"), "<tool_use_error>") {
		return
	}
	args := call.Get("input")
	if unparsed := call.Object("input").Object("__unparsedToolInput"); unparsed.Len() > 0 {
		args = unparsed.Text("raw")
	}
	c.refused(call.Text("name"), args)
}

func claudeUsage(usage value.Object) record.Usage {
	cached, written := usage.Int("cache_read_input_tokens"), usage.Int("cache_creation_input_tokens")
	input := usage.Int("input_tokens") + written + cached
	return record.Usage{Input: int(input), Cached: int(cached), CacheWrite: int(written), Output: int(usage.Int("output_tokens"))}
}
