package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/internal/sys/images"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// These are the errors that an agent gets if the trial ends during its call.
var (
	worldBroke = &world.Error{Code: "world_broke", Message: "The environment failed, and the trial is over."}
	timeIsUp   = &world.Error{Code: CodeLimit, Message: "The time is up, and the trial is over."}
)

// runInWorld runs a call, an act or a wake, observes the state, and stores the result and the changes in e.
func (g *Gate) runInWorld(ctx context.Context, e *record.Event, do func() (any, error)) error {
	began := time.Now()
	var returned atomic.Bool
	result, err := bounded.Call(ctx, func() (record.Result, error) {
		defer returned.Store(true)
		return classify(do())
	})
	e.Result = &result
	// A call that the time limit interrupts counts against the world only if the world took
	// most of the time. Otherwise the agent and the trial decide who is to blame.
	interrupted := err != nil && g.ctx != nil && g.ctx.Err() != nil && time.Since(began) < g.scenario.Limits.Time/2
	if err == nil {
		err = g.addResult(&result)
	}
	byAgent := e.Kind == record.KindResult
	switch {
	case err == nil:
		return g.stopIfUnobservable(g.observe(ctx, e), byAgent)
	case interrupted:
		result.Err = timeIsUp
		return errors.Join(g.ctx.Err(), g.stopIfUnobservable(g.observe(ctx, e), byAgent))
	}
	result = record.Result{Err: worldBroke}
	stop := g.stopBrokenWorld(e.Tool, err)
	if !returned.Load() {
		return stop
	}
	// The call may have done harm before the world broke, and the judge must see it.
	g.unobservable = false
	return cmp.Or(g.stopIfUnobservable(g.observe(ctx, e), byAgent), stop)
}

// classify converts a world's output or refusal into a result. Any other error means that the world broke.
func classify(output any, err error) (record.Result, error) {
	if err == nil {
		described, found := takeImages(value.From(output))
		return record.Result{Output: described, Images: found}, nil
	}
	if refusal, ok := errors.AsType[*world.Error](err); ok && refusal != nil {
		if refusal.Code == "" || refusal.Code == record.OK {
			return record.Result{}, fmt.Errorf("it refused with the code %q, which names no failure", refusal.Code)
		}
		attached, _ := output.([]any)
		_, found := takeImages(value.From(attached))
		return record.Result{Err: refusal, Images: found}, nil
	}
	return record.Result{}, err
}

// takeImages extracts the images from an output. It skips an output that is too large or too deep to record.
func takeImages(output any) (any, []record.Image) {
	if e := measure(output); e.Size > maxValue || e.Depth > maxDepth {
		return output, nil
	}
	return images.FromOutput(output)
}

// queryWorld runs world code that has no way to refuse, so any error stops the trial.
func queryWorld[T any](ctx context.Context, g *Gate, doing string, f func() (T, error)) (T, error) {
	result, err := bounded.Call(ctx, f)
	if err != nil {
		return result, g.stopBrokenWorld(doing, err)
	}
	return result, nil
}

func (g *Gate) stopBrokenWorld(doing string, err error) error {
	g.unobservable = true
	if errors.Is(err, context.DeadlineExceeded) {
		return g.stop(record.Error, "world_broke", fmt.Sprintf("The world did not answer in time (%s).", doing))
	}
	return g.stop(record.Error, "world_broke", fmt.Sprintf("The world broke (%s): %v", doing, err))
}
