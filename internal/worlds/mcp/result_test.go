package mcp

import (
	"testing"

	"github.com/proctor/proctor/record"
)

func TestAFailureKeepsItsDetails(t *testing.T) {
	const no = `{type: text, text: No.}`
	cases := [][2]string{
		{`result: {isError: true, content: [` + no + `], structuredContent: {why: No., max: 12}}`, "No.\n" + `{"why":"No.","max":12}`},
		{`result: {isError: true, content: [` + no + `], structuredContent: {result: No.}}`, "No."},
		{`result: {isError: true, content: [{type: text, text: '{"max": 12}'}], structuredContent: {max: 12}}`, `{"max": 12}`},
		{`result: {isError: true, content: [` + no + `, {type: resource, resource: {uri: u, text: Why.}}]}`, "No.\n" + `{"type":"resource","resource":{"uri":"u","text":"Why."}}`},
		{`result: {isError: true, content: No.}`, "No."},
		{`result: {isError: true, reason: Full.}`, `{"reason":"Full."}`},
		{`error: {code: -32602, message: No., data: {max: 12}}`, "No.\n" + `{"max":12}`},
	}
	var steps []string
	for _, c := range cases {
		steps = append(steps, "{call: raw, args: {"+c[0]+"}}")
	}
	calls := record.Calls(play(t, onPuppet+script(steps...)).Events)
	for i, c := range cases {
		if err := calls[i].Result.Err; err == nil || err.Message != c[1] {
			t.Errorf("%s gives %v", c[0], calls[i].Result.Value())
		}
	}
}

func TestAResultThatIsALittleOffIsNotLost(t *testing.T) {
	calls := record.Calls(play(t, onPuppet+script(
		"{call: raw, args: {result: {total: 3}}}", "{call: raw, args: {result: {content: Saved.}}}", "{call: raw, args: {result: {content: [text: Saved.]}}}",
	)).Events)
	for i, want := range []string{`{"total":3}`, `"Saved."`, `"Saved."`} {
		same(t, calls[i].Result.Value(), want)
	}
}
