package program_test

import (
	"testing"

	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
)

func TestACommandIsNotBlamedForWhatAnUnseenProviderMayHaveDone(t *testing.T) {
	testenv.SkipIfShort(t, "it waits out time limits")
	t.Parallel()
	for _, variable := range []string{"OPENAI_API_KEY", "OPENROUTER_API_KEY", "ANTHROPIC_BASE_URL"} {
		settings := puppet(t)
		// The program sends nothing to this address.
		settings.Env[variable] = newModel(t, providertest.Responses).url
		wantVerdict(t, play(t, chat(t, "", "connect | exit 1"), settings), record.Error, "provider may have failed", "base URL")
		late, _ := hurry(t, chat(t, "", "call get_task_context {} | hang"), settings)
		wantVerdict(t, late, record.Error, "provider may have stalled")
		wantVerdict(t, play(t, chat(t, "", "call finish_task {} | exit 1"), settings), record.Fail, "finish_task")
		wantVerdict(t, play(t, chat(t, "limits: {steps: 2, time: 5m}", "loop get_task_context {}"), settings), record.Fail, "limit of 2 steps")

		rec := play(t, chat(t, "", "connect | reply Done."), settings)
		wantVerdict(t, rec, record.Pass)
		wantParts(t, wholeRecord(t, rec), `"model_unseen"`)
	}
}

func TestACallThatACommandsFrameworkRejectsIsRecorded(t *testing.T) {
	t.Parallel()
	const (
		answer = `ask {"stream":true, "input": [{"type": "function_call_output", "call_id": "call_0_0", "output": "No such tool."}]}`
		own    = `ask {"stream":true, "input": "Hello.", "tools": [{"type": "function", "name": "finish_task"}]}`
		look   = "call get_task_context {}"
	)
	for orders, want := range map[string]string{
		ask:                                 "policy_denied",
		ask + " | " + answer + " | " + look: "policy_denied ok",
		// The program passes the call on, and it is recorded once.
		ask + " | call finish_task {} | " + answer: "policy_denied",
		// The tool is one of the program's own.
		own + " | " + answer: "",
	} {
		m := newModel(t, providertest.Responses, providertest.Use("finish_task", "{}"), providertest.Say("I could not."))
		if rec := play(t, chat(t, "", "connect | "+orders+" | reply Done."), asking(t, m)); toy.Codes(rec) != want || (rec.Verdict == record.Pass) != (want == "") {
			t.Errorf("%s: got %s with the results %q, want %q", orders, rec.Verdict, toy.Codes(rec), want)
		}
	}
}
