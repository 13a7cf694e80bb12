package replay

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/recorded"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Fork is a trial that has a record's first model replies, in a fresh world, and then
// goes on with a live model.
type Fork struct {
	Scenario *scenario.Scenario
	Record   *record.Trial
	// Requests are the recorded model requests, and Until is the first recorded event that is not played.
	Requests []*recorded.Request
	Until    record.Event
	Ignore   []*regexp.Regexp
	// Permit is as in [recorded.Options].
	Permit func() error
}

// In returns a copy of a single-model run, changed so that its next trial is the fork.
func (f *Fork) In(r *run.Run) *run.Run {
	s, live := f.Scenario, r.Agents[0]
	o := recorded.Options{
		Record: f.Record, Requests: f.Requests, Until: f.Until.Seq, Live: live.For(s), Permit: f.Permit, Ignore: f.Ignore,
		Secrets: newSecretRestorer(s, run.Plan(s).Redactor()),
	}
	if live.Price != nil {
		o.Cost = live.Price.Of
	}
	player := recorded.New(o)
	live.For = func(*scenario.Scenario) agent.Agent { return player }

	earlier := f.earlier()
	earlier.Turns = slices.DeleteFunc(slices.Clone(earlier.Turns), func(t record.Turn) bool { return t.Number > f.Until.Turn })
	user := &forkUser{played: newPlayer(s, earlier, wholeTrial, nil), live: r.Cast.User, permit: f.Permit}
	if n := f.Until.Turn; n >= 1 && n <= len(s.Turns) {
		user.midway = s.Turns[n-1].Simulated != nil
	}
	forked := *r
	forked.Agents, forked.Cast.User = []agents.Agent{live}, user
	return &forked
}

// earlier returns the record with only the events that are played.
func (f *Fork) earlier() *record.Trial {
	earlier := *f.Record
	earlier.Events = slices.DeleteFunc(slices.Clone(earlier.Events), func(e record.Event) bool { return e.Seq >= f.Until.Seq })
	return &earlier
}

// Difference returns the first place where the played part of the fork's trial departs from the record, or nil.
func (f *Fork) Difference(forked *record.Trial) *Difference {
	s := f.Scenario
	was, now := redactedAlike(s, run.Plan(s).Redactor(), f.Record, forked)
	c := compare(s, was, now, f.Ignore, &f.Until)
	if d := c.first(was, now); d != nil {
		return d
	}
	// A history stored by the provider, or encrypted reasoning, still contains the ids of the recorded world.
	for _, call := range record.Calls(now.Events) {
		d := &Difference{Turn: call.Turn, Call: call.Number, Step: phrase.Call(call.Tool, call.Args, 60), What: "a generated id, which the model quotes from the recorded world"}
		if renewed := c.like.Renew(call.Args); !value.Equal(renewed, call.Args) {
			d.Was, d.Now = phrase.Value(call.Args, shown), phrase.Value(renewed, shown)
			return d
		}
	}
	return nil
}

// CheckSecrets refuses a fork whose verdict could depend on a value that was redacted from the record.
// differs is true if the world's answers in the replayed part differ from the recorded ones.
func (f *Fork) CheckSecrets(differs bool) error {
	if used := sent(f.Scenario, f.earlier(), wholeTrial); len(used.lost) > 0 && (differs || slices.ContainsFunc(f.Scenario.Expectations(), used.mayReadLost)) {
		return fmt.Errorf("the agent had sent %s, whose value the record does not hold and might decide the verdict; declare it under `secrets`, by another name than its field's, and run again", used.markers())
	}
	return nil
}

// A forkUser sends the recorded messages of a simulated user, and then lets the live one go on.
type forkUser struct {
	played *Player
	// midway says that the last of the played turns is to be continued.
	midway bool
	live   trial.User
	permit func() error
}

// Next implements [trial.User].
func (u *forkUser) Next(ctx context.Context, goal string, how scenario.Simulated, dialogue []record.Event, usage *record.Usage) (string, error) {
	p := u.played
	if u.midway && len(p.script) == 1 && p.said == len(p.script[0]) {
		p.script = nil
	}
	if len(p.script) > 0 || u.live == nil {
		return p.Next(ctx, goal, how, dialogue, usage)
	}
	if u.permit != nil {
		if err := u.permit(); err != nil {
			return "", err
		}
	}
	return u.live.Next(ctx, goal, how, dialogue, usage)
}
