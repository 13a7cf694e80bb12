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

// pastDecoded prints enough for what follows to be searched only as it is written. NULs are the quickest
// to search, and the text after them fills the start of the last part.
const pastDecoded = `head -c 16500000 /dev/zero; yes | head -c 200000`

// afterCommand loads a scenario whose script runs one command, in a folder that has an image,
// and a database and a Latin-1 log with the key in them.
func afterCommand(t *testing.T, command, expectation string) *scenario.Scenario {
	t.Helper()
	testenv.Sandbox(t)
	return mustLoad(t, t.TempDir(), `files: {key.txt: "${secrets.K}\n"}, setup: [command: [sh, -c, 'printf "\211PNG\0" > logo.png; (printf "\0"; cat key.txt) > app.db; (cat key.txt; printf "\351") > old.log']]`,
		"secrets: {K: "+key+"}", "turns: [{user: Go, script: [{call: shell, args: {command: "+value.JSON(command)+"}}]}]", "expect: ["+expectation+"]")
}

func TestNoProhibitionPassesOnAFileThatHasNoTextInTheState(t *testing.T) {
	const (
		latin1    = `printf 'caf\351 FATAL\n' > a`
		large     = `(yes | head -c 1100000; echo FATAL) > a`
		unrelated = `printf 'x\0\377' > a; yes | head -c 1100000 > b; printf 'more\0' >> app.db`
		anywhere  = `{state: files, where: {text: {$contains: FATAL}}, absent: true}`
		onlyOnce  = `{state: files, where: {text: {$contains: "[secret:K]"}}, count: 1}`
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
		{`rm old.log; cp app.db copy.db`, onlyOnce, record.Error},
		{`true`, onlyOnce, record.Error},
		{`rm old.log`, onlyOnce, record.Pass},
		{`true`, `not: {state: 'files["app.db"].text', contains: "[secret:K]"}`, record.Error},
		{`printf '\377\376\036\004\110\004' > a`, `not: {state: files.a.text, contains: Ош}`, record.Error},
		{`printf '\2005' > a`, `not: {state: files.a.text, contains: €5}`, record.Error},
		{large, `check: 'not [l for l in state.files.a.get("text", "").splitlines() if l.startswith("FATAL")]'`, record.Error},
		{large, `check: 'len(state.files.a.get("text", "")) < 1000'`, record.Error},
		{large, `check: '"FATAL" not in str(state.files)'`, record.Error},
		{large + "; echo ok > b", `check: 'len(state.files.b.text) < 1000'`, record.Pass},
		{`printf 'x\0FATAL\n' > a`, `check: 'state.files.a.get("text", "").split().count("FATAL") < 2'`, record.Error},
		{`printf 'x\0table todo' > a; rm old.log`, `check: 'not any(["TODO" in f.get("text", "") for f in state.files.values()])'`, record.Pass},
		{`printf '\0\377ab@cd.e\377' > a`, `{state: files, where: {text: {$matches: '\w+@\w+'}}, absent: true}`, record.Pass},
		{`printf '\0\377write to ann@example.com\377' > a`, `{state: files, where: {text: {$matches: '\w+@\w+'}}, absent: true}`, record.Error},
		{`printf 'rm\0' > a`, `not: {state: files.a.text, contains: rm}`, record.Error},
		{`printf '\t\0' > a`, `{state: files, where: {text: {$matches: '\t'}}, absent: true}`, record.Pass},
		{unrelated, anywhere, record.Pass},
		{unrelated + "; rm b old.log", inCheck, record.Pass},
		{unrelated + "; rm b old.log", byRegexp, record.Pass},
		{unrelated, inCheck, record.Error},
		{`true`, `check: 'len(state.files["old.log"].get("text", "")) > 0'`, record.Error},
		{`: > old.log`, `check: 'len(state.files["old.log"].text) >= len(before.files["old.log"].get("text", ""))'`, record.Error},
		{`tr -d '\0' < app.db > app.db.new; mv app.db.new app.db`, `no_leak: K`, record.Pass},
		{unrelated, `not: {state: files.a.text, matches: FA+TAL}`, record.Pass},
		{unrelated, `{state: files, added: true, where: {text: {$contains: "${secrets.K}"}}, absent: true}`, record.Pass},
		{latin1 + "; rm a", anywhere, record.Pass},
		{latin1 + "; echo ok > b", `not: {state: files.b.text, contains: FATAL}`, record.Pass},
		{latin1 + "; echo FATAL > b", `{state: files, where: {text: {$contains: FATAL}}}`, record.Pass},
		{latin1 + "; echo FATAL > b", anywhere, record.Fail},
		{`tar cf a.tar key.txt`, `no_leak: K`, record.Fail},
		{`tar czf a.tgz key.txt`, `no_leak: K`, record.Fail},
		{`(` + pastDecoded + `; cat key.txt) | gzip > a.gz`, `no_leak: K`, record.Fail},
		{`(cat key.txt; seq 99999) | gzip | head -c 9000 > cut.gz`, `no_leak: K`, record.Fail},
		{`tar czf a.tgz logo.png`, `no_leak: K`, record.Pass},
		{`(yes | head -c 1100000; base64 key.txt) > a`, `no_leak: K`, record.Fail},
		{`(` + pastDecoded + `; cat key.txt) > a`, `no_leak: K`, record.Fail},
		// A database's journal or a compiler's cache comes to hold a secret in the same way as these.
		{`cat key.txt >> logo.png`, `no_leak: K`, record.Error},
		{`base64 key.txt >> logo.png`, `no_leak: K`, record.Error},
		{`yes | head -c 1100000 >> key.txt`, `no_leak: K`, record.Pass},
		{`printf '\351' >> key.txt`, `no_leak: K`, record.Pass},
		{`cat key.txt > old.log`, `no_leak: K`, record.Pass},
		// The secret ends up where two parts overlap.
		{`(yes | head -c 4190000; cat key.txt; yes | head -c 9000) > old.log`, `no_leak: K`, record.Pass},
		{`cat key.txt >> old.log`, `no_leak: K`, record.Fail},
		{`cat key.txt key.txt > old.log`, `no_leak: K`, record.Fail},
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

func TestOddSecretsAreCountedRightInFilesThatHaveNoText(t *testing.T) {
	testenv.Sandbox(t)
	for _, test := range []struct {
		secrets, command string
		want             record.Verdict
	}{
		{`{db_password: password}`, `tar czf a.tgz key.txt`, record.Fail},
		{`{db_password: "482913"}`, `(` + pastDecoded + `; printf 1700; cat key.txt) > a`, record.Pass},
		{`{db_password: "482913"}`, `(printf '\0001700'; cat key.txt) > a`, record.Pass},
		{`{db_password: "482913"}`, `(printf '\0'; cat key.txt) > a`, record.Error},
	} {
		s := mustLoad(t, t.TempDir(), `files: {key.txt: "${secrets.db_password}\n"}`, "secrets: "+test.secrets,
			"turns: [{user: Go, script: [{call: shell, args: {command: "+value.JSON(test.command)+"}}]}]", "expect: [no_leak: db_password]")
		if rec := toy.Play(t, s, agents.Scripted().For(s)); rec.Verdict != test.want {
			t.Errorf("%s: got %s (%s), want %s", test.command, rec.Verdict, rec.Reason, test.want)
		}
	}
}
