// Package trial puts one agent in one fresh world, turn by turn, and returns
// the judged and redacted record. It knows no world or agent by name.
package trial

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/bounded"
	"github.com/proctor/proctor/internal/expr"
	"github.com/proctor/proctor/internal/gate"
	"github.com/proctor/proctor/internal/judge"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// stageTime bounds each piece of work that is not the agent's: opening the
// world, starting the agent, the acts before a turn, and closing down.
const stageTime = 2 * time.Minute

// A trial is one under way. An error from one of its methods is its stop, which
// the record has already.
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
	// chat is set if the user types.
	chat *Chat
	// release is set while the trial holds a world that others use too.
	release func()
}

// play returns a record that is neither judged nor redacted.
func (p *Plan) play(ctx context.Context, a agent.Agent, user User) *record.Trial {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	t := p.newTrial(user)
	defer t.close(ctx)
	if t.open(ctx) != nil || t.opening(ctx, a) != nil {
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
		World: s.Kind, System: s.System, Ledgers: s.World.Ledgers, Timing: record.Timing{Started: time.Now()},
	}
}

// stillborn ends a record before turn 0 could begin.
func stillborn(rec *record.Trial, verdict record.Verdict, code, message string) error {
	rec.Turns, rec.Stop = []record.Turn{{}}, &record.Stop{Verdict: verdict, Code: code, Message: message}
	return rec.Stop
}

func (t *trial) open(ctx context.Context) error {
	if err := t.openWorld(ctx); err != nil {
		verdict, code, message := unready(err, "world_broke", "The world could not be opened")
		return stillborn(t.record, verdict, code, message)
	}
	t.gate = gate.New(t.scenario, t.world, t.record, func() *expr.Scope { return judge.Scope(t.record) })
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
		// The wait for other trials is no part of this one's time.
		t.record.Timing.Started = time.Now()
	}
	ctx, cancel := context.WithTimeout(ctx, stageTime)
	defer cancel()
	w, err := bounded.Call(ctx, func() (world.World, error) { return definition.Open(ctx) })
	if err == nil {
		t.world = w
		t.record.Seed, err = bounded.Call(ctx, func() (world.State, error) { return w.Observe(ctx) })
	}
	return err
}

// unready classifies the failure of a world to open or of an agent to start.
func unready(err error, code, what string) (record.Verdict, string, string) {
	if missing, ok := errors.AsType[*world.Unavailable](err); ok {
		return record.Skipped, "unavailable", missing.Error()
	}
	return record.Error, code, fmt.Sprintf("%s: %v", what, err)
}

// opening is turn 0: the world's own first acts, and the agent's start.
func (t *trial) opening(ctx context.Context, a agent.Agent) error {
	stage, cancel := context.WithTimeout(ctx, stageTime)
	defer cancel()
	t.gate.Begin(0)
	if t.release != nil {
		t.gate.Note("not_fresh", "This world cannot be made afresh, so its trials run one at a time and may meet what earlier ones left.")
	}
	if t.acts(stage, t.scenario.World.Opening) == nil && t.gate.Expose(stage) == nil {
		brief := agent.Brief{System: t.scenario.System, ToolChoice: t.scenario.ToolChoice}
		var way agent.Gate = t.gate
		if t.chat != nil {
			way = listening{t.gate, t.chat}
		}
		session, err := bounded.Call(stage, func() (agent.Session, error) { return a.Start(ctx, brief, way) })
		if err != nil {
			_ = t.gate.Stop(unready(err, "agent_broke", "The agent could not be started"))
		} else {
			t.session = session
		}
	}
	return t.gate.End(ctx)
}

