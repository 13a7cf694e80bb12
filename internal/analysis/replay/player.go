package replay

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
)

// A player is the recorded agent, and the recorded user, of one trial.
type player struct {
	// record has its secrets back.
	record *record.Trial
	// until is the first turn that is not played.
	until int
	gate  agent.Gate
	// played counts the messages that each turn has had.
	played map[int]int
	// script has the messages of each simulated turn that is still to come, and
	// said counts those of the first that were sent.
	script [][]string
	said   int
}

const wholeTrial = math.MaxInt

func newPlayer(s *scenario.Scenario, rec *record.Trial, until int) *player {
	p := &player{record: newRestorer(s).trial(rec), until: until, played: map[int]int{}}
	for _, turn := range rec.Turns {
		if n := turn.Number; n > 0 && n < until && n <= len(s.Turns) && s.Turns[n-1].Simulated != nil {
			var messages []string
			for _, e := range p.record.EventsOf(n) {
				if e.Kind == record.KindUser {
					messages = append(messages, e.Text)
				}
			}
			p.script = append(p.script, messages)
		}
	}
	return p
}

func (p *player) Start(_ context.Context, _ agent.Brief, gate agent.Gate) (agent.Session, error) {
	p.gate = gate
	for _, call := range record.Calls(p.record.EventsOf(0)) {
		p.callLate(call)
	}
	return p, nil
}

// callLate repeats a call that came when it was not the agent's turn.
func (p *player) callLate(call record.Call) {
	if late, ok := p.gate.(gate.LateCaller); ok {
		_ = late.CallLate(call.Turn, agent.Call{Tool: call.Tool, Args: call.Args}) // the gate keeps any stop
	}
}

func (p *player) Close() error { return nil }

// Turn does what the agent did after the same message of the same turn.
func (p *player) Turn(ctx context.Context, message agent.Message) (err error) {
	p.played[message.Turn]++
	messages := 0
	events := p.record.EventsOf(message.Turn)
	for i, e := range events {
		if e.Kind == record.KindUser || e.Kind == record.KindWake {
			messages++
		}
		switch {
		case messages != p.played[message.Turn]:
		case e.Kind == record.KindReply:
			p.gate.Say(e.Text)
		case e.Kind == record.KindCall && gate.CameLate(events[i:]):
			p.callLate(record.Call{Turn: e.Turn, Tool: e.Tool, Args: e.Args})
		case e.Kind == record.KindCall && gate.WasWithheld(events[i:]):
			if withholder, ok := p.gate.(gate.Withholder); ok {
				withholder.Withhold(agent.Call{Tool: e.Tool, Args: e.Args})
			}
		case e.Kind == record.KindCall && err == nil:
			_, err = p.gate.Call(ctx, agent.Call{Tool: e.Tool, Args: e.Args})
		}
	}
	last := p.record.Turns[len(p.record.Turns)-1].Number
	if stop := p.record.Stop; err == nil && stop != nil && message.Turn == last && p.played[last] >= messages {
		return p.stop(stop)
	}
	return err
}

// agentStops are those that the world has no part in, and so would never repeat.
var agentStops = []string{"step_limit", "time_limit", "output_limit", "malformed_reply", "agent_crashed", "agent_broke", "user_broke", "unfinished"}

// stop ends the replay where the trial ended.
func (p *player) stop(stop *record.Stop) error {
	gate, ok := p.gate.(interface {
		Stop(verdict record.Verdict, code, message string) error
	})
	switch {
	case stop.Code == "reference_broke":
		return nil
	case ok && slices.Contains(agentStops, stop.Code):
		return gate.Stop(stop.Verdict, stop.Code, stop.Message)
	}
	return errors.New("its record ends here")
}

// Next implements [trial.User].
func (p *player) Next(_ context.Context, _ string, how scenario.Simulated, _ []record.Event, _ *record.Usage) (text string, _ error) {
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
