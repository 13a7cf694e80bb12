package run_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/program"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

func spender(t *testing.T, kind string, usage record.Usage, price *agents.Price, failure error) run.Run {
	a := toy.Agent(func(_ context.Context, gate agent.Gate, _ agent.Message) error {
		gate.Spend(usage)
		return failure
	})
	return run.Run{
		Scenarios: []*scenario.Scenario{toy.Load(t, "turns: [user: Go.]")},
		Agents:    []agents.Agent{{Origin: agents.Origin{Kind: kind}, Price: price, For: func(*scenario.Scenario) agent.Agent { return a }}},
	}
}

var (
	million = record.Usage{Requests: 1, Input: 1_000_000, Cached: 400_000, Output: 100_000}
	// 0.6 x 3 + 0.4 x 0.5 + 0.1 x 15 = 3.5
	listed = &agents.Price{Input: 3, Cached: 0.5, Output: 15}
)

// An extra is a user and a grader, and spends a million tokens on each answer.
type extra struct{}

func (extra) Name() string { return "extra" }

func (extra) Next(_ context.Context, _ string, _ scenario.Simulated, _ []record.Event, usage *record.Usage) (string, error) {
	usage.Add(million)
	return "Go.", nil
}

func (extra) Grade(_ context.Context, _ string, _, _ []record.Event, usage *record.Usage) (bool, string, error) {
	usage.Add(million)
	return true, "", nil
}

func withCast(t *testing.T, user, grader *agents.Price) run.Run {
	r := spender(t, "model", million, listed, nil)
	r.Scenarios[0] = toy.Load(t, "turns: [user: {goal: Go., max_turns: 1}]\nexpect: [rubric: It goes.]")
	r.Cast = agents.Cast{Cast: trial.Cast{User: extra{}, Grader: extra{}}, UserPrice: user, GraderPrice: grader}
	return r
}

func TestCostIsUnknownUnlessItCanBeWorkedOut(t *testing.T) {
	const unknown = -1
	for name, c := range map[string]struct {
		run  run.Run
		want float64
	}{
		"priced":                 {spender(t, "model", million, listed, nil), 3.5},
		"cached counted apart":   {spender(t, "model", record.Usage{Requests: 1, Input: 1_000_000, Cached: 2_000_000}, listed, nil), 4},
		"no price":               {spender(t, "model", million, nil, nil), unknown},
		"free":                   {spender(t, "model", record.Usage{Requests: 1}, &agents.Price{}, nil), 0},
		"no tokens reported":     {spender(t, "model", record.Usage{Requests: 1}, listed, nil), unknown},
		"a request that failed":  {spender(t, "model", record.Usage{Requests: 1}, listed, errors.New("down")), 0},
		"a mute agent's failure": {spender(t, "model", record.Usage{Requests: 1}, listed, &agent.Crash{}), unknown},
		"a program that tells":   {spender(t, "program", million, listed, nil), 3.5},
		"with a user and grader": {withCast(t, &agents.Price{Output: 10}, &agents.Price{Output: 100}), 3.5 + 1 + 10},
		"a user with no price":   {withCast(t, nil, listed), unknown},
		"a program that is mute": {spender(t, "program", record.Usage{}, listed, nil), unknown},
	} {
		trials, err := executed(t, c.run)
		got := float64(unknown)
		if trials[0].Cost != nil {
			got = *trials[0].Cost
		}
		if err != nil || math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, c.want)
		}
	}
}

func TestMaxCostStopsNewTrials(t *testing.T) {
	for _, c := range []struct {
		usage  record.Usage
		limit  float64
		trials int
		err    string
	}{
		{million, 8, 3, "stopped at a cost of 10.5"},
		{million, 7, 2, "stopped at a cost of 7"},
		{million, 15, 5, ""},
		{record.Usage{Requests: 1}, 8, 1, "the cost of trial r-1 is unknown"},
	} {
		r := spender(t, "model", c.usage, listed, nil)
		r.Trials, r.MaxCost = 5, c.limit
		trials, err := executed(t, r)
		if len(trials) != c.trials || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("at %v: %d trials and %v, want %d and %q", c.limit, len(trials), err, c.trials, c.err)
		}
	}
}

func TestOneUnknownCostMakesTheRunsUnknown(t *testing.T) {
	var r record.Run
	one := 1.0
	r.Add(record.Summary{Cost: &one})
	r.Add(record.Summary{Cost: &one})
	if *r.Cost != 2 || one != 1 {
		t.Errorf("the run cost %v, and a trial %v", *r.Cost, one)
	}
	r.Add(record.Summary{})
	if r.Add(record.Summary{Cost: &one}); r.Cost != nil {
		t.Errorf("the run cost %v", *r.Cost)
	}
}

func TestTheCostIsUnknownIfSomeRequestsWereNotCounted(t *testing.T) {
	counted, one := record.Event{Step: &record.Step{Usage: million}}, record.Usage{Requests: 1}
	for name, c := range map[string]struct {
		usage  record.Usage
		events []record.Event
		known  bool
	}{
		"a reply without tokens": {million, []record.Event{counted, {Step: &record.Step{Usage: one}}}, false},
		"a request that failed":  {million, []record.Event{counted, {Step: &record.Step{Usage: one, Error: "down"}}}, true},
		"a model out of sight":   {record.Usage{}, []record.Event{{Kind: record.KindNote, Code: program.ModelUnseen}}, false},
	} {
		rec := &record.Trial{Summary: record.Summary{Usage: c.usage}, Events: c.events, Stop: &record.Stop{Verdict: record.Error}}
		if got := run.Cost(rec, agents.Agent{Origin: agents.Origin{Kind: "program"}, Price: listed}, agents.Cast{}); (got != nil) != c.known {
			t.Errorf("%s: the cost is %v", name, got)
		}
	}
}
