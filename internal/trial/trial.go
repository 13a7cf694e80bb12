// Package trial puts one agent in one fresh world, turn by turn, and returns
// the judged and redacted record. It knows no world or agent by name.
package trial

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/unread"
	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/internal/sys/sandbox"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// stageTime bounds each piece of work that is not the agent's: opening the
// world, starting the agent, the acts before a turn, and closing down.
const stageTime = 2 * time.Minute

// A trial holds the state of one trial while it runs. When one of its methods returns
// an error, that is the reason why the trial stopped, and it is in the record already.
type trial struct {
	scenario *scenario.Scenario
	record   *record.Trial
	world    world.World
	gate     *gate.Gate
	session  agent.Session
	// user plays the turns that have a goal. It is nil if the agent is given
	// the goal as it is.
	user     User
	redactor *redact.Redactor
	budget   *bounded.Budget
	// chat is set if a person types the messages.
	chat *Chat
	// release is set while the trial holds a world that others use too.
	release func()
	// traces are the changes by earlier trials that such a world still has.
	traces []trace
}

// play returns a record that is neither judged nor redacted.
func (p *Plan) play(ctx context.Context, a agent.Agent, user User) *record.Trial {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ctx, release := bounded.WithPool(ctx)
	defer release()
	t := p.newTrial(user)
	defer t.close(ctx)
	if t.open(ctx) != nil || t.playTurnZero(ctx, a) != nil {
		return t.record
	}
	for i := range p.scenario.Turns {
		if t.turn(ctx, i+1) != nil {
			break
		}
	}
	t.gate.NoteUnusedFaults()
	return t.record
}

func (p *Plan) newTrial(user User) *trial {
	s := p.scenario
	return &trial{scenario: s, user: user, redactor: p.redactor, budget: bounded.NewBudget(s.Limits.Time), record: newRecord(s)}
}

func newRecord(s *scenario.Scenario) *record.Trial {
	return &record.Trial{
		Summary: record.Summary{Scenario: s.ID, Tags: s.Tags}, Title: s.Title, File: s.File, Suite: s.Suite,
		Format: record.Format, World: s.Kind, System: systemPrompt(s), Ledgers: s.World.Ledgers, Timing: record.Timing{Started: time.Now()},
	}
}

// systemPrompt returns the scenario's system prompt, followed by the world's instructions.
func systemPrompt(s *scenario.Scenario) string {
	if s.System == "" || s.World.Instructions == "" {
		return s.System + s.World.Instructions
	}
	return s.System + "\n\n" + s.World.Instructions
}

// stopBeforeStart ends a record before turn 0 could begin.
func stopBeforeStart(rec *record.Trial, verdict record.Verdict, code, message string) error {
	rec.Turns, rec.Stop = []record.Turn{{}}, &record.Stop{Verdict: verdict, Code: code, Message: message}
	return rec.Stop
}

func (t *trial) open(ctx context.Context) error {
	if err := t.openWorld(ctx); err != nil {
		verdict, code, message := startFailure(err, "world_broke", "The world could not be opened")
		return stopBeforeStart(t.record, verdict, code, message)
	}
	t.gate = gate.New(t.scenario, t.world, t.record, judge.Follow(t.scenario.World, t.record))
	return nil
}

func (t *trial) openWorld(ctx context.Context) (err error) {
	definition := t.scenario.World
	if definition.ToolsErr != nil {
		return definition.ToolsErr
	}
	if definition.Reserve != nil {
		if t.release, err = definition.Reserve(ctx); err != nil {
			return err
		}
		// Time spent waiting for other trials does not count towards this trial's duration.
		t.record.Timing.Started = time.Now()
	}
	ctx, cancel := context.WithTimeout(ctx, stageTime)
	defer cancel()
	w, err := bounded.Call(ctx, func() (world.World, error) { return definition.Open(unread.For(ctx, t.scenario)) })
	if err == nil {
		t.world = w
		t.record.Seed, err = bounded.Call(ctx, func() (world.State, error) { return w.Observe(ctx) })
	}
	if err == nil && t.release != nil {
		err = t.findLeftovers()
	}
	return err
}

