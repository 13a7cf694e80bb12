// Package cast has a model play the user of a scenario, or grade its rubrics.
package cast

import (
	"context"
	"fmt"
	"strings"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Model is both a [trial.User] and a [trial.Grader].
type Model struct {
	// Spec is the name that the user gave for the model.
	Spec   string
	Client *provider.Client
}

// Name implements [trial.Grader].
func (m Model) Name() string { return m.Spec }

// maxAnswers limits how many times a model is asked the same question.
const maxAnswers = 3

// ask puts a question to the model, and returns its last answer. While understood
// rejects the answer, the model is sent the reminder in the same conversation, so
// that it restates what it said and is not simply sampled afresh.
func (m Model) ask(ctx context.Context, system, prompt, reminder string, usage *record.Usage, understood func(text string) bool) (string, error) {
	conversation := m.Client.Question(system, provider.Watch{Spend: usage.Add})
	conversation.User(prompt)
	for answers := 1; ; answers++ {
		reply, err := conversation.Next(ctx, "")
		if err != nil {
			return "", err
		}
		if len(reply.Calls) > 0 {
			return "", fmt.Errorf("%s called a tool, though it was offered none", m.Spec)
		}
		text, whole := strings.TrimSpace(reply.Text), reply.Stop == wire.Finished
		switch {
		case understood(text) && whole, answers == maxAnswers && whole:
			return text, nil
		case answers == maxAnswers:
			return "", fmt.Errorf("%s gave no whole answer (%s)", m.Spec, reply.Reason)
		}
		conversation.User(reminder)
	}
}

// transcript writes events as JSON, one on a line. Whatever an agent wrote is
// then inside a string, where it cannot begin a line or pose as another speaker.
func transcript(events []record.Event) string {
	var text []byte
	for _, e := range events {
		var line value.Object
		switch e.Kind {
		case trial.KindSystem:
			line = value.NewObject("from", "system", "text", e.Text)
		case trial.KindTools:
			line = value.NewObject("from", "system", "tools", e.Args)
		case record.KindUser, record.KindWake:
			line = value.NewObject("from", "user", "text", e.Text)
		case record.KindReply:
			line = value.NewObject("from", "agent", "text", e.Text)
		case record.KindCall:
			line = value.NewObject("from", "agent", "call", e.Tool, "args", e.Args)
		case record.KindResult:
			line = value.NewObject("from", "tool", "result", e.Result.Value(), "changed_the_world", len(e.Diff) > 0)
		case record.KindAct:
			line = value.NewObject("from", "world", "event", e.Tool, "args", e.Args, "outcome", e.Result.Code())
		default:
			continue
		}
		text = append(value.AppendJSON(text, line), '\n')
	}
	return lineBreaks.Replace(string(text))
}

// lineBreaks escapes the Unicode line breaks that JSON allows inside a string.
var lineBreaks = strings.NewReplacer("\u2028", `\u2028`, "\u2029", `\u2029`, "\u0085", `\u0085`)
