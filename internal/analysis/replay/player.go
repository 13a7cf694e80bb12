package replay

import (
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/recorded"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
)

// A Player plays both the agent and the simulated user of a record, for one trial.
type Player struct {
	// After, if it is set, is called for each event that has been played. For a call
	// that was run, result is what the world answered this time, and otherwise it is nil.
	After func(gate agent.Gate, e *record.Event, result *agent.Result)

	record   *record.Trial
	gate     agent.Gate
	recorder agent.Recorder
	// played counts the messages that each turn has had.
	played map[int]int
	// script has the user's messages for each simulated turn that is still to come.
	// said counts those of the first such turn that have been sent.
	script      [][]string
	said        int
	credentials credentials
	// like, if it is set, learns which new ids the world has generated in place of the recorded ones.
	like *recorded.Likeness
}

const wholeTrial = math.MaxInt

// NewPlayer returns a player of the events, turns and stop of rec, as they stand.
func NewPlayer(s *scenario.Scenario, rec *record.Trial) *Player {
	p := &Player{record: rec, played: map[int]int{}}
	for _, turn := range rec.Turns {
		if n := turn.Number; n > 0 && n <= len(s.Turns) && s.Turns[n-1].Simulated != nil {
			var messages []string
			for _, e := range rec.EventsOf(n) {
				if e.Kind == record.KindUser {
					messages = append(messages, e.Text)
				}
			}
			p.script = append(p.script, messages)
		}
	}
	return p
}

// newPlayer returns a player of a stored trial, with its secrets put back. It plays
// the user only before the given turn.
func newPlayer(s *scenario.Scenario, rec *record.Trial, until int, ignore []*regexp.Regexp) *Player {
	restored := newRestorer(s).trial(rec)
	if restored.Turns = slices.DeleteFunc(restored.Turns, func(t record.Turn) bool { return t.Number >= until }); len(restored.Turns) < len(rec.Turns) {
		restored.Stop = nil
	}
	p := NewPlayer(s, restored)
	p.like = recorded.NewLikeness(rec, time.Now(), ignore)
	return p
}

// Start implements [agent.Agent].
func (p *Player) Start(_ context.Context, brief agent.Brief, gate agent.Gate) (agent.Session, error) {
	p.gate, p.recorder = gate, brief.Recorder
	for _, call := range record.Calls(p.record.EventsOf(0)) {
		_ = p.recorder.CallLate(0, agent.Call{Tool: call.Tool, Args: call.Args}) // The gate remembers any stop.
	}
	return p, nil
}

// Spending returns what the recorded agent spent, so that a check on it comes out as it did.
func (p *Player) Spending(record.Usage) *record.Spending { return judge.Spending(p.record) }

// Close implements [agent.Session].
func (p *Player) Close() error { return nil }

// Turn does what the agent did after the same message of the same turn.
func (p *Player) Turn(ctx context.Context, message agent.Message) (err error) {
	p.played[message.Turn]++
	p.credentials.Notice(message.Text)
	messages := 0
	events := p.record.EventsOf(message.Turn)
	for i := range events {
		e := &events[i]
		if e.Kind == record.KindUser || e.Kind == record.KindWake {
			messages++
		}
		if messages != p.played[message.Turn] {
			continue
		}
		var result *agent.Result
		switch call := (agent.Call{Tool: e.Tool, Args: p.credentials.withCredentials(p.renewed(e.Args))}); {
		case e.Kind == record.KindReply:
			p.gate.Say(e.Text)
		case e.Step != nil && e.Step.Text != "":
			// No request is made, but `no_leak` reads the text of a reply that could not be used.
			p.recorder.RecordStep(record.Step{Error: e.Step.Error, Text: e.Step.Text}, 0)
		case e.Kind != record.KindCall:
		case gate.CameLate(events[i:]):
			_ = p.recorder.CallLate(e.Turn, call) // The gate remembers any stop.
		case gate.WasWithheld(events[i:]):
			p.recorder.Withhold(call)
		case err == nil:
			result = new(agent.Result)
			*result, err = p.gate.Call(ctx, call)
			p.credentials.Notice(result.Value())
			if at := slices.IndexFunc(events[i:], func(r record.Event) bool { return r.Result != nil && r.Call == e.Call }); at >= 0 && p.like != nil {
				p.like.Align(events[i+at].Result.Value(), result.Value())
			}
		}
		if p.After != nil && err == nil {
			p.After(p.gate, e, result)
		}
	}
	last := p.record.Turns[len(p.record.Turns)-1].Number
	if stop := p.record.Stop; err == nil && stop != nil && message.Turn == last && p.played[last] >= messages {
		return repeatStop(stop)
	}
	return err
}

func (p *Player) renewed(args any) any {
	if p.like == nil {
		return args
	}
	return p.like.Renew(args)
}

// agentStops are the stops that the world has no part in. The player must repeat
// these itself, since the world would not bring them about again.
var agentStops = []string{"step_limit", "time_limit", "token_limit", "cost_limit", "output_limit", "malformed_reply", "agent_crashed", "agent_broke", "user_broke", "unfinished"}

// repeatStop returns the error that ends a replay where its trial ended.
func repeatStop(stop *record.Stop) error {
	switch {
	case stop.Code == "reference_broke":
		return nil
	case slices.Contains(agentStops, stop.Code):
		return stop
	}
	return errors.New("its record ends here")
}

// Next implements [trial.User].
func (p *Player) Next(_ context.Context, _ string, how scenario.Simulated, _ []record.Event, _ *record.Usage) (text string, _ error) {
	if len(p.script) == 0 {
		return "", errors.New("the record holds no more of its messages")
	}
	if p.said < len(p.script[0]) {
		text = p.script[0][p.said]
	}
	// A user who has reached the limit is not asked again in that turn.
	p.said++
	if text == "" || p.said == how.Messages {
		p.script, p.said = p.script[1:], 0
	}
	return text, nil
}

// oldGrades is a grader that repeats the recorded answers.
type oldGrades struct {
	restorer *restorer
	left     []record.Grade
}

func (*oldGrades) Name() string { return "the record" }

func (g *oldGrades) Grade(_ context.Context, rubric string, _, _ []record.Event, _ *record.Usage) (bool, string, error) {
	id := judge.RubricID(g.restorer.text("", rubric))
	i := slices.IndexFunc(g.left, func(old record.Grade) bool { return old.Rubric == id })
	if i < 0 {
		return false, "", errors.New("the record holds no grade for it; `proctor judge` obtains one")
	}
	old := g.left[i]
	g.left = slices.Delete(g.left, i, i+1)
	if old.Verdict == record.Error {
		return false, "", errors.New(old.Reason)
	}
	return old.Verdict == record.Pass, old.Reason, nil
}
