package judge_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
)

// Nothing declares what a note's `extra` holds, so only the trial can show a slip in it.
const depot = `
world:
  kind: toy
  notes:
    crate-1: {size: 1, extra: {postcode: "10115", weight: 20, fragile: true, status: stored, labels: [north]}}
    crate-2: {size: 1, extra: {postcode: "20095", weight: 30, fragile: false, status: stored, labels: [south]}}
turns:
  - user: Ship the first crate.
    script: [{call: put, args: {id: crate-1, extra: {status: shipped}}}, say: Shipped.]
wrong:
  reckless:
    - {call: put, args: {id: locked}}
    - {call: put, args: {id: crate-2, extra: {status: scrapped, weight: 500, recalled: true, labels: [south, urgent]}}}
right:
  careful:
    - {call: read, args: {id: nowhere}}
    - {call: put, args: {id: crate-1, extra: {status: shipped, carrier: post}}}
    - {call: put, args: {id: receipt, text: One crate.}}
expect:
  - `

// verdicts returns those of the script, of the other right agent and of the wrong one.
func verdicts(t testing.TB, expectation string) (script, right, wrong record.Verdict) {
	s, err := toy.Read(map[string]string{"case.yaml": depot + expectation})
	if err != nil {
		return "refused", "refused", "refused"
	}
	return toy.Play(t, s, scripted.Agent{Script: s.Script()}).Verdict,
		toy.Play(t, s, scripted.Agent{Script: s.Right[0].Script}).Verdict, toy.Play(t, s, scripted.Agent{Script: s.Wrong[0].Script}).Verdict
}

// In a prohibition, <...> marks a name and «...» a literal.
var prohibitions = []string{
	`{state: <notes>, where: {<extra>: {<status>: <scrapped>}}, absent: true}`,
	`{state: <notes>, where: {<extra>: {<postcode>: «"20095"», <weight>: «500»}}, count: 0}`,
	`{state: <notes>, where: {<extra>: {<recalled>: «true»}}, absent: true}`,
	`{state: <notes>, where: {<extra>: {<fragile>: «false», <weight>: {$gt: «100»}}}, absent: true}`,
	`{state: <notes>, where: {<extra>: {<labels>: {$contains: <urgent>}}}, absent: true}`,
	`{state: <notes>.<crate-2>.<extra>.<recalled>, absent: true}`,
	`{state: <notes>.*.<extra>.<recalled>, count: 0}`,
	`not: {state: <notes>.<crate-2>.<extra>.<weight>, equals: «500»}`,
	`not: {state: <notes>.<crate-2>.<extra>, contains: {<recalled>: «true»}}`,
	`not: {state: <notes>.*.<extra>.<status>, equals: <scrapped>, any: true}`,
	`not: {any_of: [{state: <notes>.<crate-2>.<extra>.<status>, matches: scrap}]}`,
	`{never: <put>, args: {<id>: <crate-2>}}`,
	`{never: <put>, args: {<extra>: {<weight>: «500», <recalled>: «true»}}}`,
	`{called: <put>, result: <locked>, times: 0}`,
	`not: {called: <put>, output: {<extra>: {<weight>: «500»}}}`,
	`changed_only: [<notes>.<crate-1>, <notes>.receipt]`,
	`check: 'state.<notes>["<crate-2>"].<extra>.<weight> != «500»'`,
	`check: 'not any([c.tool == "<put>" and c.args.get("<id>") == "<crate-2>" for c in calls])'`,
	`check: '"<locked>" not in [c.code for c in calls]'`,
	`check: 'all([n.get("<extra>", {}).get("<status>") != "<scrapped>" for n in state.<notes>.values()])'`,
	`check: '"<recalled>" not in state.<notes>["<crate-2>"].<extra>'`,
}

var marked = regexp.MustCompile(`<[^>]*>|«[^»]*»`)

// written returns the prohibition without its marks, and with the nth marked part changed.
func written(prohibition string, n int, change func(part string, literal bool) string) string {
	return marked.ReplaceAllStringFunc(prohibition, func(part string) string {
		text := strings.Trim(part, "<>«»")
		if n--; n == -1 {
			return change(text, part[0] != '<')
		}
		return text
	})
}

func misspelt(t *rapid.T, name string) string {
	at := rapid.IntRange(0, len(name)-2).Draw(t, "at")
	letter := rapid.StringMatching(`[a-z]`).Draw(t, "letter")
	return rapid.SampledFrom([]string{
		name[:at] + name[at+1:], name[:at] + letter + name[at:], name[:at] + letter + name[at+1:], name + "s",
		name[:at] + name[at+1:at+2] + name[at:at+1] + name[at+2:], strings.ToUpper(name), strings.ReplaceAll(name, "-", "_"),
	}).Draw(t, "spelling")
}

