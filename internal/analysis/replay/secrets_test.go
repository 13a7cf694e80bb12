package replay

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
)

const readsSettings = `
world: {kind: toy, notes: {env: {text: "DB_PASSWORD=made-up-77\n"}}}
turns: [{user: Go, script: [{call: read, args: {id: env}}, {say: Done}]}]
`

func TestARecordThatHoldsACredentialInClearReplaysTheSame(t *testing.T) {
	const text = readsSettings + "expect: [called: read]"
	rec := stored(t, toy.Run(t, text))
	for i, e := range rec.Events {
		if e.Kind == record.KindResult {
			output := e.Result.Output.(value.Object)
			rec.Events[i].Result = &record.Result{Output: output.With("text", "DB_PASSWORD=made-up-77\n")}
		}
	}
	if got := replayed(t, text, rec); got != "same pass>pass " {
		t.Errorf("got %s", got)
	}
}

func TestAReplayHidesWhatOnlyTheAgentNamedACredential(t *testing.T) {
	const text = "turns: [{user: Sign in with made-up-77 now, script: [{say: Done}]}]\nexpect: [never: put]"
	signing := toy.Load(t, strings.Replace(text, "{say: Done}", "{call: echo, args: {value: DB_PASSWORD=made-up-77}}", 1))
	rec := stored(t, toy.Play(t, toy.Load(t, text), agents.Scripted().For(signing)))
	if got := replayed(t, text, rec); got != "same pass>pass " {
		t.Errorf("got %s", got)
	}
}

func TestACredentialThatWasOnlyReadDoesNotStopJudgingAgain(t *testing.T) {
	old := stored(t, toy.Run(t, readsSettings+"expect: [called: read]"))
	for expect, want := range map[string]record.Verdict{
		"reply: {contains: Done}":                    record.Pass,
		"{never: read, args: {id: env}}":             record.Fail,
		"{state: notes.env.text, contains: made-up}": "",
	} {
		j := &Judge{Scenario: toy.Load(t, readsSettings+"expect: ["+expect+"]")}
		if r := j.Trial(t.Context(), old); r.Now != want {
			t.Errorf("%s: got %+v", expect, r)
		}
	}
}
