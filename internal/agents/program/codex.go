package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// codexConfig keeps Codex's own prompt and loop, and disables everything that could bypass the gate: the web, hooks,
// other agents and telemetry.
const codexConfig = `model_provider = "proctor"
approval_policy = "never"
web_search = "disabled"
check_for_update_on_startup = false
project_doc_max_bytes = 0
cli_auth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
agents.enabled = false
skills.include_instructions = false
tools.experimental_request_user_input.enabled = false
otel = { exporter = "none", metrics_exporter = "none", trace_exporter = "none" }
features.hooks = false
features.view_image = false
features.goals = false
features.apps = false
features.plugins = false
features.image_generation = false
features.shell_snapshot = false
features.daemon_auto_start = false
features.daemon_updates = false
features.unbounded_connection_retries = false
model_providers.proctor.name = "proctor"
model_providers.proctor.wire_api = "responses"
`

// codexInside is for a workspace, whose sandbox confines the commands. A login shell would reset their PATH.
const codexInside = `sandbox_mode = "danger-full-access"
allow_login_shell = false
model_providers.proctor.auth.command = "cat"
model_providers.proctor.auth.refresh_interval_ms = 0
`

// codexServer is for tools that come over MCP. It disables the shell, and leaves timeouts to the trial. It approves all
// calls in advance, since otherwise each call fails and Codex still exits with 0.
const codexServer = `sandbox_mode = "read-only"
features.shell_tool = false
model_providers.proctor.env_key = "PROCTOR_MODEL_KEY"

[mcp_servers.` + serverName + `]
bearer_token_env_var = "` + tokenEnv + `"
required = true
default_tools_approval_mode = "approve"
startup_timeout_sec = 120
tool_timeout_sec = 86400
`

// codex is the dialect of `codex exec --json`.
type codex struct{ *presetDriver }

func newCodex(ctx context.Context, v *presetDriver) (dialect, error) {
	if err := os.Mkdir(v.path("home", ".codex"), 0o700); err != nil {
		return nil, err
	}
	c := codex{v}
	var config strings.Builder
	set := func(key, text string) {
		if text != "" {
			fmt.Fprintf(&config, "%s = %s\n", key, tomlString(text))
		}
	}
	config.WriteString(codexConfig)
	set("model", v.settings.Model)
	set("developer_instructions", v.system)
	set("model_providers.proctor.base_url", v.address(0))
	if v.workspace == nil {
		config.WriteString(codexServer)
		set("url", v.host.URL)
	} else {
		if err := c.writeCatalog(ctx); err != nil {
			return nil, err
		}
		config.WriteString(codexInside)
		fmt.Fprintf(&config, "model_providers.proctor.auth.args = [%s]\n", tomlString(v.path(keyFile)))
		set("model_catalog_json", v.path("models.json"))
		// Settings in the workspace could otherwise start programs that no call shows.
		set("projects."+tomlString(v.workspace.Folder())+".trust_level", "untrusted")
	}
	return c, os.WriteFile(v.path("home", ".codex", "config.toml"), []byte(config.String()), 0o600)
}

// writeCatalog copies Codex's list of models, and has each of them call its tools directly.
// Most would otherwise call them from a script, inside which the proxy can decide nothing.
func (c codex) writeCatalog(ctx context.Context) error {
	var text strings.Builder
	p, err := c.start([]string{"debug", "models", "--bundled"}, c.variables(), "", func(line string) { text.WriteString(line) })
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, p.Stop)()
	p.send("", true)
	<-p.ended
	p.Stop()
	var models []any
	for _, model := range walk.Objects(parseObject(text.String()).List("models")) {
		models = append(models, model.Without("tool_mode").With("use_responses_lite", false, "supports_search_tool", false, "experimental_supported_tools", []any{}))
	}
	if models == nil {
		return errors.New(c.explain(p.ending() + " without listing its models"))
	}
	return os.WriteFile(c.path("models.json"), []byte(value.NewObject("models", models).String()), 0o600)
}

func (c codex) variables() map[string]string {
	env := map[string]string{"CODEX_HOME": c.path("home", ".codex")}
	if c.workspace == nil {
		env["PROCTOR_MODEL_KEY"], env[tokenEnv] = c.standIn, c.host.Token
	} else {
		// Codex creates the apply_patch command only if its home is outside TMPDIR.
		env["TMPDIR"] = c.path("tmp")
	}
	return env
}

// tomlString quotes text for TOML, whose strings are like JSON's except that DEL must be escaped too.
func tomlString(text string) string {
	return strings.ReplaceAll(value.JSON(strings.ToValidUTF8(text, "\ufffd")), "\x7f", `\u007f`)
}

func (c codex) invocation(message string) ([]string, map[string]string, string) {
	args := []string{"exec", "--json", "--skip-git-repo-check", "-"}
	if c.thread != "" {
		args = []string{"exec", "resume", "--json", "--skip-git-repo-check", c.thread, "-"}
	}
	return args, c.variables(), message
}

func (c codex) event(e value.Object) {
	item := e.Object("item")
	switch e.Text("type") {
	case "thread.started":
		c.thread = e.Text("thread_id")
	case "item.completed":
		switch item.Text("type") {
		case "agent_message":
			c.say(item.Text("text"))
		case "error": // a warning, for all its name
			c.output.add(item.Text("message"))
		}
	case "turn.completed":
		c.settled = true
	case "turn.failed":
		c.settled, c.outcome = true, providerFault(e.Object("error").Text("message"))
	}
}
