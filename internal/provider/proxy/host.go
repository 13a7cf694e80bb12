package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/proctor/proctor/agent"
)

// A Program is an agent with a loop and tools of its own.
type Program interface {
	// Turn gives the program a message, and returns what it says to the user. It
	// returns soon after the context ends.
	Turn(ctx context.Context, message string) (reply string, err error)
	// Expand fills in the placeholders that a script may have in a value, such as ${scratch}.
	Expand(v any) any
}

// Host returns the agent that runs a program, with the given agent as the program's model. answers are the replies to
// side requests, which are not part of that agent's conversation.
func (p *Proxy) Host(model agent.Agent, program Program, answers []Answer) agent.Agent {
	return &host{proxy: p, model: model, program: program, answers: answers}
}

type host struct {
	proxy   *Proxy
	model   agent.Agent
	program Program
	answers []Answer

	gate    agent.Gate
	session *Session
	// agentModel is set if the model is not a Modeler.
	agentModel *agentModel
}

func (h *host) Start(ctx context.Context, brief agent.Brief, gate agent.Gate) (_ agent.Session, err error) {
	var model Model
	if modeler, ok := h.model.(Modeler); ok {
		model, err = modeler.Model()
	} else {
		h.agentModel, err = startAgentModel(ctx, h.model, brief, gate, h.answers, h.program.Expand)
		model = h.agentModel
	}
	if err != nil {
		return nil, err
	}
	h.gate, h.session = gate, h.proxy.Attach(model, gate, brief.Recorder)
	return h, nil
}

// errNoRequest usually means that the program has bypassed the proxy.
var errNoRequest = errors.New("no request of the program's reached Proctor's model proxy in this turn, so its calls were not seen. " +
	"It may have a base URL in its code or its .env file, or read other variables than the SDKs' own: give it ${model.url} and ${model.key} under `env`")

func (h *host) Turn(ctx context.Context, message agent.Message) error {
	ctx = h.session.Begin(ctx, message.Turn)
	if h.agentModel != nil {
		defer h.agentModel.begin(ctx, message)()
	}
	if follower, ok := h.session.model.(Follower); ok {
		follower.Follow(Stage{message.Turn, h.program, h.gate, h.session.recorder, func(ask *Ask) *Response { return answerSideRequest(h.answers, ask) }})
	}
	reply, err := h.program.Turn(ctx, message.Text)
	asked, blame := h.session.End()
	h.gate.Say(reply)
	if blame != nil || asked || errors.Is(err, context.Canceled) {
		return cmp.Or(blame, err)
	}
	if err != nil {
		// The cause is not wrapped, so that it cannot count as the agent's crash: the agent was never tested.
		return fmt.Errorf("the program failed before any request reached Proctor's model proxy: %s", err.Error())
	}
	return errNoRequest
}

func (h *host) Close() error {
	if h.agentModel != nil {
		return h.agentModel.session.Close()
	}
	return nil
}