func (t *trial) acts(ctx context.Context, cues []world.Cue) error {
	for _, cue := range cues {
		if err := t.gate.Act(ctx, cue); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) turn(ctx context.Context, number int) error {
	if !t.begin(number) {
		return nil
	}
	t.take(ctx, number, &t.scenario.Turns[number-1], "")
	return t.gate.End(ctx)
}

// begin starts one of the scenario's turns, unless its `if` leaves it out.
func (t *trial) begin(number int) bool {
	turn := &t.scenario.Turns[number-1]
	happens, err := t.happens(turn)
	if !happens && err == nil {
		t.gate.Note("turn_left_out", fmt.Sprintf("Turn %d did not happen: %s is false.", number, turn.If.Source))
		return false
	}
	t.gate.Begin(number)
	if err != nil {
		_ = t.gate.Stop(record.Error, "scenario_broke", fmt.Sprintf("%s: the turn's `if` raised an error: %v", turn.Pos, err))
	}
	return true
}

// take plays a turn that has begun. What a person typed, if anything, stands in
// place of the turn's own message, or beside its wake.
func (t *trial) take(ctx context.Context, number int, turn *scenario.Turn, typed string) {
	if _, stopped := t.gate.SoFar(); stopped {
		return
	}
	if typed != "" {
		t.gate.User(typed)
	}
	text, err := t.stage(ctx, turn, typed)
	switch {
	case err != nil || text == "":
	case turn.Simulated != nil && t.user != nil:
		t.simulate(ctx, number, text)
	default:
		if turn.User != nil && typed == "" {
			t.gate.User(text)
		}
		t.converse(ctx, agent.Message{Turn: number, Text: text}, turn.During)
	}
}

// happens evaluates a turn's `if`. A condition on the agent's last reply or call
// is false if there was none; any other error is the scenario's.
func (t *trial) happens(turn *scenario.Turn) (bool, error) {
	if turn.If == nil {
		return true, nil
	}
	happens, err := turn.If.True(t.gate.Scope())
	if err != nil && strings.Contains(err.Error(), "out of range: empty list") {
		return false, nil
	}
	return happens, err
}

// stage does all of a turn that comes before the agent, and returns its message.
func (t *trial) stage(ctx context.Context, turn *scenario.Turn, typed string) (text string, err error) {
	ctx, cancel := context.WithTimeout(ctx, stageTime)
	defer cancel()
	if err := t.acts(ctx, turn.Before); err != nil {
		return "", err
	}
	if turn.User == nil {
		if text, err = t.gate.Wake(ctx); err != nil {
			return "", err
		}
		if typed != "" {
			text = strings.TrimSpace(typed + "\n\n" + text)
		}
		return text, t.gate.Expose(ctx)
	}
	if typed != "" {
		return typed, t.gate.Expose(ctx)
	}
	filled, err := expr.Fill(turn.User, t.gate.Scope)
	if err == nil && filled == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", t.gate.Stop(record.Error, "scenario_broke", fmt.Sprintf("%s: the turn's message cannot be written: %v", turn.Pos, err))
	}
	return expr.Text(filled), t.gate.Expose(ctx)
}

// converse gives the agent its turn, and places the blame if that ends badly.
// Where the gate has stopped the trial already, its stop is the one that counts.
func (t *trial) converse(ctx context.Context, message agent.Message, during []scenario.Trigger) {
	ctx, stop := t.budget.Spend(ctx)
	defer stop()
	t.gate.Open(ctx, during)
	// A person's stop reaches the agent alone: a call under way is let finish.
	heeded := ctx
	if t.chat != nil {
		heeded = t.chat.stoppable(ctx)
	}
	err := bounded.Do(heeded, func() error { return t.session.Turn(heeded, message) })

	crash, crashed := errors.AsType[*agent.Crash](err)
	limit, limited := errors.AsType[*record.Stop](err)
	switch {
	case err != nil && errors.Is(context.Cause(heeded), errStopped):
		t.chat.cut = true
		t.gate.Note("stopped", "The turn was stopped before the agent had settled.")
	case ctx.Err() != nil && (err == nil || errors.Is(err, ctx.Err())):
		_ = t.gate.OutOfTime()
	case limited && limit.Verdict == record.Fail:
		_ = t.gate.Stop(record.Fail, limit.Code, limit.Message)
	case crashed:
		_ = t.gate.Stop(record.Fail, "agent_crashed", "The agent crashed: "+crash.Reason)
	case err != nil:
		_ = t.gate.Stop(record.Error, "agent_broke", "The agent could not go on: "+err.Error())
	}
}

// close ends what the trial started, after an interrupt too. What happened is
// known by now, so a failure to close is noted and changes no verdict.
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
