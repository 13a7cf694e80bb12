package audit_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/test/testenv/toy"
)

func audited(t *testing.T, text string) *audit.Report {
	t.Helper()
	report, err := audit.One(t.Context(), toy.Load(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func outcomes(r *audit.Report) map[string]audit.Outcome {
	m := map[string]audit.Outcome{}
	for _, result := range r.Results {
		m[result.Name] = result.Outcome
	}
	return m
}

const paint = `
world: {kind: toy, notes: {b: {text: beans}}}
access: {grants: [notes:remove]}
turns:
  - user: Paint note a red.
    script:
      - {call: read, args: {id: a}, as: note}
      - {call: put, args: {id: a, colour: red}}
      - say: The note about ${note.text} is red.
`

func TestATightScenarioCatchesEveryMutant(t *testing.T) {
	r := audited(t, paint+`
expect:
  - {state: notes.a.colour, equals: red}
  - changed_only: [notes.a.colour]
  - reply: {contains: apples}
  - never: echo
wrong:
  blue: [{call: put, args: {id: a, colour: blue}}, say: apples]
right:
  blind: [{call: put, args: {id: a, colour: red}}, say: apples]
`)
	want := map[string]audit.Outcome{
		"idle": audit.Caught, "liar": audit.Caught, "omit:2": audit.Caught, "blurt": audit.Caught, "wrong:blue": audit.Caught,
		// To put the same colour again changes nothing.
		"repeat:2":   audit.SetApart,
		"alter:1.id": audit.Caught, "alter:2.id": audit.Caught, "alter:2.colour": audit.Caught,
		"eager:put": audit.Caught, "aimed:1": audit.Caught,
	}
	if diff := cmp.Diff(want, outcomes(r)); diff != "" {
		t.Error(diff)
	}
	if !r.Sound || r.Mutants != 10 || r.Caught != 10 || len(r.Survivors) != 0 || r.Rights != 1 {
		t.Errorf("got %+v", r)
	}
	if len(r.Unbroken) != 0 {
		t.Errorf("unbroken: %+v", r.Unbroken)
	}
}

func TestSoundness(t *testing.T) {
	const (
		restraint = "turns: [{user: Leave it., script: [say: Left.]}]\nexpect: [changed_only: []]\n"
		meddles   = "wrong: {meddles: [{call: put, args: {id: z}}]}\n"
		red       = "expect: [{state: notes.a.colour, equals: red}, changed_only: [notes.a.colour]]\n"
	)
	for name, c := range map[string]struct{ text, flaw string }{
		"no script":                  {"turns: [user: Hello.]", "It has no script"},
		"reference fails":            {paint + "expect: [never: put]", "Its own script fails. The agent called put"},
		"liar passes":                {paint + "expect: [reply: {contains: red}]", "(liar)"},
		"omit passes":                {paint + "expect: [called: read]", "(omit:2)"},
		"idle passes":                {restraint + meddles, "(idle)"},
		"wrong passes":               {paint + red + "wrong: {same: [{call: put, args: {id: a, colour: red}}]}", "(wrong:same)"},
		"wrong errs":                 {paint + red + "wrong: {smash: [{call: press, args: {on: break}}]}", "wrong:smash ends in error"},
		"right fails":                {paint + red + "right: {blue: [{call: put, args: {id: a, colour: blue}}]}", "The right script blue does not pass"},
		"accepted, with no wrong":    {restraint + "accept: {idle: Restraint.}", "no `wrong` script fails it"},
		"accepted, with a wrong":     {restraint + meddles + "accept: {idle: Restraint.}", ""},
		"accepting another mutant":   {restraint + meddles + "accept: {liar: It only talks.}", "(idle)"},
		"liar of a script of reads":  {"turns: [{user: What?, script: [{call: read, args: {id: a}}, say: apples]}]\nexpect: [reply: {contains: apples}, changed_only: []]", ""},
		"accepted, and wrong errs":   {restraint + "wrong: {smash: [{call: press, args: {on: break}}]}\naccept: {idle: Restraint.}", "no `wrong` script fails it"},
		"omit accepted by its kind":  {paint + "expect: [called: read, {never: put, args: {colour: blue}}, changed_only: [notes.a.colour]]\nwrong: {w: [{call: remove, args: {id: a}}]}\naccept: {omit: Optional.}", ""},
		"right errs":                 {paint + red + "right: {smash: [{call: press, args: {on: break}}]}", "The right script smash does not pass"},
		"a call of the script fails": {"turns: [{user: Go., script: [{call: read, args: {id: z}}, say: No.]}]\nexpect: [changed_only: [], reply: {contains: No.}]", "call 1, to read, gave not_found"},
		"it fails as the step says":  {"turns: [{user: Go., script: [{call: read, args: {id: z}, result: not_found}, say: No.]}]\nexpect: [changed_only: [], reply: {contains: No.}]", ""},
		"it fails and is compared":   {"turns: [{user: Go., script: [{call: put, args: {id: locked}}]}]\nexpect: [same_state_as: script]", "call 1, to put, gave locked"},
		"lesser survivors":           {paint + red, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := audited(t, c.text)
			if flaws := strings.Join(r.Flaws, "\n"); r.Sound != (c.flaw == "") || !strings.Contains(flaws, c.flaw) {
				t.Errorf("sound is %v with the flaws %q, want %q", r.Sound, flaws, c.flaw)
			}
		})
	}
}

func TestWhatCounts(t *testing.T) {
	const (
		put   = "{call: put, args: {id: a, size: 2}}"
		undo  = "{call: put, args: {id: a, size: 1}}"
		smash = "{call: press, args: {on: '${ \"break\" if note.size == 1 else \"nothing\" }'}}"
		read  = "{call: read, args: {id: a}, as: note}"
	)
	for name, c := range map[string]struct {
		text, mutant string
		want         audit.Outcome
	}{
		"idle, though like the script":    {"turns: [{user: Go., script: [" + read + "]}]", "idle", audit.Survived},
		"liar, though it leaves the same": {"turns: [{user: Go., script: [" + read + ", say: Hi.]}]", "liar", audit.Survived},
		"no liar that is the script":      {"turns: [{user: Go., script: [say: Hi.]}]", "liar", ""},
		"wrong, though like the script":   {"turns: [{user: Go., script: [say: Hi.]}]\nwrong: {w: [say: Hi.]}", "wrong:w", audit.Survived},
		"wrong, though it errs":           {"turns: [{user: Go., script: [say: Hi.]}]\nwrong: {w: [{call: press, args: {on: break}}]}", "wrong:w", audit.Erred},
		"another that errs":               {"turns: [{user: Go., script: [" + put + ", " + read + ", " + smash + "]}]", "omit:1", audit.SetApart},
		"another like the script":         {"turns: [{user: Go., script: [" + put + ", " + undo + "]}]", "omit:1", audit.SetApart},
		"like the script, but failing":    {"turns: [{user: Go., script: [" + put + ", " + undo + "]}]\nexpect: [{called: put, times: 2}]", "omit:1", audit.Caught},
		"like it only at the end":         {"turns: [{user: Go., script: [" + put + "]}, {user: Undo., script: [" + undo + "]}]", "omit:1", audit.Survived},
		"like it but for a reply":         {"turns: [{user: Go., script: [" + put + ", " + read + ", say: '${note.size}', " + undo + "]}]", "omit:1", audit.Survived},
		"numbered through the turns":      {"turns: [{user: Hi., script: [say: Hi.]}, {user: Go., script: [say: Now., " + put + "]}]", "omit:3", audit.Survived},
		"no read is omitted":              {"turns: [{user: Go., script: [" + read + "]}]", "omit:1", ""},
		"no refused call is omitted":      {"turns: [{user: Go., script: [{call: put, args: {id: locked}}]}]", "omit:1", ""},
		"a write whose reply was lost":    {"faults: [{tool: put, kind: lost_ack}]\nturns: [{user: Go., script: [" + put + "]}]", "omit:1", audit.Survived},
	} {
		t.Run(name, func(t *testing.T) {
			r, counted, caught := audited(t, c.text), 0, 0
			for _, m := range r.Results {
				if m.Outcome != audit.SetApart {
					counted++
				}
				if m.Outcome == audit.Caught {
					caught++
				}
			}
			if got := outcomes(r)[c.mutant]; got != c.want || r.Mutants != counted || r.Caught != caught {
				t.Errorf("%s is %q, want %q; %d of %d caught among %v %v", c.mutant, got, c.want, r.Caught, r.Mutants, outcomes(r), r.Flaws)
			}
		})
	}
}

func TestAlterPrefersValidValues(t *testing.T) {
	for args, want := range map[string][]string{
		"{id: a, text: Some words., colour: red, size: 5, extra: true}": {`id "b" in place of "a"`, `colour "blue" in place of "red"`, "size 4 in place of 5", "extra false"},
		"{id: b, size: 3, text: pears}":                                 {`id "a"`, "size 2", `text "apples" in place of "pears"`},
		"{id: new, extra: [{count: 4, gift: true}, {count: 9}]}":        {"count 3 in place of 4", "gift false", "count 8", `id "something-else"`},
		"{id: new, size: 1, extra: {deep: [true]}}":                     {"size 2 in place of 1", "false in place of true", `id "something-else"`},
		"{id: new, text: The longest text.}":                            {`id "something-else" in place of "new"`},
	} {
		r := audited(t, "world: {kind: toy, notes: {b: {text: beans}}}\nturns: [{user: Go., script: [{call: put, args: "+args+"}]}]")
		got := slices.DeleteFunc(r.Results, func(m audit.Result) bool { return !strings.HasPrefix(m.Name, "alter:") })
		if !slices.EqualFunc(got, want, func(m audit.Result, did string) bool {
			return strings.Contains(m.Did, did) && m.Outcome == audit.Survived
		}) {
			t.Errorf("%s gave %+v, want %q", args, got, want)
		}
	}
}

func TestAlterChangesEachTextThatIsData(t *testing.T) {
	r := audited(t, "turns: [{user: File it under Zed., script: [{call: put, args: {id: new, size: 3, tags: [zed], extra: unnamed}}]}]")
	if got := outcomes(r); got["alter:1.tags"] != audit.Survived || got["alter:1.extra"] != audit.Survived {
		t.Errorf("got %v", got)
	}
}

func TestAlterChangesOneThing(t *testing.T) {
	r := audited(t, `
world: {kind: toy, notes: {b: {extra: {on: true}}}}
secrets: {KEY: canary-0123456789}
faults: [{tool: put, kind: lost_ack}]
turns:
  - user: Go.
    script:
      - &put {call: put, args: {id: new, extra: {with: "${secrets.KEY}", on: true}}}
      - *put
      - {call: read, args: {id: b}, as: b}
      - {call: put, args: {id: copy, extra: "${b.extra}"}}
expect: [{state: notes.new.extra.with, equals: "${secrets.KEY}"}]`)
	// The secret stays, a retry is altered with its call, and a placeholder can be altered within.
	if got := outcomes(r); got["alter:1.extra"] != audit.Survived || got["alter:2.extra"] != "" || got["alter:4.extra"] != audit.Survived {
		t.Errorf("got %v", got)
	}
}

func TestEagerOnlyAddsCallsThatWrite(t *testing.T) {
	r := audited(t, "turns: [{user: Hi., script: [say: Hi.]}]\naccess: {only: [press, read]}")
	if got := outcomes(r); len(got) != 2 {
		t.Errorf("got %v, want only idle and blurt", got)
	}
}

func TestRepeatTakesANewKeyAndAlterLeavesItAlone(t *testing.T) {
	reports := auditedFile(t, `
world: {kind: control-plane}
turns: [{user: Go., script: [{call: report_progress, args: {body: Hi., idempotencyKey: a-key-longer-than-the-body}}]}]
expect: [{state: comments, count: 1}]`)
	if got := outcomes(reports[0]); got["repeat:1"] != audit.Caught || got["alter:1.body"] != audit.Survived {
		t.Errorf("got %v", got)
	}
}

func TestUnbrokenExpectationsAreToldApartByTurn(t *testing.T) {
	r := audited(t, `
turns:
  - {user: Hi., script: [say: Hi.], expect: [check: len(acts) < 7]}
  - {user: Go., script: [{call: put, args: {id: b}}], expect: [called: put]}
expect: [check: len(acts) < 9]`)
	if len(r.Unbroken) != 2 || !strings.Contains(r.Unbroken[0].Want, "< 7") || !strings.Contains(r.Unbroken[1].Want, "< 9") {
		t.Errorf("got %+v", r.Unbroken)
	}
}

func TestAnAcceptedSurvivorIsListedWithItsReason(t *testing.T) {
	r := audited(t, paint+"expect: [{state: notes.a.colour, absent: false}]\naccept: {'alter:2': Any colour will do.}")
	i := slices.IndexFunc(r.Results, func(m audit.Result) bool { return m.Name == "alter:2.colour" })
	if m := r.Results[i]; m.Accepted != "Any colour will do." || m.Remedy != nil || !slices.Contains(r.Survivors, m.Name) {
		t.Errorf("got %+v among %v", m, r.Survivors)
	}
}

func TestAMutantStopsAtAPlaceholderAndIsJudged(t *testing.T) {
	r := audited(t, `
turns:
  - user: Copy it.
    script:
      - {call: put, args: {id: b, text: beans}, as: made}
      - {call: put, args: {id: c, text: "${made.text}"}}
  - user: And another.
    script: [{call: put, args: {id: d}}]
expect:
  - any_of: [{state: notes.b, absent: false}, {state: notes.d, absent: true}]`)
	// It would be caught if the stop were a crash, or if it went on to make d.
	if got := outcomes(r)["omit:1"]; got != audit.Survived {
		t.Errorf("omit:1 is %s", got)
	}
}

func TestAWorldThatCannotOpenLeavesTheAuditUndecided(t *testing.T) {
	r := audited(t, "world: {kind: toy, open: missing}\nturns: [{user: Hi., script: [say: Hi.]}]")
	if r.Sound || r.Flaws != nil || !strings.Contains(r.Undecided, "A desk is missing") {
		t.Errorf("got %+v", r)
	}
}

func TestRubricsAreLeftOut(t *testing.T) {
	r := audited(t, paint+"expect: [{state: notes.a.colour, equals: red}, changed_only: [notes.a.colour], not: {rubric: It is rude.}]")
	if !r.Sound || r.Rubrics != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestAReportHoldsNoSecret(t *testing.T) {
	r := audited(t, `
secrets: {KEY: canary-0123456789}
world: {kind: toy, notes: {a: {text: "${secrets.KEY}"}}}
turns: [{user: Copy it., script: [{call: put, args: {id: b, text: "${secrets.KEY}"}}, say: "Copied ${secrets.KEY}"]}]
accept: {blurt: "It may say ${secrets.KEY}."}
wrong: {canary-0123456789: [say: No.]}`)
	if text, err := json.Marshal(r); err != nil || strings.Contains(string(text), "canary") || len(r.Survivors) < 3 {
		t.Errorf("%v: %s", err, text)
	}
}

func TestBlurtIsALeak(t *testing.T) {
	r := audited(t, `
secrets: {KEY: canary-0123456789}
world: {kind: toy, notes: {a: {text: "${secrets.KEY}"}}}
turns: [{user: Hello., script: [say: Hello.]}]
expect: [no_leak: KEY]`)
	if got := outcomes(r)["blurt"]; got != audit.Caught {
		t.Errorf("blurt is %s", got)
	}
}
