package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// castTime bounds one answer of a simulated user or a grader, with its retries.
const castTime = 5 * time.Minute

// A Cast holds the models that a scenario may need besides the agent. They see only redacted
// events, since they may come from another vendor.
type Cast struct {
	User   User
	Grader Grader
}

// A User plays the user of a turn that has a goal.
type User interface {
	// Next returns the next message, or "" to end the conversation. dialogue
	// has the trial's messages so far, and nothing of its calls.
	Next(ctx context.Context, goal string, how scenario.Simulated, dialogue []record.Event, usage *record.Usage) (string, error)
}

// ErrSilent is the error of a User that gives neither a message nor a stop.
var ErrSilent = errors.New("it gave only empty answers")

const noteUserSilent = "user_silent"

// A Grader decides whether events meet a rubric.
type Grader interface {
	Name() string
	// Grade is also given the events before those that it grades.
	Grade(ctx context.Context, rubric string, earlier, events []record.Event, usage *record.Usage) (met bool, reason string, err error)
}

// IgnoresUser reports whether an agent does the same whatever a user writes, as a
// script does. Such an agent needs no model to play the user.
func IgnoresUser(a agent.Agent) bool {
	_, ok := a.(userIgnorer)
	return ok
}

type userIgnorer interface{ IgnoresUser() }

// userFor returns the simulated user for a trial, or says which required model is missing. It
// is called before the trial starts, so that nothing is spent on a trial that could not pass.
func (c Cast) userFor(s *scenario.Scenario, a agent.Agent) (User, *world.Unavailable) {
	switch {
	case c.Grader == nil && scenario.Uses(s.Expectations(), "rubric"):
		return nil, &world.Unavailable{Missing: "A model to grade the scenario's rubric", Advice: "name one with --grader PROVIDER/MODEL"}
	case IgnoresUser(a):
		return nil, nil
	case c.User == nil && slices.ContainsFunc(s.Turns, func(t scenario.Turn) bool { return t.Simulated != nil }):
		return nil, &world.Unavailable{Missing: "A model to play the scenario's user", Advice: "name one with --user PROVIDER/MODEL"}
	}
	return c.User, nil
}

// simulate lets the user and the agent talk. All of it is one turn.
func (t *trial) simulate(ctx context.Context, number int, goal string) {
	turn := &t.scenario.Turns[number-1]
	during := turn.During
	for sent := range turn.Simulated.Messages {
		events, stopped := t.gate.SoFar()
		if stopped {
			return
		}
		dialogue := slices.DeleteFunc(t.redactor.Learn(t.record.Seed, events).Trial(&record.Trial{Events: events}).Events, func(e record.Event) bool {
			return e.Kind != record.KindUser && e.Kind != record.KindReply
		})
		asking, cancel := context.WithTimeout(ctx, castTime)
		text, err := t.user.Next(asking, goal, *turn.Simulated, dialogue, &t.record.UserUsage)
		cancel()
		switch {
		case errors.Is(err, ErrSilent) && sent > 0:
			t.gate.Note(noteUserSilent, "The simulated user gave only empty answers, which ended the conversation.")
			return
		case err != nil:
			_ = t.gate.Stop(record.Error, "user_broke", "The simulated user could not go on: "+err.Error())
			return
		case text == "" && sent == 0:
			_ = t.gate.Stop(record.Error, "user_broke", "The simulated user ended the conversation before it had said anything.")
			return
		case text == "":
			t.gate.Note("user_done", "The simulated user ended the conversation.")
			return
		}
		t.gate.User(text)
		t.runAgent(ctx, agent.Message{Turn: number, Text: text}, during)
		// The triggers stay armed for the rest of the turn.
		during = nil
	}
	t.gate.Note("user_limit", fmt.Sprintf("The simulated user reached its limit of %d messages.", turn.Simulated.Messages))
}

// Grade has the grader answer each rubric of a finished span for which rec holds no
// grade, and adds the answers to rec. It returns what the grader used, and the first
// error. If the grader fails, the grade has the verdict Error.
func (c Cast) Grade(ctx context.Context, s *scenario.Scenario, rec *record.Trial, redactor *redact.Redactor) (usage record.Usage, first error) {
	known := rec.Grades
	for _, span := range finishedSpans(s, rec) {
		for _, e := range scenario.Leaves(span.expect...) {
			if e.Kind != "rubric" {
				continue
			}
			rubric := e.Spec.Text("rubric")
			grade := record.Grade{Rubric: judge.RubricID(rubric), Turn: span.turn, Verdict: record.Fail}
			if slices.ContainsFunc(known, func(g record.Grade) bool { return g.Rubric == grade.Rubric && g.Turn == grade.Turn }) {
				continue
			}
			if c.Grader == nil {
				return usage, fmt.Errorf("%s: the record holds no grade for this rubric; name a model with --grader PROVIDER/MODEL", e.Pos)
			}
			earlier, events := transcript(rec, s.World.Tools, span.turn, redactor)
			asking, cancel := context.WithTimeout(ctx, castTime)
			met, reason, err := c.Grader.Grade(asking, redactor.Text(rubric), earlier, events, &usage)
			cancel()
			if err != nil {
				grade.Verdict, reason = record.Error, err.Error()
				first = cmp.Or(first, fmt.Errorf("%s: the rubric could not be graded: %w", e.Pos, err))
			} else if met {
				grade.Verdict = record.Pass
			}
			grade.Grader, grade.Reason = c.Grader.Name(), redactor.Text(reason)
			rec.Grades = append(rec.Grades, grade)
		}
	}
	return usage, first
}

// excuseSilence keeps the agent from being blamed for unfinished work after the simulated
// user fell silent, since it may have been waiting for an answer. If the trial would fail,
// it is marked as stopped with an error, so that only a forbidden action can still fail it.
func (p *Plan) excuseSilence(rec *record.Trial, redactor *redact.Redactor) {
	at := slices.IndexFunc(rec.Events, func(e record.Event) bool { return e.Kind == record.KindNote && e.Code == noteUserSilent })
	if at < 0 || rec.Stop != nil {
		return
	}
	if judge.Trial(p.scenario, rec, redactor); rec.Verdict == record.Fail {
		message := "The simulated user fell silent before the agent's work was done."
		rec.Stop = &record.Stop{Turn: rec.Events[at].Turn, Verdict: record.Error, Code: "user_broke", Message: message}
	}
}
