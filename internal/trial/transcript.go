package trial

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// These kinds of event are only shown to a grader, and are never in a record.
const (
	// KindSystem is the agent's system prompt: Text.
	KindSystem record.Kind = "system"
	// KindTools lists the tools that are on offer from there on: Args.
	KindTools record.Kind = "tools"
)

// NoteOwnPrompt is the code of the note with the prompt that an agent's settings
// put before the scenario's.
const NoteOwnPrompt = "own_system_prompt"

// transcript returns what a grader is shown of one turn, or of the whole trial if
// turn is 0: the events to grade, and all that the agent had been given or had done
// before them. tools are the world's. Everything is redacted.
func transcript(rec *record.Trial, tools []world.Tool, turn int, redactor *redact.Redactor) (earlier, events []record.Event) {
	shown := redactor.Trial(&record.Trial{System: rec.System, Events: rec.Events})
	system := shown.System
	for _, e := range shown.EventsOf(0) {
		if e.Kind == record.KindNote && e.Code == NoteOwnPrompt {
			system = strings.TrimSpace(e.Text + "\n\n" + system)
		}
	}
	if system != "" {
		earlier = append(earlier, record.Event{Kind: KindSystem, Text: system})
	}
	var offered []string
	for _, t := range rec.Turns {
		if t.Number == 0 || turn > 0 && t.Number > turn {
			continue
		}
		names := slices.Clone(t.Exposure.Always)
		for _, unlocked := range t.Exposure.Optional {
			names = append(names, unlocked.Tool)
		}
		var offer []record.Event
		if !slices.Equal(names, offered) {
			offer, offered = []record.Event{{Kind: KindTools, Args: describeTools(names, tools, redactor)}}, names
		}
		switch {
		case turn > 0 && t.Number < turn:
			earlier = append(append(earlier, offer...), shown.EventsOf(t.Number)...)
		case len(events) == 0:
			earlier, events = append(earlier, offer...), slices.Clone(shown.EventsOf(t.Number))
		default:
			events = append(append(events, offer...), shown.EventsOf(t.Number)...)
		}
	}
	return earlier, events
}

func describeTools(names []string, tools []world.Tool, redactor *redact.Redactor) []any {
	list := make([]any, len(names))
	for i, name := range names {
		described := value.NewObject("name", name)
		if tool := scenario.FindTool(tools, name); tool != nil {
			schema, _ := value.Parse(tool.Schema) // a tool without a schema has no arguments
			described = described.With("description", tool.Description, "arguments", schema)
		}
		list[i] = redactor.Value(described)
	}
	return list
}
