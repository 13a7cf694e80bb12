package replay

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/worlds/app"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/world"
)

// desk loads a scenario of the program in testdata, with more variables for it and more keys.
func desk(t *testing.T, env, rest string) *scenario.Scenario {
	t.Helper()
	if _, err := exec.LookPath("python3"); err != nil {
		testenv.Missing(t, "python3", "install it")
	}
	text := `
world:
  kind: app
  command: [python3, desk.py, "${message}"]
  env: {FILE: "${scratch}/tickets.json", ` + env + `}
  files: {tickets.json: "{}"}
  observe: {tickets: {command: [cat, "${scratch}/tickets.json"]}}
  tools: {open_ticket: {}, close_ticket: {}}
  answers: [{when: this rude, say: polite}, {when: this spam, say: wanted}]
turns:
  - user: Help
    script: [{call: open_ticket, as: made}, {call: close_ticket, args: {id: "${made.id}"}}, {say: Closed}]
` + rest
	loader := &scenario.Loader{Kinds: map[string]world.Kind{"app": app.Define}}
	s, err := loader.Load(t.Context(), scenario.Source{Path: filepath.Join("testdata", "case.yaml"), Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const closes = "expect: [{called: close_ticket}]\n"

func summary(r *Result) string {
	line := fmt.Sprintf("%s %s>%s", r.Outcome, r.Was, r.Now)
	if d := r.Difference; d != nil {
		line += fmt.Sprintf(" request %d call %d %s: %s | %s", d.Request, d.Call, d.What, d.Was, d.Now)
	}
	return line + " " + strings.Join(r.Remarks, " ")
}

func TestAProgramIsReplayedAsItIsNow(t *testing.T) {
	testenv.SkipIfShort(t, "it starts a program for each case")
	recordOf := func(t *testing.T, env, rest string) *record.Trial {
		s := desk(t, env, closes+rest)
		return playWith(t, s, agents.Scripted().For(s), trial.Cast{})
	}
	usual := recordOf(t, "", "")
	for name, c := range map[string]struct{ was, now, rest, ignore, want string }{
		"only ids, paths and times": {want: `^same pass>pass Taken to differ in every run: `},
		"the prompt":                {now: "PROMPT: Be kind.", want: `^differs pass>pass request 1 call 0 prompt: "Be brief.* \| "Be kind`},
		"a date that is wrong":      {now: "DAYS: '1'", want: `^differs pass>pass request 1 call 0 prompt`},
		"a schema":                  {now: "ID_TYPE: integer", want: `^differs pass>pass request 1 call 0 tools.open_ticket.schema.properties.id.type: "string" \| "integer"`},
		"a result":                  {now: "QUEUE: other", want: `^differs pass>pass request 0 call 1 result.queue: "main" \| "other"`},
		"the state":                 {now: "CLOSED: lost", want: `^differs pass>pass request 0 call 2 change to tickets.*closed.* \| .*lost`},
		"the reply":                 {now: "SIGNATURE: '!'", want: `^differs pass>pass request 0 call 0 text: "Closed" \| "Closed!"`},
		"one request more":          {now: "ASK_AGAIN: 'y'", want: `^differs pass> request 0 call 0 request: not made \| made`},
		"guards in another order":   {was: "GUARDS: rude spam", now: "GUARDS: spam rude", want: `^same pass>pass`},
		"ids of its own form":       {was: "SHORT_IDS: 'y'", now: "SHORT_IDS: 'y'", want: `^differs pass>\w+ request 0 call 1 result.id`},
		"ids that are ignored":      {was: "SHORT_IDS: 'y'", now: "SHORT_IDS: 'y'", ignore: `T-\d+`, want: `^same pass>pass`},
		"a denial":                  {rest: "access: {deny: [close_ticket]}", want: `^same fail>fail`},
		"a lost reply":              {rest: "faults: [{tool: close_ticket, kind: lost_ack}]", want: `^same`},
		"a call that is stopped":    {rest: "faults: [{tool: close_ticket, kind: error}]", want: `^same fail>fail`},
		"a step limit":              {rest: "limits: {steps: 2}", want: `^same fail>fail`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rec := usual
			if c.was+c.rest != "" {
				rec = recordOf(t, c.was, c.rest)
			}
			var ignore []*regexp.Regexp
			if c.ignore != "" {
				ignore = append(ignore, regexp.MustCompile(c.ignore))
			}
			r, err := Trial(t.Context(), desk(t, c.now, closes+c.rest), rec, ignore...)
			if err != nil {
				t.Fatal(err)
			}
			if got := summary(r); !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("\n got %s\nwant %s\n%s", got, c.want, r.Reason)
			}
		})
	}
}

func TestAProgramsTrialIsJudgedAgain(t *testing.T) {
	s := desk(t, "", closes)
	rec := playWith(t, s, agents.Scripted().For(s), trial.Cast{})
	for expect, want := range map[string]record.Verdict{"[never: close_ticket]": record.Fail, "[{state: tickets.stdout, contains: closed}]": record.Pass} {
		if ruling := (&Judge{Scenario: desk(t, "", "expect: "+expect)}).Trial(t.Context(), rec); ruling.Now != want {
			t.Errorf("%s: got %+v", expect, ruling)
		}
	}
}
