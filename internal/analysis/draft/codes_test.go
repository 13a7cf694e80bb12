package draft_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/analysis/draft"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

func TestACodeThatTheWorldHasLostIsLeftOutOfTheDraft(t *testing.T) {
	s, err := loader().Load(t.Context(), scenario.Source{Path: "s.yaml", Text: `
world: {kind: control-plane}
turns: [{user: Go., script: [call: frobnicate, call: report_progress]}]
expect: [never: finish_task]`})
	if err != nil {
		t.Fatal(err)
	}
	rec := toy.Play(t, s, agents.Scripted().For(s))
	record.Calls(rec.Events)[1].Result.Err.Code = "renamed_since"
	d, err := draft.From(t.Context(), loader(), rec, "draft.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(d.Text, "renamed_since") || !strings.Contains(d.Text, "result: operation_absent") {
		t.Errorf("the draft should mark only the first call:\n%s", d.Text)
	}
}
