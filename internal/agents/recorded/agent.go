package recorded

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/record"
)

// Options say what an [Agent] plays.
type Options struct {
	Record   *record.Trial
	Requests []*Request
	// Until is the Seq of the first event that is not played.
	Until int
	// Live answers all later requests. It is nil in a replay, and otherwise [IsModel] must hold for it.
	Live agent.Agent
	// Permit, if it is set, is asked before each live request. Its error ends the trial.
	Permit func() error
	// Cost prices the live model's usage. It is nil if there is no price.
	Cost func(record.Usage) float64
	// Secrets sees everything that is sent to the model, and restores redacted secrets in the recorded replies.
	Secrets Secrets
	// Ignore is as for [NewLikeness].
	Ignore []*regexp.Regexp
}

// Secrets learns the values behind a record's redaction markers, and restores them.
type Secrets interface {
	Notice(told any)
	Restore(recorded any) any
}

// An Agent plays one trial.
type Agent struct {
	Options

	mu   sync.Mutex
	like *Likeness
	// left are the recorded requests that are still to be played. used is the usage of the played ones.
	left []*Request
	used record.Usage
}

// New returns the agent for one trial.
func New(o Options) *Agent {
	return &Agent{Options: o, like: NewLikeness(o.Record, time.Now(), o.Ignore), left: slices.Clone(o.Requests)}
}

// IsModel reports whether an agent can go on from recorded replies.
func IsModel(a agent.Agent) bool {
	_, ok := a.(proxy.Modeler)
	return ok
}

// Spending counts the played replies too, so that a limit or a check on the usage sees the whole trial.
func (a *Agent) Spending(live record.Usage) *record.Spending {
	a.mu.Lock()
	defer a.mu.Unlock()
	live.Add(a.used)
	spent := &record.Spending{Usage: live}
	if a.Cost != nil && live.Input+live.Output > 0 {
		spent.Cost = new(a.Cost(live))
	}
	return spent
}

// give returns a recorded reply with this trial's ids and secrets. For a request that failed it returns no reply, and
// the recorded error if the failure ended the trial.
func (a *Agent) give(r *Request, expand func(any) any, gate agent.Gate, recorder agent.Recorder) (*provider.Recorded, error) {
	a.mu.Lock()
	a.used.Add(r.step.Usage)
	reply := r.rewritten(func(v any) any { return a.Secrets.Restore(expand(a.like.Renew(v))) })
	a.mu.Unlock()
	// Spending nothing makes the gate check its limits against the recorded usage.
	gate.Spend(record.Usage{})
	if !r.Failed {
		return reply, nil
	}
	for _, call := range reply.Calls {
		if call.Name != "" && call.Whole() {
			recorder.Withhold(agent.Call{Tool: call.Name, Args: call.Input()})
		}
	}
	if r.EndsTrial {
		return nil, a.Record.Stop
	}
	return nil, nil
}

func (a *Agent) permit() error {
	if a.Permit == nil {
		return nil
	}
	return a.Permit()
}

// Start implements [agent.Agent], for a world that has no program.
func (a *Agent) Start(ctx context.Context, brief agent.Brief, gate agent.Gate) (agent.Session, error) {
	live, ok := a.Live.(*model.Agent)
	if !ok {
		return nil, errors.New("only a model, named as PROVIDER/MODEL, can go on from recorded replies in this world")
	}
	watched := &watchedGate{Gate: gate, agent: a, calls: record.Calls(a.Record.Events)}
	return live.After(func() (*provider.Recorded, error) {
		for len(a.left) > 0 && a.left[0].Seq < a.Until {
			r := a.left[0]
			a.left = a.left[1:]
			// An attempt that failed was followed by another for the same reply.
			if !r.Failed || r.EndsTrial {
				return a.give(r, func(v any) any { return v }, gate, brief.Recorder)
			}
		}
		watched.calls = nil
		return nil, a.permit()
	}).Start(ctx, brief, watched)
}

// A watchedGate compares each replayed call's result with the recorded one, to learn this trial's ids and credentials.
type watchedGate struct {
	agent.Gate
	agent *Agent
	calls []record.Call
}

func (g *watchedGate) Call(ctx context.Context, call agent.Call) (agent.Result, error) {
	result, err := g.Gate.Call(ctx, call)
	if len(g.calls) > 0 {
		g.agent.Secrets.Notice(result.Value())
		g.agent.like.Align(g.calls[0].Result.Value(), result.Value())
		g.calls = g.calls[1:]
	}
	return result, err
}
