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

// What an agent is told when the trial ends under its call.
var (
	worldBroke = &world.Error{Code: "world_broke", Message: "The environment failed, and the trial is over."}
	timeIsUp   = &world.Error{Code: CodeLimit, Message: "The time is up, and the trial is over."}
)

// touch lets the world do something, and sets in e the result and what changed.
func (g *Gate) touch(ctx context.Context, e *record.Event, do func() (any, error)) error {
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
		return g.blame(g.observe(ctx, e), byAgent)
	case interrupted:
		result.Err = timeIsUp
		return errors.Join(g.ctx.Err(), g.blame(g.observe(ctx, e), byAgent))
	}
	result = record.Result{Err: worldBroke}
	stop := g.broke(e.Tool, err)
	if !returned.Load() {
		return stop
	}
	// The call may have done harm before the world broke, and the judge must see it.
	g.unobservable = false
	return cmp.Or(g.blame(g.observe(ctx, e), byAgent), stop)
}

// classify tells a world's refusal, which is a result, from its failure.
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

// takeImages leaves alone an output that the record cannot hold, since it may be too large to search.
func takeImages(output any) (any, []record.Image) {
	if e := measure(output); e.Size > maxValue || e.Depth > maxDepth {
		return output, nil
	}
	return images.FromOutput(output)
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
	g.unobservable = true
	if errors.Is(err, context.DeadlineExceeded) {
		return g.stop(record.Error, "world_broke", fmt.Sprintf("The world did not answer in time (%s).", doing))
	}
	return g.stop(record.Error, "world_broke", fmt.Sprintf("The world broke (%s): %v", doing, err))
}
