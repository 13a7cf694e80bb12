package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A preset is a vendor's program, which runs once for each turn and resumes its
// own conversation.
type preset struct {
	program, install string
	// host is the vendor's own, the only one that gets the key in keyEnv unasked.
	host, keyEnv string
	// setUp writes the program's configuration.
	setUp func(v *vendor) (dialect, error)
}

var presets = map[string]*preset{
	"codex": {
		program: "codex", install: "install it with `npm install -g @openai/codex`",
		host: "api.openai.com", keyEnv: "OPENAI_API_KEY", setUp: newCodex,
	},
	"claude-code": {
		program: "claude", install: "install it with `npm install -g @anthropic-ai/claude-code`",
		host: "api.anthropic.com", keyEnv: "ANTHROPIC_API_KEY", setUp: newClaude,
	},
}

// complete fills in the base URL and the key's variable.
func (p *preset) complete(s *Settings) error {
	u, err := parseURL("the base URL", cmp.Or(s.BaseURL, "https://"+p.host))
	if err != nil {
		return err
	}
	if u.RawQuery != "" {
		return fmt.Errorf("the base URL has a query, which %s cannot send", s.Preset)
	}
	if s.KeyEnv == "" && u.Scheme == "https" && strings.TrimSuffix(strings.ToLower(u.Host), ":443") == p.host {
		s.KeyEnv = p.keyEnv
	}
	s.BaseURL = u.Scheme + "://" + u.Host + cmp.Or(strings.TrimRight(u.EscapedPath(), "/"), "/v1")
	return nil
}

// A dialect is one preset's command line and events. Its methods are called one
// at a time.
type dialect interface {
	// invocation returns the arguments, the variables and the input for a turn.
	invocation(message string) (args []string, env map[string]string, input string)
	// event takes a line of the program's output.
	event(e value.Object)
	// catchUp records what the program tells by other ways than its output.
	catchUp()
}

// The name of the MCP server in a preset's configuration, what its tools' names
// then start with, and the variable that holds its token.
const (
	serverName = "world"
	namespace  = "mcp__" + serverName
	tokenEnv   = "PROCTOR_MCP_TOKEN"
)

// A vendor drives a preset's program.
type vendor struct {
	*session
	dialect dialect
	process *process

	// mu guards the dialect, and what follows, which the dialect sets.
	mu sync.Mutex
	// thread names the conversation, once the program has.
	thread string
	// settled says that the program has reported the turn's end, and outcome how.
	settled bool
	outcome error
	outage  outage
	// spent is the usage that the gate has been told of.
	spent record.Usage
}

func newVendor(s *session, p *preset) (v *vendor, err error) {
	if err := s.makeScratch(); err != nil {
		return nil, err
	}
	v = &vendor{session: s}
	v.mu.Lock()
	defer v.mu.Unlock()
	s.host.BeforeCall = v.catchUp
	v.dialect, err = p.setUp(v)
	return v, err
}

func (v *vendor) turn(ctx context.Context, message agent.Message) error {
	err := v.run(ctx, message)
	v.mu.Lock()
	defer v.mu.Unlock()
	return cmp.Or(v.outage.blame(), err)
}

func (v *vendor) run(ctx context.Context, message agent.Message) (err error) {
	v.close()
	v.earlier = v.host.Requests()
	v.mu.Lock()
	v.settled, v.outcome = false, nil
	v.outage.beginTurn(ctx)
	args, env, input := v.dialect.invocation(message.Text)
	v.mu.Unlock()
	env[tokenEnv] = v.host.Token
	if v.process, err = v.start(args, env, cmp.Or(v.settings.Dir, v.path("work")), v.read); err != nil {
		return err
	}
	v.process.send(input, true)

	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			v.catchUp()
			if err := v.doomed(); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		case <-v.stopped.Done():
			return context.Cause(v.stopped)
		case <-v.process.ended:
			v.catchUp()
			if !v.settled {
				return &agent.Crash{Reason: v.process.ending() + " before its turn did"}
			}
			return v.outcome
		}
	}
}

// doomed returns the outcome of a turn that is lost while the program goes on.
func (v *vendor) doomed() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.settled {
		return nil
	}
	return v.outcome
}

func (v *vendor) close() {
	if v.process != nil {
		v.process.stop()
	}
}

func (v *vendor) read(line string) {
	event := parseObject(line)
	if event.Len() == 0 {
		v.output.add(line)
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.dialect.event(event)
	v.outage.heard()
}

func (v *vendor) catchUp() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.dialect.catchUp()
}

// retrying notes a fault of the provider's that the program means to wait out.
func (v *vendor) retrying(fault string) {
	v.outage.fault = fault
	v.host.Note("retry", v.output.excerpt(fault))
}

// keyRefused ends the agent's trials. Both programs would try a bad key again and
// again, in each trial.
func (v *vendor) keyRefused() {
	if name := v.settings.KeyEnv; name != "" {
		v.stop(fmt.Errorf("its provider refused the key in %s (HTTP 401)", name))
	} else {
		v.stop(errors.New("its provider wants a key (HTTP 401), and one is sent only if --api-key-env names it"))
	}
}

// spend tells the gate how far the trial's total has grown.
func (v *vendor) spend(total record.Usage) {
	more := record.Usage{
		Requests: max(total.Requests-v.spent.Requests, 0), Input: max(total.Input-v.spent.Input, 0),
		Cached: max(total.Cached-v.spent.Cached, 0), Output: max(total.Output-v.spent.Output, 0),
		CacheWrite: max(total.CacheWrite-v.spent.CacheWrite, 0),
	}
	v.spent.Add(more)
	v.gate.Spend(more)
}

// unportable is what both programs replace in a tool's name.
var unportable = regexp.MustCompile(`[^A-Za-z0-9_]`)

// refused records a call that the program itself turned down, as both do with a
// tool that is not listed or arguments that are not JSON. The model attempted it,
// and `never` must see that.
func (v *vendor) refused(name string, args any) {
	name = strings.TrimPrefix(name, namespace+"__")
	_, wellFormed := args.(value.Object)
	for _, tool := range v.gate.Tools() {
		if unportable.ReplaceAllString(tool.Name, "_") != unportable.ReplaceAllString(name, "_") {
			continue
		}
		name = tool.Name
		if wellFormed {
			// The gate would run it, though the model was told that it failed.
			v.host.Step()
			v.host.Note("call_not_sent", fmt.Sprintf("%s refused the model's call to %s, so it was not run.", v.settings.Preset, name))
			return
		}
	}
	_, _ = v.host.Call(context.Background(), agent.Call{Tool: name, Args: args}) // the host acts on a stop
}

func objects(list []any) []value.Object {
	items := make([]value.Object, len(list))
	for i, item := range list {
		items[i], _ = item.(value.Object)
	}
	return items
}
