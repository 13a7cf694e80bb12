package program

import (
	"cmp"
	"context"
	"os"
	"sync"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/sys/sandbox"
	"github.com/proctor/proctor/value"
)

// A preset is a vendor's program, which runs once for each turn and resumes its
// own conversation.
type preset struct {
	program, install string
	provider         string
	// refusal is the prefix of the result of a call that the program has rejected itself.
	refusal string
	tools   map[string]ownTool
	// setUp writes the program's configuration.
	setUp func(ctx context.Context, v *presetDriver) (dialect, error)
}

var presets = map[string]*preset{
	"codex": {
		program: "codex", install: "install it with `npm install -g @openai/codex`",
		provider: "openai", refusal: "unsupported call",
		tools: codexTools, setUp: newCodex,
	},
	"claude-code": {
		program: "claude", install: "install it with `npm install -g @anthropic-ai/claude-code`",
		provider: "anthropic", refusal: "<tool_use_error>",
		tools: claudeTools, setUp: newClaude,
	},
}

// A dialect is one preset's command line and events. Its methods are called one
// at a time.
type dialect interface {
	// invocation returns the arguments, the variables and the input for a turn.
	invocation(message string) (args []string, env map[string]string, input string)
	// event handles one JSON line of the program's output.
	event(e value.Object)
}

// The name of the MCP server in a preset's configuration, what its tools' names
// then start with, and the variable that holds its token.
const (
	serverName = "world"
	namespace  = "mcp__" + serverName
	tokenEnv   = "PROCTOR_MCP_TOKEN"
)

// A presetDriver drives a preset's program.
type presetDriver struct {
	*session
	preset  *preset
	dialect dialect
	process *process

	// mu guards the dialect and the fields below, which the dialect sets.
	mu sync.Mutex
	// thread is the conversation's id. It is empty until the program reports one.
	thread string
	// settled is true once the program has reported the end of the turn. outcome is the turn's error, if any.
	settled bool
	outcome error
}

func newPresetDriver(ctx context.Context, s *session, p *preset) (v *presetDriver, err error) {
	if err := s.makeScratch(); err != nil {
		return nil, err
	}
	v = &presetDriver{session: s, preset: p}
	if s.workspace, _ = s.recorder.(sandbox.Host); s.workspace != nil {
		v.enter()
	} else {
		s.watch()
	}
	v.dialect, err = p.setUp(ctx, v)
	return v, err
}

func (v *presetDriver) turn(ctx context.Context, message agent.Message) (err error) {
	v.earlier = v.host.Requests()
	if v.workspace != nil {
		message.Text, _ = v.workspace.Expand(message.Text).(string)
		if err := os.WriteFile(v.path(keyFile), []byte(v.standIn), 0o600); err != nil {
			return err
		}
	}
	v.mu.Lock()
	v.settled, v.outcome = false, nil
	args, env, input := v.dialect.invocation(message.Text)
	v.process, err = v.start(args, env, cmp.Or(v.settings.Dir, v.path("work")), v.read)
	v.mu.Unlock()
	if err != nil {
		return err
	}
	defer v.close()
	v.process.send(input, true)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-v.process.ended:
	}
	if !v.settled {
		return cmp.Or[error](v.outcome, &agent.Crash{Reason: v.process.ending() + " before its turn did"})
	}
	return v.outcome
}

func (v *presetDriver) close() {
	if v.process != nil {
		v.process.stop()
	}
}

func (v *presetDriver) read(line string) {
	event := parseObject(line)
	if event.Len() == 0 {
		v.output.add(line)
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.dialect.event(event)
}

// say records a message. As in a world's results, values that differ between trials are replaced by placeholders.
func (v *presetDriver) say(text string) {
	if v.workspace != nil {
		text, _ = v.workspace.Abbreviate(text).(string)
	}
	v.host.Say(text)
}
