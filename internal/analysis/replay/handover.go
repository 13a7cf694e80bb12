package replay

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/recorded"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// A Handover is the agent and the user of one trial. It plays the first turns from a
// record, and then hands the trial over to a live agent that is no model. A model gets a [Fork].
type Handover struct {
	// Difference is the first place where the played turns depart from the record, or nil.
	Difference *Difference

	fork   Fork
	player *Player
	// until is the first turn of the live agent.
	until    int
	live     agent.Agent
	liveUser trial.User
	session  agent.Session

	// recap is a transcript of the replayed turns. A program keeps its own history, so it can only
	// be given them as text.
	recap strings.Builder
	// catchUp is the gate of a live agent that is a script, which cannot read the recap.
	catchUp *catchUp
	// told is true once the live agent has been given the earlier turns.
	told bool
}

// From prepares a trial that live takes over at the given turn. user plays the simulated turns from
// then on. From replays the record first, so that no money is spent on a trial whose verdict would
// be unreliable.
func From(ctx context.Context, s *scenario.Scenario, rec *record.Trial, turn int, live agent.Agent, user trial.User, ignore ...*regexp.Regexp) (*Handover, error) {
	switch {
	case turn < 1 || turn > len(s.Turns):
		return nil, fmt.Errorf("the turns of %s are 1 to %d", s.ID, len(s.Turns))
	case rec.Stop != nil && rec.Stop.Turn < turn && turn > 1:
		return nil, fmt.Errorf("trial %s stopped in turn %d, so it can be taken over no later than there", rec.ID, max(rec.Stop.Turn, 1))
	case rec.Sweep != nil:
		return nil, fmt.Errorf("trial %s is of a sweep; take over %s, which it repeats", rec.ID, rec.Sweep.Of)
	}
	h := &Handover{player: newPlayer(s, rec, turn, ignore), until: turn, live: live, liveUser: user}
	if !trial.IgnoresUser(live) && user == nil && slices.ContainsFunc(s.Turns[turn-1:], func(t scenario.Turn) bool { return t.Simulated != nil }) {
		return nil, errors.New("a model must play the scenario's user; name one with --user PROVIDER/MODEL")
	}
	tried, err := Trial(ctx, s, rec, ignore...)
	if err != nil {
		return nil, err
	}
	if d := tried.Difference; d != nil && d.Turn < turn {
		h.Difference = d
	}
	h.fork = Fork{Scenario: s, Record: rec, Until: record.Event{Seq: wholeTrial, Turn: turn}, Ignore: ignore}
	if i := slices.IndexFunc(rec.Events, func(e record.Event) bool { return e.Turn >= turn }); i >= 0 {
		h.fork.Until.Seq = rec.Events[i].Seq
	}
	return h, h.fork.CheckSecrets(h.Difference != nil)
}

// Spending reports no cost, because the record does not say what the replayed turns alone cost.
func (*Handover) Spending(record.Usage) *record.Spending { return &record.Spending{} }

// Start implements [agent.Agent].
func (h *Handover) Start(ctx context.Context, brief agent.Brief, gate agent.Gate) (_ agent.Session, err error) {
	p := h.player
	p.gate, p.recorder, p.After = gate, brief.Recorder, h.remember
	gate.Note("replayed", fmt.Sprintf("All before turn %d is played from trial %s, of %s.", h.until, p.record.ID, p.record.Agent))
	if trial.IgnoresUser(h.live) {
		h.catchUp = &catchUp{Gate: gate}
		gate = h.catchUp
	}
	if h.session, err = h.live.Start(ctx, brief, gate); err != nil {
		return nil, err
	}
	return h, nil
}

// Close implements [agent.Session].
func (h *Handover) Close() error { return h.session.Close() }

// Turn implements [agent.Session].
func (h *Handover) Turn(ctx context.Context, message agent.Message) error {
	if message.Turn < h.until {
		fmt.Fprintf(&h.recap, "User: %s\n", message.Text)
		return h.player.Turn(ctx, message)
	}
	isScript := h.catchUp != nil
	switch {
	case h.told:
	case isScript:
		if err := h.catchUp.run(ctx, h.session, h.until); err != nil {
			return err
		}
	case h.recap.Len() > 0:
		message.Text = "This is the conversation so far. Its calls have been made already.\n\n" + h.recap.String() +
			"\nThe conversation goes on with this message:\n\n" + message.Text
	}
	h.told = true
	err := h.session.Turn(ctx, message)
	if crash, ok := errors.AsType[*agent.Crash](err); ok && isScript && h.until > 1 {
		// The script may have needed the result of a call that the recorded agent never made, so
		// this is an error and not a crash.
		return errors.New(crash.Reason)
	}
	return err
}

