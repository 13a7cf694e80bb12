package program

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

// This file records the calls that a program turns down by itself, as most frameworks do with a
// tool that is not listed. They never come over MCP, but the model attempted them, and `never`
// must see that.

// A modelCall is a call in a reply that has passed through the proxy.
type modelCall struct {
	wire.Call
	// offered says that the request had a tool of that name.
	offered bool
}

// reviewAnswered reviews each pending call whose result is in the request.
func (s *session) reviewAnswered(ask *proxy.Ask) {
	results := map[string]string{}
	for _, item := range ask.History {
		for _, part := range ask.Protocol.Parts(item) {
			if part.Answers != nil {
				results[part.Answers.ID] = part.Text
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = slices.DeleteFunc(s.pending, func(call modelCall) bool {
		result, answered := results[call.ID]
		if answered {
			s.review(call, result)
		}
		return answered
	})
}

// reviewUnanswered reviews the calls that are still pending when a turn ends. It does nothing for a preset.
func (s *session) reviewUnanswered() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.settings.Preset == "" {
		for _, call := range s.pending {
			s.review(call, "")
		}
		s.pending = nil
	}
}

// unlisted matches the error of a script that calls a missing tool. Codex gives some models the tools only as
// functions, to be called from JavaScript.
var unlisted = regexp.MustCompile(`TypeError: tools\.` + namespace + `__(\w+) is not a function`)

// review records a call if the program has rejected it. For a preset, the result's text shows that. Any other program
// has rejected it if it neither offered the tool nor sent such a call over MCP.
func (s *session) review(call modelCall, result string) {
	attempt, preset := proxy.Attempt(call.Call), presets[s.settings.Preset]
	_, wellFormed := attempt.Args.(value.Object)
	switch m := unlisted.FindStringSubmatch(result); {
	case preset == nil:
		passedOn := func(name string) bool { return strings.HasSuffix(portable(call.Name), portable(name)) }
		if call.Name != "" && !call.offered && !slices.ContainsFunc(s.host.Called(), passedOn) {
			s.refused(attempt)
		}
	case m != nil && call.Custom:
		s.refused(agent.Call{Tool: m[1], Args: value.Object{}})
	case !wellFormed || strings.HasPrefix(result, preset.refusal):
		s.refused(attempt)
	}
}

var unportable = regexp.MustCompile(`[^A-Za-z0-9_]`)

// portable returns a tool's name as programs write it for their models.
func portable(name string) string { return unportable.ReplaceAllString(name, "_") }

func (s *session) refused(call agent.Call) {
	call.Tool = strings.TrimPrefix(call.Tool, namespace+"__")
	_, wellFormed := call.Args.(value.Object)
	for _, tool := range s.gate.Tools() {
		if portable(tool.Name) != portable(call.Tool) {
			continue
		}
		call.Tool = tool.Name
		if wellFormed {
			// The gate would run it, though the model was told that it failed.
			s.host.Step()
			s.host.Note("call_not_sent", fmt.Sprintf("%s refused the model's call to %s, so it was not run.", cmp.Or(s.settings.Preset, "The program"), call.Tool))
			return
		}
	}
	_, _ = s.host.Call(context.Background(), call) // The host acts on a stop.
}
