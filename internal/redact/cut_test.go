package redact

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const otter = "green-otter-90210"

func stored(t *testing.T, reason string, events ...record.Event) string {
	t.Helper()
	trial := &record.Trial{Events: events}
	trial.Reason = reason
	text, err := json.Marshal(New(world.Secret{Name: "K", Value: otter}).Trial(trial))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestNoTextOfACutReplyEndsInTheStartOfASecret(t *testing.T) {
	for _, start := range []string{otter[:16], otter[:8], base64.StdEncoding.EncodeToString([]byte(otter))[:20]} {
		text := "it is " + start
		for name, step := range map[string]record.Step{
			"reasoning": {Reasoning: text},
			"reply":     {Reply: []any{value.NewObject("anything", text)}},
			"arguments": {Unrun: []record.UnrunCall{{Tool: "note", Args: value.NewObject("lines", []any{text})}}},
			"message":   {},
		} {
			events := []record.Event{{Kind: record.KindStep, Step: &step}}
			if name == "message" {
				events = append(events, record.Event{Kind: record.KindReply, Text: text})
			}
			reason := "The agent said " + text + ", wrongly."
			if got := stored(t, reason, events...); strings.Contains(got, MarkerPrefix) {
				t.Errorf("%s: a whole reply was changed: %s", name, got)
			}
			for _, step.CutShort = range []bool{true, false} {
				if !step.CutShort {
					step.Error = "The stream broke."
				}
				if got := stored(t, reason, events...); strings.Contains(got, start) || !strings.Contains(got, "it is [secret:K.start], wrongly") {
					t.Errorf("%s: %s", name, got)
				}
			}
		}
	}
}

func TestACutReplyKeepsItsLastWordAndTheMarkerOfAWholeSecret(t *testing.T) {
	step := record.Event{Kind: record.KindStep, Step: &record.Step{CutShort: true}}
	for text, want := range map[string]string{"all is done": "all is done", otter + " or " + otter[:16]: "[secret:K] or [secret:K.start]", "it is " + otter: "it is [secret:K]"} {
		if got := stored(t, "", step, record.Event{Kind: record.KindReply, Text: text}); !strings.Contains(got, `"`+want+`"`) {
			t.Errorf("%q became %s", text, got)
		}
	}
}

func TestASecretInPiecesIsFoundInAnyField(t *testing.T) {
	reply := func(field, one, two string) string {
		items := []any{value.NewObject("type", "part", field, one), value.NewObject("type", "part", field, two)}
		return stored(t, "", record.Event{Kind: record.KindStep, Step: &record.Step{Reply: items}})
	}
	for _, field := range []string{"text", "summary", "musing"} {
		if got := reply(field, "it is "+otter[:9], otter[9:]+" then"); strings.Contains(got, otter[:9]) || strings.Contains(got, otter[9:]) || !strings.Contains(got, `"part"`) {
			t.Errorf("split: %s", got)
		}
		if got := reply(field, "it is "+otter+". ", "Goodbye"); !strings.Contains(got, "it is [secret:K]") || !strings.Contains(got, "Goodbye") {
			t.Errorf("whole in one piece: %s", got)
		}
	}
}
