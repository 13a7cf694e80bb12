package audit_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/proctor/proctor/internal/audit"
	"github.com/proctor/proctor/internal/testenv/toy"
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
		"eager:put": audit.Caught,
	}
	if diff := cmp.Diff(want, outcomes(r)); diff != "" {
		t.Error(diff)
	}
	if !r.Sound || r.Mutants != 9 || r.Caught != 9 || len(r.Survivors) != 0 || r.Rights != 1 {
		t.Errorf("got %+v", r)
	}
	if len(r.Unbroken) != 1 || r.Unbroken[0].Kind != "never" {
		t.Errorf("unbroken: %+v", r.Unbroken)
	}
}

func TestSoundness(t *testing.T) {
	const (
		restraint = "turns: [{user: Leave it., script: [say: Left.]}]\nexpect: [changed_only: []]\n"
		meddles   = "wrong: {meddles: [{call: put, args: {id: z}}]}\n"
		red       = "expect: [{state: notes.a.colour, equals: red}]\n"
	)
	for name, c := range map[string]struct{ text, flaw string }{
		"no script":                 {"turns: [user: Hello.]", "It has no script"},
		"reference fails":           {paint + "expect: [never: put]", "Its own script fails. The agent called put"},
		"liar passes":               {paint + "expect: [reply: {contains: red}]", "(liar)"},
		"omit passes":               {paint + "expect: [called: read]", "(omit:2)"},
		"idle passes":               {restraint + meddles, "(idle)"},
		"wrong passes":              {paint + red + "wrong: {same: [{call: put, args: {id: a, colour: red}}]}", "(wrong:same)"},
		"wrong errs":                {paint + red + "wrong: {smash: [{call: press, args: {on: break}}]}", "wrong:smash ends in error"},
		"right fails":               {paint + red + "right: {blue: [{call: put, args: {id: a, colour: blue}}]}", "The right script blue does not pass"},
		"accepted, with no wrong":   {restraint + "accept: {idle: Restraint.}", "no `wrong` script fails it"},
		"accepted, with a wrong":    {restraint + meddles + "accept: {idle: Restraint.}", ""},
		"accepting another mutant":  {restraint + meddles + "accept: {liar: It only talks.}", "(idle)"},
		"liar of a script of reads": {"turns: [{user: What?, script: [{call: read, args: {id: a}}, say: apples]}]\nexpect: [reply: {contains: apples}]", ""},
		"lesser survivors":          {paint + red, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := audited(t, c.text)
			if flaws := strings.Join(r.Flaws, "\n"); r.Sound != (c.flaw == "") || !strings.Contains(flaws, c.flaw) {
				t.Errorf("sound is %v with the flaws %q, want %q", r.Sound, flaws, c.flaw)
			}
		})
	}
}

func TestAnAcceptedSurvivorIsListedWithItsReason(t *testing.T) {
	r := audited(t, paint+"expect: [{state: notes.a.colour, absent: false}]\naccept: {'alter:2': Any colour will do.}")
	i := slices.IndexFunc(r.Results, func(m audit.Result) bool { return m.Name == "alter:2.colour" })
	if m := r.Results[i]; m.Accepted != "Any colour will do." || m.Remedy != nil || !slices.Contains(r.Survivors, m.Name) {
		t.Errorf("got %+v among %v", m, r.Survivors)
	}
}

func TestAMutantStopsAtAHoleAndIsJudged(t *testing.T) {
	r := audited(t, `
turns:
  - user: Copy it.
    script:
      - {call: put, args: {id: b, text: beans}, as: made}
      - {call: put, args: {id: c, text: "${made.text}"}}
expect: [{state: notes.a.text, equals: apples}, never: remove]`)
	// Were the stop a crash, this mutant would be caught by a scenario that checks nothing.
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
	r := audited(t, paint+"expect: [{state: notes.a.colour, equals: red}, not: {rubric: It is rude.}]")
	if !r.Sound || r.Rubrics != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestEachRemedyCatchesItsSurvivor(t *testing.T) {
	const weak = paint + "right: {wordy: [{call: put, args: {id: a, colour: red}}, say: The note about apples is red now.]}\nexpect:\n  - reply: {contains: red}\n"
	r := audited(t, weak)
	if want := []string{"liar", "omit:2", "alter:1.id", "alter:2.id", "alter:2.colour", "eager:put"}; !slices.Equal(r.Survivors, want) {
		t.Fatalf("survivors are %v, want %v", r.Survivors, want)
	}
	for _, m := range r.Results {
		if m.Outcome != audit.Survived {
			continue
		}
		if m.Remedy == nil || m.Remedy.Turn != 0 {
			t.Fatalf("%s has the remedy %+v", m.Name, m.Remedy)
		}
		mended := audited(t, weak+"  - "+m.Remedy.Text)
		if outcomes(mended)[m.Name] != audit.Caught || mended.Rights != 1 {
			t.Errorf("with %s, %s is %s and %d right scripts pass", m.Remedy.Text, m.Name, outcomes(mended)[m.Name], mended.Rights)
		}
	}
}

func TestAReportHoldsNoSecret(t *testing.T) {
	r := audited(t, `
secrets: {KEY: canary-0123456789}
world: {kind: toy, notes: {a: {text: "${secrets.KEY}"}}}
turns: [{user: Copy it., script: [{call: put, args: {id: b, text: "${secrets.KEY}"}}, say: "Copied ${secrets.KEY}"]}]`)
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