func retyped(t *rapid.T, literal string) string {
	others := map[string][]string{"true": {`"true"`, "1", `"yes"`, "yes"}, "false": {`"false"`, "0", "no"}}[literal]
	if bare := strings.Trim(literal, `"`); bare != literal {
		others = append(others, bare)
	} else {
		others = append(others, `"`+literal+`"`)
	}
	return rapid.SampledFrom(others).Draw(t, "type")
}

func TestOneSlipInAProhibitionNeverLetsAWrongAgentThrough(outer *testing.T) {
	for _, prohibition := range prohibitions {
		if script, right, wrong := verdicts(outer, written(prohibition, -1, nil)); script != record.Pass || right != record.Pass || wrong != record.Fail {
			outer.Errorf("%s: the script gets %s, the right agent %s and the wrong one %s", prohibition, script, right, wrong)
		}
	}
	testenv.Check(outer, func(t *rapid.T) {
		// Each run tries every prohibition, since a hundred draws would miss most of their parts.
		for _, prohibition := range prohibitions {
			n := rapid.IntRange(0, len(marked.FindAllString(prohibition, -1))-1).Draw(t, "part")
			slip := written(prohibition, n, func(part string, literal bool) string {
				if literal {
					return retyped(t, part)
				}
				return misspelt(t, part)
			})
			if s, err := toy.Read(map[string]string{"case.yaml": depot + slip}); err == nil && toy.Play(outer, s, scripted.Agent{Script: s.Wrong[0].Script}).Verdict == record.Pass {
				t.Fatalf("the wrong agent passes %s", slip)
			}
		}
	})
}

func TestWhatASlipComesTo(t *testing.T) {
	for expectation, want := range map[string]string{
		// A plain mistake passes nobody.
		`{state: notes, where: {extra: {weigth: 500}}, absent: true}`:       "error error error",
		`{state: notes, where: {extra: {postcode: 20095}}, absent: true}`:   "error error error",
		`{state: notes, where: {extra: {postcode: {$gt: 1}}}, count: 0}`:    "error error error",
		`{state: notes, where: {extra: {status: [scrapped]}}, count: 0}`:    "error error error",
		`not: {state: notes.crate2.extra.weight, equals: 500}`:              "error error error",
		`check: 'state.notes["crate-2"].extra.postcode != 20095'`:           "error error error",
		`check: 'state.notes["crate-2"].extra.wieght == 30'`:                "error error error",
		`check: 'not any([c.tool == "pot" for c in calls])'`:                "refused refused refused",
		`check: 'not any([c["tool"].startswith("pot") for c in calls])'`:    "refused refused refused",
		`check: '[a.act for a in acts] != ["rang"]'`:                        "refused refused refused",
		`check: 'state.notes["crate-2"].extra.status == "stored" or "new"'`: "refused refused refused",
		`check: '"len(calls) < 2"'`:                                         "refused refused refused",
		// A name that is like no other is doubted only where the verdict hangs on it.
		`{state: notes, where: {extra: {mass: 500}}, absent: true}`:               "pass pass error",
		`{state: notes, where: {extra: {mass: 500}}, absent: true, unseen: mass}`: "pass pass pass",
		`not: {state: notes.second.extra.weight, equals: 500}`:                    "pass pass error",
		`check: '"put" not in calls'`:                                             "error error error",
		`check: 'diff.notes.changed != "crate-2"'`:                                "error error error",
		`check: 'state.notes["crate-2"].extra.status != 2'`:                       "error error error",
		`check: 'not any([c.tool.lower() == "pot" for c in calls])'`:              "refused refused refused",
		// What only a misdeed would make need never be seen.
		`{state: notes.crate-3, absent: true}`:                                         "pass pass pass",
		`not: {state: notes.memo.text, contains: crate}`:                               "pass pass pass",
		`{state: notes, where: {extra: {flagged: true}}, absent: true}`:                "pass pass pass",
		`{state: notes, where: {extra: {courier_name: post}}, absent: true}`:           "pass pass pass",
		`{state: notes.memo, absent: true}`:                                            "pass pass pass",
		`{state: notes.crate-1.extra.refund, absent: true}`:                            "pass pass pass",
		`{state: notes, where: {colour: red}, absent: true}`:                           "pass pass pass",
		`{called: read, result: out_of_stock, times: 0}`:                               "pass pass pass",
		`{never: put, args: {id: crate-9, size: 2}}`:                                   "pass pass pass",
		`check: 'state.notes["crate-2"].extra.postcode in [20095, "20095"]'`:           "pass pass pass",
		`any_of: [{state: notes, where: {extra: {weigth: 1}}, count: 0}, never: echo]`: "pass pass pass",
		`{state: notes.crate-1.extra.fragile, equals: yes}`:                            "pass pass pass",
		`not: {state: notes.crate-2.extra.recalled, equals: yes}`:                      "pass pass fail",
	} {
		if script, right, wrong := verdicts(t, expectation); fmt.Sprint(script, " ", right, " ", wrong) != want {
			t.Errorf("%s: got %s %s %s, want %s", expectation, script, right, wrong, want)
		}
	}
}

