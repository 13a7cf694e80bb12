package trial

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A chatWorld is a world that can check a person's acts in a chat beyond what their schemas say.
type chatWorld interface {
	// CheckAct returns an error if an act answers with something that was not offered.
	CheckAct(cue world.Cue) error
	// SameAct reports whether two sets of arguments mean the same, given the defaults.
	SameAct(a, b value.Object) bool
	WakePending() bool
}

// CanWake reports whether the world starts turns of its own, and whether it may have a wake for the next turn.
func (c *Chat) CanWake() (ever, now bool) {
	if _, ok := c.trial.world.(world.Waker); !ok {
		return false, false
	}
	if turns, next := c.plan.scenario.Turns, c.nextIndex(); next < len(turns) && turns[next].User == nil && len(c.notPerformed(turns[next].Before)) > 0 {
		// The scenario's own acts come first, and are there to schedule the wake.
		return true, true
	}
	w, ok := c.trial.world.(chatWorld)
	return true, !ok || w.WakePending()
}

func (c *Chat) notPerformed(cues []world.Cue) []world.Cue {
	return slices.DeleteFunc(slices.Clone(cues), func(cue world.Cue) bool { return slices.Contains(c.performed, cue.Act) })
}

// Act performs an act as the start of the next turn. The scenario's own acts of that name are then
// left out of the turn: the person has answered in their place. If the act is refused, Act returns
// the redacted reason, and the chat stays as it was.
func (c *Chat) Act(ctx context.Context, cue world.Cue) error {
	if w, ok := c.trial.world.(chatWorld); ok {
		if err := w.CheckAct(cue); err != nil {
			return c.redacted(err.Error())
		}
	}
	stage, cancel := context.WithTimeout(ctx, stageTime)
	defer cancel()
	// What a person types is text, and holds no placeholders.
	literal := world.Cue{Act: cue.Act, Args: expr.Escaped(cue.Args).(value.Object)}
	refusal, stop := c.trial.gate.TryAct(stage, literal, func() { c.begin() })
	switch {
	case refusal != nil:
		return c.redacted(refusal.Message)
	case stop != nil:
		c.end(ctx)
	default:
		c.performed = append(c.performed, cue.Act)
		c.noteDeparture(cue)
	}
	return nil
}

func (c *Chat) redacted(message string) error {
	events, _ := c.trial.gate.SoFar()
	return errors.New(c.plan.redactor.Learn(c.trial.record.Seed, events).Text(message))
}

// noteDeparture adds a note if the person's act is none of those that the scenario has before this turn.
func (c *Chat) noteDeparture(cue world.Cue) {
	turns := c.plan.scenario.Turns
	if c.number > len(turns) {
		return
	}
	same := func(a, b value.Object) bool { return value.Equal(a, b) }
	if w, ok := c.trial.world.(chatWorld); ok {
		same = w.SameAct
	}
	var assumed []string
	for _, own := range turns[c.number-1].Before {
		filled, _ := expr.Fill(own.Args, c.trial.gate.Scope) // arguments that cannot be filled in match nothing
		args, _ := filled.(value.Object)
		if own.Act == cue.Act && same(args, cue.Args) {
			return
		}
		assumed = append(assumed, own.Act+" "+args.String())
	}
	if assumed == nil {
		assumed = []string{"no act"}
	}
	c.trial.gate.Note("departs_from_script", "This is not what the scenario assumes. Before this turn it has "+strings.Join(assumed, ", then ")+
		". Its script and its expectations were written for that, so what follows may not fit what you did.")
}
