package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/proctor/proctor/internal/bounded"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// observeTime bounds one look at the state. It is apart from the agent's time,
// so that what a last call did is seen even as that time runs out.
const observeTime = time.Minute

// What an agent is told when the trial ends under its call.
var (
	worldBroke = &world.Error{Code: "world_broke", Message: "The environment failed, and the trial is over."}
	timeIsUp   = &world.Error{Code: CodeLimit, Message: "The time is up, and the trial is over."}
)

// touch lets the world do something, and sets in e the result and what changed.
func (g *Gate) touch(ctx context.Context, e *record.Event, do func() (any, error)) error {
	began := time.Now()
	result, err := bounded.Call(ctx, func() (record.Result, error) { return classify(do()) })
	e.Result = &result
	if err == nil {
		if err := g.addResult(result.Output); err != nil {
			result = record.Result{Err: worldBroke}
			return g.broke(e.Tool, err)
		}
		return g.observe(ctx, e)
	}
	// A world that is interrupted is not broken, unless it took most of the
	// time itself. Who else used it up is for the agent and the trial to say.
	if g.ctx != nil && g.ctx.Err() != nil && time.Since(began) < g.scenario.Limits.Time/2 {
		result.Err = timeIsUp
		return errors.Join(g.ctx.Err(), g.observe(ctx, e))
	}
	result.Err = worldBroke
	return g.broke(e.Tool, err)
}

// classify tells a world's refusal, which is a result, from its failure.
func classify(output any, err error) (record.Result, error) {
	if err == nil {
		return record.Result{Output: value.From(output)}, nil
	}
	if refusal, ok := errors.AsType[*world.Error](err); ok && refusal != nil {
		if refusal.Code == "" || refusal.Code == record.OK {
			return record.Result{}, fmt.Errorf("it refused with the code %q, which names no failure", refusal.Code)
		}
		return record.Result{Err: refusal}, nil
	}
	return record.Result{}, err
}

// observe reads the state, and sets in e how it differs from the last one.
func (g *Gate) observe(ctx context.Context, e *record.Event) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), observeTime)
	defer cancel()
	state, err := ask(ctx, g, "observing its state", func() (world.State, error) { return g.world.Observe(ctx) })
	if err != nil {
		return err
	}
	e.Diff, e.Ledger = world.Compare(g.state, state).Split(g.record.Ledgers)
	// What has happened is recorded all the same: the next call or reply is what stops.
	g.traffic += diffSize(e.Diff) + diffSize(e.Ledger)
	if len(e.Diff) > 0 && g.turn().Number > 0 {
		g.faults.past = new(g.state)
	}
	g.state = state
	return nil
}

// ask runs code of the world's that cannot be refused, and stops the trial if
// it fails.
func ask[T any](ctx context.Context, g *Gate, doing string, f func() (T, error)) (T, error) {
	result, err := bounded.Call(ctx, f)
	if err != nil {
		return result, g.broke(doing, err)
	}
	return result, nil
}

func (g *Gate) broke(doing string, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return g.stop(record.Error, "world_broke", fmt.Sprintf("The world did not answer in time (%s).", doing))
	}
	return g.stop(record.Error, "world_broke", fmt.Sprintf("The world broke (%s): %v", doing, err))
}