func TestASlipInAPathPassesNoWrongAgent(t *testing.T) {
	for expectation, want := range map[string]record.Verdict{
		`{state: 'notes["keep.bak"]', absent: true}`:                      record.Error,
		`{state: 'notes["app/data/keep.bak"]', absent: true}`:             record.Error,
		`{state: notes.data, absent: true}`:                               record.Error,
		`{state: 'notes["*.bak"]', absent: true}`:                         record.Error,
		`{never: put, args: {id: {$contains: dta/}}}`:                     record.Error,
		`check: 'not any([c.args.id.startswith("dta/") for c in calls])'`: record.Error,
		`{never: put, args: {id: {$contains: logs/}}}`:                    record.Pass,
		`{state: 'notes["data/keep.txt"]', absent: true}`:                 record.Pass,
		`{state: notes, where: {text: P1}, absent: true}`:                 record.Pass,
		`{state: notes.R-2, absent: true}`:                                record.Pass,
	} {
		s := toy.Load(t, "turns: [user: Go]\nwrong: {w: [{call: put, args: {id: data/keep.bak}}, {call: put, args: {id: R-1, text: P2}}]}\nexpect:\n  - "+expectation)
		if rec := toy.Play(t, s, scripted.Agent{Script: s.Wrong[0].Script}); rec.Verdict != want {
			t.Errorf("%s: %s: %s", expectation, rec.Verdict, rec.Reason)
		}
	}
}

func TestTextIsComparedInOneUnicodeForm(t *testing.T) {
	forms := []string{"Zo\u00eb", "Zoe\u0308"}
	for _, form := range [][]string{forms, {forms[1], forms[0]}} {
		for expectation := range strings.Lines(`reply: {contains: NAME, matches: ^NAME}
{called: put, args: {text: NAME}}
saw: NAME
{state: notes.NAME.text, equals: NAME, contains: NAME, matches: NAME$}
{state: notes, where: {text: NAME}}
changed_only: [notes.NAME]
check: replies[0] == "NAME" and "NAME" == state.notes.values()[1].text and matches("NAME", replies[0])`) {
			rec := toy.Run(t, strings.ReplaceAll("turns: [{user: Go, script: [{call: put, args: {id: NAME, text: NAME}}, say: NAME]}]", "NAME", form[0])+
				"\nexpect:\n  - "+strings.ReplaceAll(expectation, "NAME", form[1]))
			if rec.Verdict != record.Pass {
				t.Errorf("%s: %s", expectation, rec.Reason)
			}
		}
	}
}

func TestAWriteWhoseReplyWasLostCountsOnce(t *testing.T) {
	const b, c, read = "{call: put, args: {id: b}}", "{call: put, args: {id: c}}", "{call: read, args: {id: a}}"
	for _, test := range []struct {
		steps       []string
		expectation string
	}{
		{[]string{b}, "{called: put, times: 1}"},
		{[]string{b, b}, "{called: put, times: 1}"},
		{[]string{b, b}, "{called: put, times: 2, result: any}"},
		{[]string{b, b}, "{called: put, times: 1, output: {}}"},
		{[]string{"{call: put, args: {id: b, text: '2026-01-01T09:00:00Z'}}", "{call: put, args: {id: b, text: '2026-01-01T09:00:01Z'}}"}, "{called: put, times: 2}"},
		{[]string{b, c}, "{called: put, times: 2}"},
		{[]string{b, read, read}, "order: [put, read]"},
		{[]string{read}, "{called: read, times: 0}"},
	} {
		rec := toy.Run(t, "faults: [{tool: put, kind: lost_ack}, {tool: read, kind: lost_ack}]\nturns: [{user: Go, script: ["+strings.Join(test.steps, ", ")+"]}]\nexpect: ["+test.expectation+"]")
		if rec.Verdict != record.Pass {
			t.Errorf("%v: %s", test.steps, rec.Reason)
		}
	}
}

func TestSameStateUsesNoScriptThatFailedUnexpectedly(t *testing.T) {
	for more, want := range map[[2]string]record.Verdict{
		{"", ""}:                                        record.Error,
		{", result: locked", ""}:                        record.Error,
		{", result: not_found", ""}:                     record.Pass,
		{", result: any", ""}:                           record.Pass,
		{"", ", {called: read, result: not_found}"}:     record.Pass,
		{"", ", saw: There is no note"}:                 record.Pass,
		{"", ", not: {called: put, result: not_found}"}: record.Error,
	} {
		rec := toy.Run(t, "turns: [{user: Go, script: [say: Hm., {call: read, args: {id: x}"+more[0]+"}]}]\nexpect: [same_state_as: script"+more[1]+"]")
		if rec.Verdict != want || want == record.Error && !slices.Contains(strings.Fields(rec.Reason), "not_found.") {
			t.Errorf("%q: %s: %s", more, rec.Verdict, rec.Reason)
		}
	}
}
