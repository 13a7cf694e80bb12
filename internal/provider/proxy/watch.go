package proxy

import (
	"context"
	"io"
	"net/http"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider/wire"
)

// A Watcher is the [Model] of a program whose calls reach the gate by another way, such
// as MCP. Its responses come from a server.
type Watcher interface {
	Model
	// Replied is told of each reply before the program gets any call of it.
	Replied(ask *Ask, reply *wire.Reply)
}

// Watch is like [Proxy.Attach], but the session decides no calls, counts no steps and changes no bytes. It records the
// requests and their usage, and tracks the provider's faults.
func (p *Proxy) Watch(watcher Watcher, gate agent.Gate, recorder agent.Recorder) *Session {
	s := &Session{model: watcher, watcher: watcher, gate: gate, recorder: recorder}
	p.session.Store(s)
	return s
}

// idle stands in for a turn when a watched program asks its model between turns,
// for example to update its notes. Nothing waits for such a request.
func idle() *turn {
	t := &turn{serving: 1, quiet: make(chan struct{})}
	t.ctx, t.halt = context.WithCancelCause(context.Background())
	return t
}

// watch serves a request for a reply, and records it as a step.
func (x *exchange) watch(ctx context.Context) error {
	x.requestKey = digest(x.ask.History)
	x.out.start("")
	got, err := x.takeStep(ctx)
	if got != nil {
		x.watcher.Replied(x.ask, &got.Reply)
	}
	if err != nil {
		return err
	}
	// The calls were held back until here, so that the step comes before them in the record.
	if x.out.body != nil {
		_, _ = x.out.Write(x.out.held)
		if _, err = io.Copy(&x.out, x.out.body); err == nil {
			return nil
		}
	}
	x.out.fail(http.StatusBadGateway, "The provider cannot be reached.")
	return nil
}
