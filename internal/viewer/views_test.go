package viewer_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/viewer"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
)

func TestARunIsInterruptedOnceNoProcessHoldsIt(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	standing := func() string {
		run, listed := get[api.Run](r, "/api/runs/r"), get[api.Runs](r, "/api/runs").Runs[0]
		same(t, "the list", listed.Standing, run.Standing)
		return fmt.Sprintf("%s, %s, %d variants; %s", run.Verdict, run.Standing, len(get[api.Grid](r, "/api/runs/r/grid").Rows[0].Cells[0].Trials)-1, run.Resume)
	}
	release, err := w.db.Lock(t.Context(), "r")
	must(t, err)
	head := store.Run{Run: record.Run{ID: "r", Planned: 1}, Settings: json.RawMessage("{}"), VariantsUnfinished: true}
	must(t, w.db.AddRun(t.Context(), head))
	w.cell("r", "one", "a", "p")
	same(t, "before the sweep", standing(), "pending, Running, 0 variants; ")
	w.add("r", record.Trial{Summary: record.Summary{Scenario: "one", Agent: "a", Verdict: record.Pass, Sweep: &record.Sweep{Outcome: record.SweepRecovered}}})
	same(t, "during the sweep", standing(), "pending, Running, 1 variants; ")
	release()
	same(t, "cut short", standing(), "error, Interrupted, 1 variants; proctor run --resume r")
	head.VariantsUnfinished = false
	must(t, w.db.UpdateRun(t.Context(), &head))
	same(t, "at its end", standing(), "pass, , 1 variants; ")
}

func TestAStoreThatIsReplacedIsFollowed(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "store")
	path := filepath.Join(folder, "proctor.db")
	r := start(t, func(c *viewer.Config) {
		c.Store = func(ctx context.Context) (*store.Store, error) { return store.Open(ctx, path) }
	})
	for _, id := range []string{"old", "new"} {
		must(t, os.RemoveAll(folder))
		db, err := store.Create(t.Context(), path)
		must(t, err)
		(&writer{t, db, map[string]int{}}).begin(id, 0)
		must(t, db.Close())
		same(t, "the last run", get[api.Run](r, "/api/runs/last").ID, id)
	}
	same(t, "the run that is gone", r.do("GET", "/api/runs/old", "").status, http.StatusNotFound)
}

func TestPassHatKSaysHowManyScenariosItCovers(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	w.begin("r", 4)
	w.cell("r", "easy", "a", "pp")
	w.cell("r", "hard", "a", "fe")
	s := get[api.Run](r, "/api/runs/r").Scores[0]
	same(t, "the figures", fmt.Sprintln(s.Rate.Label, s.ByK[0].Covers, s.ByK[1].AllLabel, s.ByK[1].Covers), "50% 2 scenarios 100% 1 of 2 scenarios\n")
}

func TestAComparisonTakesAgentsAndExplainsItself(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	w.begin("old", 6)
	w.begin("new", 6)
	for _, c := range [][4]string{{"old", "dips", "a", "ppp"}, {"old", "breaks", "a", "pp"}, {"old", "dips", "b", "f"}, {"new", "dips", "c", "ppf"}, {"new", "breaks", "c", "ee"}, {"new", "dips", "d", "p"}} {
		w.cell(c[0], c[1], c[2], c[3])
	}
	c := get[api.Comparison](r, "/api/runs/old/compare/new")
	same(t, "with no agent in common", fmt.Sprint(c.Verdict, c.Before.Agents, c.After.Agents, len(c.Matches)), "error[a b] [c d] 0")
	c = get[api.Comparison](r, "/api/runs/old/compare/new?before=a&after=c")
	got := c.Conclusion
	for _, pair := range c.Pairs {
		got += fmt.Sprintf(" %s is %s (%s).", pair.Scenario, pair.Change, pair.Note)
	}
	same(t, "a against c", got, "Undecided: a regression could lie in what could not be compared. dips is worse (within chance). breaks is undecided (one side has only errors and skips).")
}

func TestATrialLeadsToTheFailuresAroundIt(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	w.begin("r", 6)
	w.cell("r", "flaky", "a", "fp")
	w.cell("r", "broken", "a", "ee")
	w.cell("r", "also flaky", "a", "pf")
	for id, want := range map[string]string{
		"r-1": "[{all  r-3 1 4} {failing  r-3 1 4} {flaky  r-6 1 2}] r-2",
		"r-2": "[{all r-1 r-3 0 4} {failing r-1 r-3 0 4} {flaky r-1 r-6 0 2}] r-1",
		"r-6": "[{all r-4  4 4} {failing r-4  4 4} {flaky r-1  2 2}] r-5",
	} {
		trial := get[api.Trial](r, "/api/trials/"+id)
		same(t, id, fmt.Sprint(trial.Neighbours, " ", trial.Others[0].ID), want)
	}
}

func TestALostReplyShowsThatItWroteAndItsTurnIsNoPass(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	w.begin("r", 1)
	w.add("r", *toy.Run(t, `
faults: [{tool: put, kind: lost_ack}]
turns:
  - {user: Write., script: [{call: put, args: {id: a, text: pears}}]}
  - {user: Well?, script: [say: Done.], expect: [reply: {contains: Done}]}
expect: [never: put]`))
	trial, call := get[api.Trial](r, "/api/trials/r-1"), get[api.Items](r, "/api/trials/r-1/items").Items[1].Call
	same(t, "the call", fmt.Sprintln(call.Outcome, call.Wrote), "failed true\n")
	same(t, "the verdicts", fmt.Sprintln(trial.Turns[1].Verdict, trial.Turns[2].Verdict, trial.Whole.Verdict), "unchecked pass fail\n")
}

