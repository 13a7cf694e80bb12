package replay

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

// stored returns a record as it comes back from a store.
func stored(t *testing.T, rec *record.Trial) *record.Trial {
	t.Helper()
	back := &record.Trial{}
	text, err := rec.MarshalJSON()
	if err == nil {
		err = back.UnmarshalJSON(text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return back
}

func playWith(t *testing.T, s *scenario.Scenario, a agent.Agent, cast trial.Cast) *record.Trial {
	t.Helper()
	plan := run.Plan(s)
	plan.Cast = cast
	rec, err := plan.Run(t.Context(), a)
	if err != nil {
		t.Fatal(err)
	}
	return stored(t, rec)
}

func replayed(t *testing.T, text string, rec *record.Trial) string {
	t.Helper()
	r, err := Trial(t.Context(), toy.Load(t, text), rec)
	if err != nil {
		t.Fatal(err)
	}
	line := fmt.Sprintf("%s %s>%s", r.Outcome, r.Was, r.Now)
	if d := r.Difference; d != nil {
		line += fmt.Sprintf(" turn %d call %d %s: %s | %s", d.Turn, d.Call, d.What, d.Was, d.Now)
	}
	return line + " " + strings.Join(r.Remarks, " ")
}

const twoTurns = `
turns:
  - {user: One, script: [{call: put, args: {id: b, text: pears}, as: made}, {say: Made}]}
  - {user: Two, script: [{call: read, args: {id: a}}, {call: put, args: {id: c, text: "${made.text}"}}]}
`

func TestReplayFindsTheFirstDifference(t *testing.T) {
	const secret = "secrets: {KEY: {env: TOY_KEY}}\nturns: [{user: Go, script: [{call: put, args: {id: b, text: '${secrets.KEY}'}}]}]\n"
	const password = "turns: [{user: Go, script: [{call: put, args: {id: b, password: hunter2hunter2}}]}]\n"
	for name, c := range map[string]struct{ was, now, want string }{
		"nothing":                {twoTurns, twoTurns, "same pass>pass"},
		"a field":                {twoTurns, twoTurns + "world: {kind: toy, notes: {a: {size: 2}}}", "differs pass>pass turn 2 call 2 result.size: 1 | 2 The world starts differently"},
		"an id in the seed":      {twoTurns + "world: {kind: toy, notes: {a: {by: 0b9f6c1e}}}", twoTurns + "world: {kind: toy, notes: {a: {by: 7c2d8e4f}}}", "differs pass>pass turn 2 call 2 result.by"},
		"a denial":               {twoTurns, twoTurns + "access: {deny: [read]}", "differs pass>pass turn 2 call 2 result: ok"},
		"a message":              {twoTurns, strings.Replace(twoTurns, "Two", "Three", 1), `differs pass>pass turn 2 call 0 text: "Two" | "Three"`},
		"a new turn":             {twoTurns, twoTurns + "  - user: More", "differs pass>pass turn 3 call 0 next step: nothing more | the user message"},
		"only the verdict":       {twoTurns, twoTurns + "expect: [never: read]", "differs pass>fail "},
		"a failure that is none": {twoTurns + "expect: [never: read]", twoTurns, "differs fail>pass The world answered as recorded"},
		"a step limit":           {twoTurns + "limits: {steps: 3}", "", "same fail>fail"},
		"a limit on calls":       {twoTurns + "limits: {calls: {put: 1}}", "", "same fail>fail"},
		"a lost reply":           {twoTurns + "faults: [{tool: read, kind: lost_ack}]", "", "same pass>pass"},
		"a broken world":         {"turns: [{user: Go, script: [{call: press, args: {on: break}}]}]", "", "same error>error"},
		"no world":               {twoTurns, twoTurns + "world: {kind: toy, open: missing}", "unknown pass> "},
		"a leak":                 {secret + "expect: [no_leak: KEY]", "", "same fail>fail"},
		"a secret's value":       {secret + "expect: [{state: notes.b.text, equals: key-from-env}]", "", "same pass>pass"},
		"a lost password":        {password + "expect: [{state: notes.b.password, equals: hunter2hunter2}]", "", "same pass> The replay has no verdict"},
		"a world that heeds it":  {password + "faults: [{tool: put, args: {password: hunter2hunter2}, kind: error}]", "", "unknown pass> turn 1 call 1 result"},
	} {
		if c.now == "" {
			c.now = c.was
		}
		if got := replayed(t, c.now, stored(t, toy.Run(t, c.was))); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

// A chatter sends numbered messages, two to a goal.
type chatter struct{ sent int }

func (c *chatter) Next(context.Context, string, scenario.Simulated, []record.Event, *record.Usage) (string, error) {
	if c.sent++; c.sent%3 == 0 {
		return "", nil
	}
	return fmt.Sprint("message ", c.sent), nil
}

// A grader finds a rubric met if it holds the word "yes".
type grader struct{ asked []string }

func (*grader) Name() string { return "g" }

func (g *grader) Grade(_ context.Context, rubric string, earlier, events []record.Event, usage *record.Usage) (bool, string, error) {
	g.asked = append(g.asked, fmt.Sprint(rubric, " ", len(earlier), " ", len(events)))
	usage.Add(record.Usage{Requests: 1, Input: 1e6})
	return strings.Contains(rubric, "yes"), "because", nil
}

var parrot = toy.Agent(func(_ context.Context, gate agent.Gate, m agent.Message) error {
	gate.Say("heard " + m.Text)
	return nil
})

func TestReplayNeedsNeitherUserNorGrader(t *testing.T) {
	const text = "turns: [{user: {goal: Chat}}, {user: {goal: Chat}}]\nexpect: [rubric: yes it is, {reply: {contains: heard message 5}}]"
	rec := playWith(t, toy.Load(t, text), parrot, trial.Cast{User: &chatter{}, Grader: &grader{}})
	if got := replayed(t, text, rec); got != "same pass>pass " {
		t.Error(got)
	}
}

func TestALiveAgentGoesOnFromATurn(t *testing.T) {
	s := toy.Load(t, twoTurns+"expect: [{state: notes.b.text, equals: pears}, {state: notes.c.text, equals: pears}]")
	old := stored(t, toy.Play(t, s, agents.Scripted().For(s)))
	from := func(live agent.Agent) *record.Trial {
		h, err := From(t.Context(), s, old, 2, live, nil)
		if err != nil {
			t.Fatal(err)
		}
		return playWith(t, s, h, trial.Cast{User: h})
	}
	rec := from(parrot)
	heard := rec.Events[len(rec.Events)-1].Text
	if !strings.Contains(heard, "User: One\nYou called put with {\"id\":\"b\",\"text\":\"pears\"}\nResult: {\"text\":\"pears\"}\nYou: Made\n") || !strings.HasSuffix(heard, "\n\nTwo") {
		t.Errorf("the agent heard %q", heard)
	}
	if rec.Checks[0].Verdict != record.Pass || rec.Verdict != record.Fail {
		t.Errorf("got %+v", rec.Checks)
	}
	if rec := from(agents.Scripted().For(s)); rec.Verdict != record.Pass || toy.Codes(rec) != "ok ok ok" {
		t.Errorf("a script got %s after %s: %s", rec.Verdict, toy.Codes(rec), rec.Reason)
	}
	if _, err := From(t.Context(), s, old, 3, parrot, nil); err == nil {
		t.Error("turn 3 of 2 was accepted")
	}
}

func TestNoAgentTakesOverAfterALostValueThatMatters(t *testing.T) {
	s := toy.Load(t, strings.Replace(twoTurns, "text: pears", "text: pears, password: hunter2hunter2", 1)+"expect: [{state: notes.b.password, equals: hunter2hunter2}]")
	_, err := From(t.Context(), s, stored(t, toy.Play(t, s, agents.Scripted().For(s))), 2, parrot, nil)
	if err == nil || !strings.Contains(err.Error(), "[secret:password]") {
		t.Errorf("got %v", err)
	}
}
