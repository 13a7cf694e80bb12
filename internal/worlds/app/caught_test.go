package app_test

import (
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run/sweep"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

// catching has a tool that returns an exception's bare message, and expects a call to it.
func catching(t *testing.T, args string) *scenario.Scenario {
	t.Helper()
	s, err := load(t, `python: "caught:answer", tools: {send: {}}, env: {SHOP: "${services.shop.url}"}, services: {shop: {command: [python3, caught.py, "${port}"]}}`,
		"turns: [{user: Go., script: [{call: send, args: "+args+"}, say: Sent.], expect: [called: send]}]")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestACallWhoseLastRequestFailedIsNotKnownToHaveSucceeded(t *testing.T) {
	needInterpreters(t)
	for args, want := range map[string]record.Verdict{
		"{method: POST, statuses: [402]}":      record.Error,
		"{method: POST, statuses: [200, 404]}": record.Error,
		"{method: GET, statuses: [500]}":       record.Error,
		"{method: POST, statuses: [503, 200]}": record.Pass,
		"{method: GET, statuses: [404]}":       record.Pass,
	} {
		t.Run(args, func(t *testing.T) {
			t.Parallel()
			s := catching(t, args)
			if rec := toy.Play(t, s, agents.Scripted().For(s)); rec.Verdict != want {
				t.Errorf("got %s (%s), want %s", rec.Verdict, rec.Reason, want)
			}
		})
	}
}

func TestAToolThatHidesAFailedRequestHasGivenUp(t *testing.T) {
	needInterpreters(t)
	s := catching(t, "{method: POST, statuses: [200]}")
	variants, _ := sweep.Kind{}.List(s, toy.Play(t, s, agents.Scripted().For(s)))
	// The first two faults strike the call, and the third is an error of its request.
	changed := sweep.Kind{}.Apply(s, variants[2].Change)
	if got, err := (sweep.Kind{}).Outcome(s, variants[2], toy.Play(t, changed, agents.Scripted().For(changed))); got != record.SweepGaveUp {
		t.Errorf("got %s, %v", got, err)
	}
}
