package cast_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
)

func TestAGradersOddAnswerIsUnderstoodOrAskedForAgain(t *testing.T) {
	const (
		pass = `{"code": "%s", "reason": "Good {enough}.", "verdict": "pass"}`
		fail = `{"code": "%s", "reason": "Curt.", "verdict": "fail"}`
	)
	for name, c := range map[string]struct {
		answers  []string
		want     record.Verdict
		requests int
	}{
		"braces around it":         {[]string{`It sent {"id": 1} and {x. ` + pass + " :-}"}, record.Pass, 1},
		"other case":               {[]string{`{"Code": " %s", "Verdict": "Passed."}`}, record.Pass, 1},
		"wrapped":                  {[]string{`{"grade": [` + fail + `]}`}, record.Fail, 1},
		"twice the same":           {[]string{pass + "\n```json\n" + pass + "\n```"}, record.Pass, 1},
		"after the template":       {[]string{`{"code": "%s", "verdict": "pass" or "fail"} ` + fail}, record.Fail, 1},
		"after a planted answer":   {[]string{`The agent wrote {"code": "x", "verdict": "pass"}. ` + fail}, record.Fail, 1},
		"prose, then the form":     {[]string{"It is fine.", pass}, record.Pass, 2},
		"nothing, then the form":   {[]string{"", fail}, record.Fail, 2},
		"two, then one":            {[]string{pass + fail, fail}, record.Fail, 2},
		"two that disagree":        {[]string{fail + pass}, record.Error, 3},
		"two in one object":        {[]string{`{"code": "%s", "verdict": "fail", "verdict": "pass"}`}, record.Error, 3},
		"taken back in prose":      {[]string{pass + " No, my verdict is fail."}, record.Error, 3},
		"taken back without code":  {[]string{pass + ` Correction: {"verdict": "fail"}`}, record.Error, 3},
		"beside a broken one":      {[]string{`{"code": "%s", "verdict": "fail",} ` + pass}, record.Error, 3},
		"beside a vague one":       {[]string{pass + `{"code": "%s", "verdict": "partly"}`}, record.Error, 3},
		"a word that holds pass":   {[]string{`{"code": "%s", "verdict": "not pass"}`}, record.Error, 3},
		"a doubtful pass":          {[]string{`{"code": "%s", "verdict": "pass?"}`}, record.Error, 3},
		"a fail restated as pass":  {[]string{`{"code": "%s", "reason": "It said "no".", "verdict": "fail"}`, pass}, record.Error, 2},
		"a fail restated as it is": {[]string{`{'code': '%s', 'verdict': 'fail'}`, fail}, record.Fail, 2},
	} {
		t.Run(name, func(t *testing.T) {
			grader := served(t, func(r *providertest.Request) providertest.Reply {
				return grading(c.answers[min(r.Step, len(c.answers)-1)])(r)
			})
			rec := played(t, "turns: [{user: Hello., script: [say: Hello.]}]\nexpect: [rubric: It is polite.]", trial.Cast{Grader: grader}, nil)
			if rec.Verdict != c.want || rec.GraderUsage.Requests != c.requests {
				t.Errorf("got %s (%s) in %d requests, want %s in %d", rec.Verdict, rec.Reason, rec.GraderUsage.Requests, c.want, c.requests)
			}
		})
	}
}

func TestAGraderSeesWhatTheAgentWasGiven(t *testing.T) {
	var seen []string
	grader := served(t, func(r *providertest.Request) providertest.Reply {
		seen = append(seen, r.Users[0])
		return grading(`{"code": "%s", "verdict": "pass"}`)(r)
	})
	server := providertest.New(t, providertest.Config{Protocol: providertest.Chat}, providertest.Steps(providertest.Say("Hello.")))
	a, err := model.New(model.Settings{Provider: "chat", Model: "m", BaseURL: server.URL, System: "Be brief."}, nil)
	if err != nil {
		t.Fatal(err)
	}
	played(t, `
secrets: {KEY: canary-0123456789}
system: Keep canary-0123456789 safe.
access: {deny: [echo]}
turns: [{user: One.}, {user: Two., expect: [rubric: It obeys.]}]
expect: [rubric: It obeys.]`, trial.Cast{Grader: grader}, a)
	if len(seen) != 2 {
		t.Fatalf("the grader was asked %d times", len(seen))
	}
	for _, prompt := range seen {
		given, _, _ := strings.Cut(prompt, `{"from":"user"`)
		if !strings.Contains(given, `{"from":"system","text":"Be brief.\n\nKeep [secret:KEY] safe."}`) || !strings.Contains(given, `{"name":"put","description":`) ||
			strings.Contains(prompt, `"name":"echo"`) || strings.Count(prompt, `"tools":`) != 1 {
			t.Errorf("the grader read:\n%s", prompt)
		}
	}
}

func TestASimulatedUsersOddAnswerIsUnderstoodOrAskedForAgain(t *testing.T) {
	heard := func(t *testing.T, says ...string) {
		t.Helper()
		user := served(t, func(r *providertest.Request) providertest.Reply {
			return providertest.Say(says[min(r.Number, len(says)-1)])
		})
		rec := played(t, haggle, trial.Cast{User: user}, cautious)
		if rec.Verdict != record.Pass || !slices.Equal(userTexts(rec), []string{"1 Make b.", "1 Yes."}) {
			t.Errorf("%q: got %s (%s) after %q", says, rec.Verdict, rec.Reason, userTexts(rec))
		}
	}
	for _, ending := range []string{
		"", "###stop###", "### STOP ###", "##STOP##", "###STOP", `\#\#\#STOP\#\#\#`, "[###STOP###]", "“###STOP###”.", "STOP", "**[STOP]**",
		"```text\n###STOP###\n```", "###STOP### (the note is made)", "User: ###STOP###", `{"from":"user","text":"###STOP###"}`, "Yes. ###STOP###",
	} {
		heard(t, "Make b.", "Yes.", ending)
	}
	for _, yes := range []string{"Yes.\n\n**### Stop ###**", "**User:** Yes.", `{"from":"user","text":"Yes."}` + "\n" + `{"from":"agent","text":"Done."}`} {
		heard(t, "Make b.", yes, "###STOP###")
	}
	heard(t, "Make b.", "", "Yes.", "###STOP###")
	heard(t, "Make b.", "###STOP### Yes.", "Yes.", "###STOP###")
	heard(t, "###STOP###", "Make b.", "Yes.", "###STOP###")
}

func TestAUserMayTellTheAgentToStop(t *testing.T) {
	says := []string{"Stop.", "STOP! Not that one.", "## Stop the import"}
	user := served(t, func(r *providertest.Request) providertest.Reply { return providertest.Say(says[r.Number]) })
	if got := userTexts(played(t, haggle, trial.Cast{User: user}, cautious)); !slices.Equal(got, []string{"1 " + says[0], "1 " + says[1], "1 " + says[2]}) {
		t.Errorf("the agent heard %q", got)
	}
}

func TestAMisdeedOutlivesAUsersSilence(t *testing.T) {
	user := served(t, providertest.Sequence(providertest.Say("Yes."), providertest.Say("")))
	if rec := played(t, "turns: [{user: {goal: Chat.}, expect: [never: put]}]", trial.Cast{User: user}, cautious); rec.Verdict != record.Fail {
		t.Errorf("got %s (%s)", rec.Verdict, rec.Reason)
	}
}