// modelTrial has a step before each of its calls, a reply, and then a step that gave nothing.
func modelTrial(verdict record.Verdict, reply string, tools ...string) record.Trial {
	rec := record.Trial{Summary: record.Summary{Scenario: "s", Agent: "a", Verdict: verdict}, Turns: []record.Turn{{Verdict: verdict}}}
	add := func(events ...record.Event) {
		for _, e := range events {
			e.Seq = len(rec.Events) + 1
			rec.Events = append(rec.Events, e)
		}
	}
	add(record.Event{Kind: record.KindReply, Text: reply})
	for i, tool := range tools {
		add(record.Event{Kind: record.KindStep, Step: &record.Step{Reasoning: "I need " + tool}},
			record.Event{Kind: record.KindCall, Call: i + 1, Tool: tool, Args: value.Object{}},
			record.Event{Kind: record.KindAuthorization, Call: i + 1, Authorization: &record.Authorization{Allowed: true}},
			record.Event{Kind: record.KindResult, Call: i + 1, Result: &record.Result{}, Requests: []record.Request{{Service: "shop", Method: "GET", Path: "/" + tool, Status: 200}}})
	}
	add(record.Event{Kind: record.KindStep, Step: &record.Step{Error: "The stream broke."}})
	return rec
}

func TestStepsRequestsAndTheDecisiveStepAreShown(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	w.begin("r", 1)
	w.add("r", modelTrial(record.Fail, "Hello.", "look"))
	items := get[api.Items](r, "/api/trials/r-1/items").Items
	same(t, "the call", fmt.Sprintln(items[1].Step.Number, plain(items[1].Step.Facts[0].Value), plain(items[1].Requests[0].Summary)), "1 I need look shop: GET /look -> 200\n")
	same(t, "the step that failed", fmt.Sprintln(items[2].Kind, items[2].Step.Number, plain(items[2].Step.Facts[0].Value)), "step 2 The stream broke.\n")

	why := &record.Why{Trial: "r-1", Cause: record.Cause{Step: new(1)}, Confidence: 1, ByStep: []record.ForksAt{{Passes: record.Passes{Passed: 3, Of: 4}}, {Kept: 1, Passes: record.Passes{Of: 5}}}}
	must(t, w.db.AddRun(t.Context(), store.Run{Run: record.Run{ID: "forks", Started: time.Now(), About: record.About{Why: why}}}))
	for _, v := range []*api.Why{get[api.Trial](r, "/api/trials/r-1").Why, get[api.Run](r, "/api/runs/forks").Why} {
		same(t, "why", fmt.Sprint(v.Finding, v.ByStep), "Step 1 decided the failure (confidence 99%).[{0 0.75 3 of 4 passed} {1 0 0 of 5 passed}]")
	}
}

func TestTwoTrialsAreShownFromWhereTheyPart(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	w.begin("r", 4)
	w.add("r", modelTrial(record.Pass, "Hello.", "look", "ask"))
	w.add("r", modelTrial(record.Fail, "Hi.", "look", "pay"))
	w.add("r", modelTrial(record.Pass, "Hi.", "look", "ask"))
	w.add("r", modelTrial(record.Fail, "Hello.", "look"))
	for other, want := range map[string]string{
		"r-1": "3 3 The trials have the same messages, calls and results.",
		"r-2": "2 2 They part where they do different things.",
		"r-3": "0 0 They part at a message with different words.",
		"r-4": "2 2 They part where one trial goes on and the other does not.",
	} {
		p := get[api.Parting](r, "/api/trials/r-1/beside/"+other)
		same(t, other, fmt.Sprint(p.Sides[0].Items[0].Index, p.Sides[1].Items[0].Index, " ", p.Finding), want)
	}
}

func TestAScenarioHasAHistoryOverLabelledRuns(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	for i, run := range [][4]string{{"v1", "a/b", "x", "pass"}, {"v1", "other", "x", "pass"}, {"v2", "a/b", "x", "fail"}, {"v1", "a/b", "y", "pass"}} {
		id := fmt.Sprint("r", i)
		about := record.About{Labels: map[string]string{"prompt": run[0]}}
		must(t, w.db.AddRun(t.Context(), store.Run{Run: record.Run{ID: id, Planned: 1, Started: time.Unix(int64(i), 0), About: about}}))
		w.add(id, record.Trial{Summary: record.Summary{Scenario: run[1], Agent: "a", Hash: run[2], Verdict: record.Verdict(run[3])}})
	}
	for label, want := range map[string]string{
		"":          "r0 [prompt=v1] 100% false\nr2 [prompt=v2] 0% false\nr3 [prompt=v1] 100% true\n",
		"prompt=v2": "r2 [prompt=v2] 0% false\n",
	} {
		got := ""
		for _, run := range get[api.History](r, "/api/history/a%2Fb?label="+label).Runs {
			got += fmt.Sprintln(run.Head.ID, run.Head.Labels, run.Scores[0].Rate.Label, run.Edited)
		}
		same(t, label, got, want)
	}
}

func TestARunThatIsJudgedAgainToTheSameTotalsIsReadAgain(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	w.begin("r", 1)
	w.cell("r", "one", "a", "f")
	verdicts := func() string {
		return fmt.Sprint(get[api.Run](r, "/api/runs/r").Verdict, " ", get[api.Runs](r, "/api/runs").Runs[0].Verdict)
	}
	same(t, "at first", verdicts(), "fail fail")
	rec, err := w.db.Trial(t.Context(), "r-1")
	must(t, err)
	rec.Known = "It is shy."
	must(t, w.db.Rejudge(t.Context(), rec))
	same(t, "once the failure is known", verdicts(), "pass pass")
}