// startFailure classifies the failure of a world to open or of an agent to start.
func startFailure(err error, code, what string) (record.Verdict, string, string) {
	if missing, ok := errors.AsType[*world.Unavailable](err); ok {
		return record.Skipped, "unavailable", missing.Error()
	}
	return record.Error, code, fmt.Sprintf("%s: %v", what, err)
}

// playTurnZero performs the world's opening acts and starts the agent.
func (t *trial) playTurnZero(ctx context.Context, a agent.Agent) error {
	stage, cancel := context.WithTimeout(ctx, stageTime)
	defer cancel()
	t.gate.Begin(0)
	if t.release != nil {
		t.gate.Note("not_fresh", "This world cannot be made afresh, so its trials run one at a time and may meet what earlier ones left.")
	}
	if t.acts(stage, t.scenario.World.Opening) == nil && t.gate.Expose(stage) == nil {
		if s, ok := a.(spender); ok {
			t.gate.Spending = s.Spending
		}
		if w, ok := t.world.(host); ok {
			a = w.Host(a)
		}
		var agentGate interface {
			agent.Gate
			agent.Recorder
		} = t.gate
		if t.chat != nil {
			agentGate = chatGate{t.gate, t.chat}
		}
		brief := agent.Brief{System: t.record.System, Instructions: t.scenario.World.Instructions, ToolChoice: t.scenario.ToolChoice, Recorder: agentGate}
		if w, ok := t.world.(sandbox.Host); ok {
			// An agent that is a program can then work inside the world.
			brief.Recorder = struct {
				agent.Recorder
				sandbox.Host
			}{agentGate, w}
		}
		session, err := bounded.Call(stage, func() (agent.Session, error) { return a.Start(ctx, brief, agentGate) })
		if err != nil {
			_ = t.gate.Stop(startFailure(err, "agent_broke", "The agent could not be started"))
		} else {
			t.session = gatedSession{session, t.gate}
		}
	}
	return t.gate.End(ctx)
}

// A host is a world that is a program with a loop and tools of its own. Host returns
// the agent that runs the program, with the given one as its model.
type host interface {
	Host(model agent.Agent) agent.Agent
}

// A gatedSession tells the gate when the agent has finished a turn. This comes
// before the turn's context ends, so that a call under way is not cut short.
type gatedSession struct {
	agent.Session
	gate *gate.Gate
}

func (s gatedSession) Turn(ctx context.Context, message agent.Message) error {
	defer s.gate.AgentDone()
	return s.Session.Turn(ctx, message)
}

func (t *trial) acts(ctx context.Context, cues []world.Cue) error {
	for _, cue := range cues {
		if err := t.gate.Act(ctx, cue); err != nil {
			return err
		}
	}
	return nil
}

// close ends what the trial started, after an interrupt too. The record is sealed
// last, so that it holds the calls that the agent attempts as it shuts down. A
// failure to close is noted and changes no verdict.
func (t *trial) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stageTime)
	defer cancel()
	var err error
	if t.session != nil {
		err = bounded.Do(ctx, t.session.Close)
	}
	if t.world != nil {
		err = errors.Join(err, bounded.Do(ctx, t.world.Close))
	}
	if t.release != nil {
		if t.gate != nil {
			err = errors.Join(err, t.leaveTraces())
		}
		t.release()
		t.release = nil
	}
	if t.gate != nil {
		if err != nil {
			t.gate.Note("close_failed", err.Error())
		}
		t.gate.Seal()
	}
	t.record.Seconds = float64(time.Since(t.record.Timing.Started).Microseconds()) / 1e6
}

// dropLastOutput removes the note with a program's last output from a trial that passed.
// It is only there to explain a failure, and may hold much that nobody meant to store.
func dropLastOutput(rec *record.Trial) {
	if last := len(rec.Events) - 1; rec.Verdict == record.Pass && last >= 0 && rec.Events[last].Code == record.LastOutput {
		rec.Events, rec.Timing.Events = rec.Events[:last], rec.Timing.Events[:last]
	}
}
