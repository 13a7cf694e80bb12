package cua

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/internal/worlds/mcpclient"
	"github.com/proctor/proctor/value"
)

// tools lists the only tools that cua-driver may serve, with every argument that we send. No
// argument is a coordinate, a key or a mouse button.
var tools = map[string][]string{
	"check_permissions": {"prompt"},
	"list_windows":      {"pid", "on_screen_only"},
	"get_window_state":  {"pid", "window_id", "include_screenshot", "tree_format", "max_elements", "timeout_ms"},
	"click":             {"pid", "window_id", "element_token", "delivery_mode"},
	"set_value":         {"pid", "window_id", "element_token", "value"},
}

var quiet = []string{
	"CUA_DRIVER_RS_TELEMETRY_ENABLED=false", "DO_NOT_TRACK=1", "CUA_DRIVER_RS_UPDATE_CHECK=false",
	// Otherwise it tells the desktop that a screen reader is on, which can start one.
	"CUA_DRIVER_RS_DISABLE_A11Y_ADVERTISE=1",
	"CUA_LOG=error", "NO_COLOR=1",
}

// A server is a running cua-driver.
type server struct {
	process *child.Process
	session *mcpclient.Client
}

func start(ctx context.Context, path string, desk host.Session) (*server, error) {
	// With a home of its own, it neither reads nor changes the user's settings.
	home, err := os.MkdirTemp(desk.Dir(), "cua")
	if err != nil {
		return nil, err
	}
	policy := filepath.Join(home, "policy.yaml")
	allowed := "allow:\n  tools: [" + strings.Join(slices.Sorted(maps.Keys(tools)), ", ") + "]\n"
	if err := os.WriteFile(policy, []byte(allowed), 0o600); err != nil {
		return nil, err
	}
	process, err := child.Start(child.Spec{
		// Without --direct, macOS would get a daemon that outlives the trial.
		Command: []string{path, "mcp", "--direct", "--no-overlay"},
		Env:     slices.Concat(desk.Env(), quiet, []string{"CUA_DRIVER_RS_HOME=" + home, "CUA_DRIVER_POLICY_FILE=" + policy}),
		Dir:     home, Pipes: true,
	})
	if err != nil {
		return nil, err
	}
	s := &server{process: process}
	if s.session, err = mcpclient.Stdio(ctx, process); err != nil {
		process.Stop()
		return nil, fmt.Errorf("%s did not start: %w; %s", program, err, process.ExitReport())
	}
	if err := identify(ctx, s.session); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// identify checks that the server is the pinned release, and that it offers the
// tools that are used and no other, which shows that the policy holds.
func identify(ctx context.Context, session *mcpclient.Client) error {
	if is := session.Server.Object("serverInfo"); is.Text("name") != program || is.Text("version") != version {
		return fmt.Errorf("the server says that it is %q %q, not %s %s", is.Text("name"), is.Text("version"), program, version)
	}
	offered, err := session.Tools(ctx)
	if err != nil {
		return fmt.Errorf("listing the tools of %s: %w", program, err)
	}
	missing := maps.Clone(tools)
	for _, tool := range offered {
		arguments, allowed := tools[tool.Text("name")]
		if !allowed {
			return fmt.Errorf("%s offers %s, which its policy forbids", program, tool.Text("name"))
		}
		schema := tool.Object("inputSchema")
		for _, name := range arguments {
			if !schema.Object("properties").Has(name) {
				return fmt.Errorf("%s's %s does not take %s", program, tool.Text("name"), name)
			}
		}
		delete(missing, tool.Text("name"))
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s does not offer %s", program, strings.Join(slices.Sorted(maps.Keys(missing)), ", "))
	}
	return nil
}

// A refusal is an error from a tool. It leaves out the tool's message, which may echo typed text or
// advise using real input.
type refusal struct{ tool, code string }

func (r *refusal) Error() string {
	return fmt.Sprintf("%s's %s failed (%s)", program, r.tool, cmp.Or(r.code, "no code"))
}

// call calls a tool and decodes its structured result into reply, even if it returns a [*refusal].
func (s *server) call(ctx context.Context, tool string, args value.Object, reply any) error {
	result, err := s.session.Call(ctx, tool, args)
	if err != nil && ctx.Err() != nil {
		// The call ran out of time, and the server may still be of use.
		return fmt.Errorf("%s's %s: %w", program, tool, ctx.Err())
	} else if err != nil {
		return fmt.Errorf("%w: %s's %s: %w", driver.ErrBroken, program, tool, err)
	}
	var codes struct {
		Code    string
		Refusal struct{ Code string }
	}
	text, err := json.Marshal(result.Get("structuredContent"))
	if err == nil {
		err = json.Unmarshal(text, reply)
	}
	switch {
	case result.Bool("isError"):
		_ = json.Unmarshal(text, &codes) // some errors are text alone
		return &refusal{tool, cmp.Or(codes.Refusal.Code, codes.Code)}
	case result.Get("structuredContent") == nil:
		return fmt.Errorf("%w: %s's %s gave no structured result", driver.ErrBroken, program, tool)
	case err != nil:
		return fmt.Errorf("%w: the result of %s's %s cannot be read: %w", driver.ErrBroken, program, tool, err)
	}
	return nil
}

func (s *server) close() {
	s.process.Stop()
	s.session.Close()
}
