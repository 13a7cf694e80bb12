package starlark

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.starlark.net/starlark"

	"github.com/proctor/proctor/internal/eval/meter"
	"github.com/proctor/proctor/internal/eval/starview"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An instance is the world of one trial. Copying it gives an independent world.
type instance struct {
	*program
	state    world.State
	clock    time.Time
	maxSteps uint64
	// grown is by how many bytes the state is larger than its seed.
	grown int
}

var _ world.Historian = (*instance)(nil)

func (w *instance) Call(ctx context.Context, tool string, args value.Object) (any, error) {
	return w.run(ctx, find(w.tools, tool), args)
}

func (w *instance) Act(ctx context.Context, act string, args value.Object) (any, error) {
	return w.run(ctx, find(w.acts, act), args)
}

func (w *instance) CallAt(ctx context.Context, past world.State, tool string, args value.Object) (any, error) {
	earlier := *w
	earlier.state = past
	return earlier.Call(ctx, tool, args)
}

func (w *instance) Observe(context.Context) (world.State, error) { return w.state, nil }

func (w *instance) Close() error { return nil }

// run calls a tool or an act. Its changes are kept only if it returns without an error.
func (w *instance) run(ctx context.Context, op *operation, args value.Object) (any, error) {
	if op == nil {
		return nil, errors.New("it has no such tool or act")
	}
	thread, done := newThread(ctx, w.maxSteps)
	defer done()
	clock := w.clock
	thread.SetLocal(clockKey, &clock)

	state := starview.Of(w.state)
	named := starview.Of(withIntegers(args, op.schema)).(*starview.Dict).Items()
	returned, err := starlark.Call(thread, op.fn, starlark.Tuple{state}, named)
	if refusal, ok := errors.AsType[*world.Error](err); ok {
		if err := checkResult(refusal.Message); err != nil {
			return nil, valueError(op.fn, "its refusal", err)
		}
		return nil, refusal
	} else if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, withLines(err)
	}
	after, err := starview.Value(state)
	var grown int
	if err == nil {
		grown, err = growth(w.grown, w.state, after.(world.State))
	}
	if err != nil {
		return nil, valueError(op.fn, "state", err)
	}
	result, err := starview.Value(returned)
	if err == nil {
		err = checkResult(result)
	}
	if err != nil {
		return nil, valueError(op.fn, "its result", err)
	}
	w.state, w.clock, w.grown = after.(world.State), clock, grown
	return result, nil
}

// The keys of a thread's local values.
const (
	contextKey = "context"
	clockKey   = "clock"
)

type meterKey struct{}

// newThread returns a thread that is cancelled when ctx ends, after maxSteps, or when it uses too
// much memory. Call done when it has finished.
func newThread(ctx context.Context, maxSteps uint64) (thread *starlark.Thread, done func()) {
	// The interpreter has no hook for a call, so the depth is looked at every so many steps.
	const stride = 1000
	// A thread that another one starts, to load a file or to fill an index, shares that one's meter.
	m, shared := ctx.Value(meterKey{}).(*meter.Meter)
	if !shared {
		m = meter.ForProgram(ctx)
		ctx = context.WithValue(ctx, meterKey{}, m)
	}
	thread = &starlark.Thread{
		// Standard output is for results, and nothing that is printed is redacted.
		Print: func(*starlark.Thread, string) {},
		OnMaxSteps: func(t *starlark.Thread) {
			switch err := m.Steps(stride); {
			case err != nil:
				t.Cancel(err.Error())
			case t.Steps >= maxSteps:
				t.Cancel(fmt.Sprintf("it ran for more than %d steps; look for a loop that never ends", maxSteps))
			case t.CallStackDepth() > maxCallDepth:
				t.Cancel(fmt.Sprintf("its calls are nested more than %d deep; look for a recursion that never ends", maxCallDepth))
			}
			t.SetMaxExecutionSteps(min(t.Steps+stride, maxSteps))
		},
	}
	thread.SetMaxExecutionSteps(min(stride, maxSteps))
	thread.SetLocal(contextKey, ctx)
	thread.SetLocal(meter.Name, m)
	stop := context.AfterFunc(ctx, func() { thread.Cancel("it was interrupted") })
	return thread, func() {
		stop()
		if !shared {
			m.Close()
		}
	}
}
