package trial_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

// events gives each event but a call's last two, after the number of its turn.
func events(rec *record.Trial) string {
	var parts []string
	for _, e := range rec.Events {
		if e.Kind == record.KindAuthorization || e.Kind == record.KindResult {
			continue
		}
		text := fmt.Sprintf("%d %s %s", e.Turn, e.Kind, cmp.Or(e.Code, e.Tool, e.Text))
		if e.Result != nil {
			text += " " + e.Result.Code()
		}
		parts = append(parts, strings.TrimSpace(text))
	}
	return strings.Join(parts, ", ")
}

func TestTurns(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"an act comes before the message, which may read the state", `
turns: [{before: [{act: edit, args: {id: a, text: pears}}], user: "Buy ${state.notes.a.text}"}]`,
			"1 act edit ok, 1 user Buy pears"},
		{"an act fires once, after the Nth matching call that ran", `
faults: [{tool: read, kind: error}]
turns:
  - user: Go
    during: [{after: {tool: read, args: {id: a}, call: 2}, act: edit, args: {id: a, text: "${len(calls)}"}}]
    script: [&a {call: read, args: {id: a}}, {call: read, args: {id: x}}, *a, {call: echo}]
  - user: Again
    during: [{after: {tool: read, args: {id: a}, call: 2}, act: edit, args: {id: a, text: "after ${len(calls)}"}}]
    script: [*a, {call: read, args: {id: a}, as: old}, {call: read, args: {id: a}, as: new}, say: "${old.text} / ${new.text}"]`,
			"1 user Go, 1 call read, 1 call read, 1 call read, 1 call echo, 2 user Again, 2 call read, 2 call read, 2 act edit ok, 2 call read, 2 reply apples / after 6"},
		{"a refused act is recorded, and the turn goes on", `
turns:
  - user: Go
    before: [{act: edit, args: {id: locked}}, {act: edit, args: {id: "${calls[0].args.id}"}}, {act: edit, args: {id: "${len(calls)}"}}]`,
			"1 act edit locked, 1 act edit unresolved, 1 act edit input_invalid, 1 user Go"},
		{"a turn happens only if its condition holds", `
turns:
  - {user: Zero, if: "'?' in replies[-1]"}
  - {user: One, script: [say: "Shall I?"]}
  - {user: Two, if: "'!' in replies[-1]", script: [say: Never], expect: [called: put]}
  - {user: Three, if: "'?' in replies[-1]", script: [say: Done], expect: [reply: {contains: Done}]}`,
			"0 note turn_left_out, 2 user One, 2 reply Shall I?, 2 note turn_left_out, 4 user Three, 4 reply Done"},
		{"a turn with no user delivers the wake, if one is pending", `
turns:
  - {before: [{act: ring, args: {text: Wake up}}], script: [say: Awake]}
  - {script: [say: Never]}`,
			"1 act ring ok, 1 wake Wake up, 1 reply Awake, 2 note no_wake"},
		{"a late change is seen at the turn's end", `
turns: [{user: Go, script: [{call: press, args: {on: timer}}], expect: [{state: notes.timer.text, equals: rang}]}]`,
			"1 user Go, 1 call press, 1 drift"},
		{"a fault that never struck is named", `
faults: [{tool: read, kind: error}, {tool: read, call: 2, kind: lost_ack}]
turns: [{user: Go, script: [{call: read, args: {id: a}}]}]`,
			"1 user Go, 1 call read, 1 note fault_unused"},
		{"a result keeps its name from turn to turn", `
turns: [{user: A, script: [{call: read, args: {id: x}, as: r}]}, {user: B, script: [say: "${r.error.code}"]}]`,
			"1 user A, 1 call read, 2 user B, 2 reply not_found"},
	} {
		if rec := toy.Run(t, c.text); events(rec) != c.want || rec.Verdict != record.Pass {
			t.Errorf("%s: %s %s\n got %s\nwant %s", c.name, rec.Verdict, rec.Reason, events(rec), c.want)
		}
	}
}
