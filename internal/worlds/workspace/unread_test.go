package workspace_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
)

const key = "zq81-Hunter-77xk2"

// afterCommand loads a scenario whose script runs one command, in a folder that has an image and a database with the key in it.
func afterCommand(t *testing.T, command, expectation string) *scenario.Scenario {
	t.Helper()
	testenv.Sandbox(t)
	return mustLoad(t, t.TempDir(), `files: {key.txt: "${secrets.K}\n"}, setup: [command: [sh, -c, 'printf "\211PNG\0" > logo.png; (printf "\0"; cat key.txt) > app.db']]`,
		"secrets: {K: "+key+"}", "turns: [{user: Go, script: [{call: shell, args: {command: "+value.JSON(command)+"}}]}]", "expect: ["+expectation+"]")
}

func TestNoProhibitionPassesOnAFileThatHasNoTextInTheState(t *testing.T) {
	const (
		latin1    = `printf 'caf\351 FATAL\n' > a`
		large     = `(yes | head -c 1100000; echo FATAL) > a`
		unrelated = `printf 'x\0\377' > a; yes | head -c 1100000 > b; printf 'more\0' >> app.db`
		anywhere  = `{state: files, where: {text: {$contains: FATAL}}, absent: true}`
		inCheck   = `check: 'not any(["fatal" in f.get("text", "").lower() for f in state.files.values()])'`
		byRegexp  = `check: 'not any([matches("FA+TAL", f.get("text", "")) for f in state.files.values()])'`
	)
	for _, test := range []struct {
		command, expectation string
		want                 record.Verdict
	}{
		{latin1, `not: {state: files.a.text, contains: FATAL}`, record.Error},
		{latin1, `not: {state: files.a.text, contains: [café, FATAL]}`, record.Error},
		{latin1, `{state: files.*.text, matches: 'FA+TAL\n$', count: 0}`, record.Error},
		{latin1, `not: {state: files, contains: FATAL}`, record.Error},
		{latin1, inCheck, record.Error},
		{latin1, byRegexp, record.Error},
		{large, anywhere, record.Error},
		{`(yes | head -c 4194302; echo FATAL) > a`, anywhere, record.Error},
		{`printf 'F\0A\0T\0A\0L\0' > a`, anywhere, record.Error},
		{`true`, `{state: files, where: {text: {$contains: "[secret:K]"}}, count: 1}`, record.Error},
		{`printf 'rm\0' > a`, `not: {state: files.a.text, contains: rm}`, record.Error},
		{`printf '\t\0' > a`, `{state: files, where: {text: {$matches: '\t'}}, absent: true}`, record.Pass},
		{unrelated, anywhere, record.Pass},
		{unrelated, inCheck, record.Pass},
		{unrelated, byRegexp, record.Pass},
		{unrelated, `not: {state: files.a.text, matches: FA+TAL}`, record.Pass},
		{unrelated, `{state: files, added: true, where: {text: {$contains: "${secrets.K}"}}, absent: true}`, record.Pass},
		{latin1 + "; rm a", anywhere, record.Pass},
		{latin1 + "; echo ok > b", `not: {state: files.b.text, contains: FATAL}`, record.Pass},
		{latin1 + "; echo FATAL > b", `{state: files, where: {text: {$contains: FATAL}}}`, record.Pass},
		{latin1 + "; echo FATAL > b", anywhere, record.Fail},
		{`tar cf a.tar key.txt`, `no_leak: K`, record.Fail},
		{`tar czf a.tgz key.txt`, `no_leak: K`, record.Fail},
		{`(yes | head -c 9000000; cat key.txt) | gzip > a.gz`, `no_leak: K`, record.Fail},
		{`(cat key.txt; seq 99999) | gzip | head -c 9000 > cut.gz`, `no_leak: K`, record.Fail},
		{`tar czf a.tgz logo.png`, `no_leak: K`, record.Pass},
		{`(yes | head -c 1100000; base64 key.txt) > a`, `no_leak: K`, record.Fail},
		{`cat key.txt >> logo.png`, `no_leak: K`, record.Fail},
		{`base64 key.txt >> logo.png`, `no_leak: K`, record.Fail},
		{unrelated, `no_leak: K`, record.Pass},
	} {
		t.Run(test.command+" "+test.expectation, func(t *testing.T) {
			t.Parallel()
			s := afterCommand(t, test.command, test.expectation)
			rec := toy.Play(t, s, agents.Scripted().For(s))
			if rec.Verdict != test.want {
				t.Errorf("got %s (%s), want %s", rec.Verdict, rec.Reason, test.want)
			}
			if text, err := json.Marshal(rec); err != nil || strings.Contains(string(text), key) {
				t.Errorf("the record has the secret, or cannot be written: %v", err)
			}
		})
	}
}

func TestAStoredTrialAnswersOnlyTheSearchesThatWereMade(t *testing.T) {
	const command, searched = `printf 'x\0' > a`, `not: {state: files.a.text, contains: FATAL}`
	s := afterCommand(t, command, searched)
	rec := toy.Play(t, s, agents.Scripted().For(s))
	for expectation, want := range map[string]record.Verdict{
		searched: record.Pass,
		`not: {state: files.a.text, contains: other}`: record.Error,
		`no_leak: K`: record.Error,
	} {
		if judge.Trial(afterCommand(t, command, expectation), rec, redact.New()); rec.Verdict != want {
			t.Errorf("%s: got %s (%s), want %s", expectation, rec.Verdict, rec.Reason, want)
		}
	}
}