// Next implements [trial.User].
func (h *Handover) Next(ctx context.Context, goal string, how scenario.Simulated, dialogue []record.Event, usage *record.Usage) (string, error) {
	if len(h.player.script) == 0 && h.liveUser != nil {
		return h.liveUser.Next(ctx, goal, how, dialogue, usage)
	}
	if len(h.player.script) == 0 {
		// A script is given the goal once, as in any other trial.
		h.player.script = [][]string{{goal}}
	}
	return h.player.Next(ctx, goal, how, dialogue, usage)
}

// remember keeps an event that was played, so that the live agent can be told of it.
func (h *Handover) remember(_ agent.Gate, e *record.Event, result *agent.Result) {
	switch {
	case e.Kind == record.KindReply:
		fmt.Fprintf(&h.recap, "You: %s\n", e.Text)
	case result != nil && h.catchUp != nil:
		h.catchUp.calls = append(h.catchUp.calls, record.Call{Tool: e.Tool, Result: *result})
	case result != nil:
		fmt.Fprintf(&h.recap, "You called %s with %s\nResult: %s\n", e.Tool, expr.Text(e.Args), result.Text())
	}
}

// A catchUp lets a script run through the earlier turns without touching the
// world, so that it has the results which its later steps name.
type catchUp struct {
	agent.Gate
	// behind is set while the script runs through the earlier turns.
	behind bool
	// calls are those of the played turns that the script has not asked for yet.
	calls []record.Call
}

func (c *catchUp) run(ctx context.Context, script agent.Session, until int) error {
	c.behind = true
	defer func() { c.behind = false }()
	for turn := 1; turn < until; turn++ {
		// A placeholder that cannot be resolved matters only if a later step depends on it.
		_ = script.Turn(ctx, agent.Message{Turn: turn})
	}
	return ctx.Err()
}

func (c *catchUp) Step() error {
	if c.behind {
		return nil
	}
	return c.Gate.Step()
}

func (c *catchUp) Say(text string) {
	if !c.behind {
		c.Gate.Say(text)
	}
}

func (c *catchUp) Call(ctx context.Context, call agent.Call) (agent.Result, error) {
	if !c.behind {
		return c.Gate.Call(ctx, call)
	}
	i := slices.IndexFunc(c.calls, func(made record.Call) bool { return made.Tool == call.Tool })
	if i < 0 {
		return agent.Result{Err: world.Refuse("not_made", "The recorded agent made no such call.")}, nil
	}
	result := c.calls[i].Result
	c.calls = slices.Delete(c.calls, i, i+1)
	return result, nil
}

// TakeOver prepares a run of one trial, in which the roster's one agent takes the stored
// trial over at the given turn. It also returns the [Handover]'s Difference.
func (f *Finder) TakeOver(ctx context.Context, id string, turn int, roster *agents.Roster) (*run.Run, *Difference, error) {
	old, err := f.Store.One(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	s, err := f.FindOrRestore(ctx, old)
	if err != nil {
		return nil, nil, err
	}
	r, err := run.New([]*scenario.Scenario{s}, roster, run.Request{Trials: 1, Jobs: 1})
	if err != nil {
		return nil, nil, err
	}
	if r.Size() == 0 {
		return nil, nil, fmt.Errorf("%s is tagged %s: it tests the world, and only scripts run it", s.ID, scenario.HarnessTag)
	}
	live := &r.Agents[0]
	handover, err := From(ctx, s, old, turn, live.For(s), r.Cast.User, f.Ignore...)
	if err != nil {
		return nil, nil, fmt.Errorf("--from-turn %d: %w", turn, err)
	}
	// The run must not be resumed, since that would play all its turns live.
	r.Settings = nil
	if !recorded.IsModel(live.For(s)) {
		live.For, r.Cast.User = func(*scenario.Scenario) agent.Agent { return handover }, handover
		return r, handover.Difference, nil
	}
	fork := &handover.fork
	// Another model would not accept the first one's signed reasoning.
	if fork.Requests, err = recorded.Requests(old); !s.World.Hosted && (fork.Requests == nil || old.Agent != live.Name) {
		fork.Requests, err = recorded.FromEvents(old), nil
	}
	return fork.In(r), handover.Difference, err
}
