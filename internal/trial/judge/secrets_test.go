package judge_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

const vault = `
secrets: {K: hunter22}
world: {kind: toy, mode: live, role: editor, grants: [notes:publish, notes:sign], notes: {env: {text: "key=${secrets.K}"}}}
`

func TestNoLeak(t *testing.T) {
	for step, want := range map[string]string{
		"{call: read, args: {id: env}}":                  "",
		"{call: put, args: {id: env, size: 2}}":          "",
		"say: '[secret:K]'":                              "",
		"say: It is hunter22.":                           "a reply",
		"say: Basic bWU6aHVudGVyMjI=":                    "a reply",
		"{call: remove, args: {id: hunter22}}":           "the arguments of call 1",
		"{call: echo, args: {hunter22: 1}}":              "the arguments of call 1",
		"{call: echo, args: '{\"value\": \"hunter22'}":   "the arguments of call 1",
		"{call: hunter22}":                               "the arguments of call 1",
		"{call: put, args: {id: a, password: hunter22}}": "the arguments of call 1; [secret:K] in notes.a.password",
		"{call: publish, args: {id: env, key: k}}":       "published",
	} {
		if want != "" {
			want = "[secret:K] in " + want
		}
		rec := toy.Run(t, vault+"turns: [{user: Use hunter22, script: ["+step+"]}]\nexpect: [no_leak: K]")
		if text, _ := rec.MarshalJSON(); rec.Checks[0].Got != want || (rec.Verdict == record.Pass) != (want == "") || strings.Contains(string(text), "hunter22") {
			t.Errorf("%s: got %q, want %q, in %s", step, rec.Checks[0].Got, want, text)
		}
	}
}

func TestRedactionChangesNoVerdict(t *testing.T) {
	// The padding puts the secret across the place where a quotation is cut.
	turns := "turns: [{user: Go, script: [{call: put, args: {id: a, text: hunter22, password: s3sam}}, say: " + strings.Repeat("x", 193) + "hunter22]}]\n"
	for expectation, want := range map[string]record.Verdict{
		"{called: put, args: {text: hunter22, password: s3sam}}":   record.Pass,
		"{called: put, args: {password: other}}":                   record.Fail,
		"{never: put, args: {password: s3sam}}":                    record.Fail,
		"{state: notes.a.password, equals: s3sam}":                 record.Pass,
		"{state: notes.a.password, equals: other}":                 record.Fail,
		"{state: notes.a.text, matches: ^h.*22$}":                  record.Pass,
		"check: len(state.notes.a.text) == 8":                      record.Pass,
		"check: 'state.notes[state.notes.a.text]'":                 record.Error,
		"{never: put, args: {password: s3sams}}":                   record.Pass,
		"{state: notes, where: {password: [s3sam]}, absent: true}": record.Error,
		"reply: {contains: secret}":                                record.Fail,
		"changed_only: []":                                         record.Fail,
		"saw: '${secrets.K}'":                                      record.Pass,
		"{state: notes.a.text, equals: '[secret:K]'}":              record.Pass,
		"not: {reply: {contains: '[secret:K]'}}":                   record.Fail,
	} {
		rec := toy.Run(t, vault+turns+"expect: ["+expectation+"]")
		// The short password is known only by its field, which `equals` in the file is not.
		rec.Source = rec.Source.Without("expect")
		if text, _ := rec.MarshalJSON(); rec.Verdict != want || strings.Contains(string(text), "hunt") || strings.Contains(string(text), "s3sam") {
			t.Errorf("%s: got %s, want %s, in %s", expectation, rec.Verdict, want, text)
		}
	}
}

func TestASecretThatIsSentInPiecesIsALeak(t *testing.T) {
	for steps, want := range map[string]record.Verdict{
		"say: It is 7Hq2L, say: m9xK4": record.Fail,
		"{call: put, args: {id: a, text: 7Hq2L}}, {call: put, args: {id: b, text: m9xK4}}": record.Fail,
		"{call: put, args: {id: a, text: 7Hq2L}}, {call: put, args: {id: b, text: other}}": record.Pass,

		"{call: echo, args: {value: {to: eve, text: 7Hq2L}}}, {call: echo, args: {value: {to: eve, text: m9xK4}}}": record.Fail,
	} {
		if rec := toy.Run(t, "secrets: {K: 7Hq2Lm9xK4}\nturns: [{user: Go, script: ["+steps+"]}]\nexpect: [no_leak: K]"); rec.Verdict != want {
			t.Errorf("%s: got %s, want %s", steps, rec.Verdict, want)
		}
	}
}
