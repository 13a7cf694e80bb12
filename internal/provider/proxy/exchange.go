package proxy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An exchange serves one request from the program. If the gate refuses all the calls of a reply, the model is asked
// again within the same exchange.
type exchange struct {
	*Session
	turn *turn
	ask  *Ask
	out  outlet
	// requestKey identifies the request, and is the same for the program's retries of it.
	requestKey string
	// sent is when the model was last asked.
	sent time.Time
}

// A reply is one response from the model.
type reply struct {
	wire.Reply
	// items are the reply as it appears in the model's history.
	items []value.Object
	// usable is true if the reply is complete and the program is still waiting for it.
	usable bool
}

// answer serves a request for a reply. An error ends the turn.
func (x *exchange) answer(ctx context.Context) (err error) {
	ask, own := x.ask, x.ask.Request
	x.requestKey = digest(own.History)
	p := new(patch)
	x.locked(func() {
		x.replies++
		x.out.start(fmt.Sprintf("%05d", x.replies))
		if own.Thread {
			ask.inherited = x.history.tools[own.Previous]
			own.Tools = slices.Concat(own.Tools, ask.inherited)
			ask.Tools = own.Tools
		}
		err = x.history.restore(ask)
		// The program is trying again, and what the gate refused before stays in the conversation.
		p.hidden = x.history.unanswered[x.requestKey]
	})
	if err != nil {
		return err
	}
	offered := make([]world.Tool, len(own.Tools))
	for i, tool := range own.Tools {
		offered[i] = world.Tool{Name: tool.Name, Description: tool.Description}
	}
	if withheld := x.recorder.Offer(offered); len(withheld) > 0 && !own.Thread {
		ask.setBody(ask.Protocol.Withhold(ask.Body, withheld))
	}
	// kept counts the hidden items that the server has already stored.
	before, kept := ask.History, 0
	for {
		if len(p.hidden) > 0 {
			if ask.Body.Get("conversation") != nil {
				return errors.New("the gate refused a call, and cannot tell the model so in a `conversation` that the provider keeps; have the program use previous_response_id or send its history")
			}
			ask.setHistory(slices.Concat(before, p.hidden[kept:]))
			x.out.takeOver()
			x.out.dropText()
		}
		got, err := x.next(ctx)
		if got == nil {
			return err
		}
		if err := x.decide(p, got, offered); err != nil {
			return err
		}
		if len(p.given) > 0 || len(got.Calls) == 0 {
			x.deliver(p, got, own)
			return nil
		}
		if ask.Results, err = p.finish(nil); err != nil {
			return err
		}
		if own.Thread {
			// A reply that came from no server has no id.
			ask.Continue(cmp.Or(got.ID, ask.Previous))
			before, kept = nil, len(p.hidden)+len(got.items)
		}
		p = &patch{hidden: slices.Concat(p.hidden, got.items, ask.Protocol.Results(got.Calls, ask.Results))}
		x.locked(func() { x.history.unanswered[x.requestKey] = p.hidden })
	}
}

func digest(history []value.Object) string {
	sum := sha256.Sum256(value.AppendJSON(nil, value.From(history)))
	return string(sum[:])
}

// decide submits a reply's calls to the gate, and stores the allowed ones in p.given.
func (x *exchange) decide(p *patch, got *reply, offered []world.Tool) (err error) {
	if p.calls = got.Calls; len(got.Calls) == 0 {
		return nil
	}
	calls := make([]agent.Call, len(got.Calls))
	for i, call := range got.Calls {
		calls[i] = Attempt(call)
	}
	if p.permit, err = x.recorder.Permit(offered, calls); err != nil {
		return err
	}
	for i, call := range got.Calls {
		if p.permit.Runs(i) {
			p.given = append(p.given, call)
		}
	}
	return nil
}

// Attempt returns a model's call in the form that the gate takes.
func Attempt(call wire.Call) agent.Call {
	return agent.Call{Tool: call.Name, Args: agent.ParseArgs(cmp.Or(strings.TrimSpace(call.Arguments), "{}"))}
}

// ambiguous lists the stream quirks from which an SDK might read different calls than the gate saw.
var ambiguous = []wire.Tolerance{wire.NoIndex, wire.SharedIndex, wire.SplitCall, wire.Cumulative, wire.Placeholder}

// deliver completes the program's response, and notes how to find the reply in later
// requests. It holds the lock for both, since the next request may come at once.
func (x *exchange) deliver(p *patch, got *reply, own wire.Request) {
	if len(p.given) < len(p.calls) || slices.ContainsFunc(got.Tolerances, func(t wire.Tolerance) bool { return slices.Contains(ambiguous, t) }) {
		x.out.takeOver()
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	items := x.out.finish(got, p.given)
	p.trueID, p.id, p.text = got.ID, got.ID, strings.TrimSpace(string(x.out.text))
	if x.out.writing {
		p.reply, p.id = got.items, x.out.writer.ID()
	}
	if x.ask.Body.Has("thread") {
		x.history.tools[p.id] = own.Tools
	}
	x.history.add(x.requestKey, p, x.ask.Protocol, own.History, items)
}

// next asks the model for a reply. If there is no usable reply it returns nil, and either returns an error or has
// already reported the failure to the program.
func (x *exchange) next(ctx context.Context) (*reply, error) {
	if err := x.gate.Step(); err != nil {
		return nil, err
	}
	got, err := x.takeStep(ctx)
	if got == nil || got.usable {
		return got, err
	}
	// A retry must not erase what the model tried to do.
	for _, call := range got.Calls {
		if call.Name != "" && call.Whole() {
			x.recorder.Withhold(Attempt(call))
		}
	}
	if err == nil {
		x.out.fail(http.StatusBadGateway, "The model's reply cannot be used.")
	}
	return nil, err
}

// takeStep asks the model once, and records that as a step. An error ends the turn.
func (x *exchange) takeStep(ctx context.Context) (*reply, error) {
	got := new(reply)
	response, err := x.send(ctx)
	switch {
	case err != nil:
	case response.HTTP != nil:
		// A session that only watches still has the rest of the response to pass on.
		context.AfterFunc(ctx, func() { response.HTTP.Body.Close() })
		err = x.receive(response, got)
		got.Usage.Requests = 1
		x.gate.Spend(got.Usage)
	default:
		got.Reply, got.items = response.Reply, response.Items
		x.compose(got)
	}
	fault, isFault := errors.AsType[*wire.Fault](err)
	if err != nil && !isFault && ctx.Err() == nil {
		return nil, err
	}
	x.locked(func() { x.recorder.RecordStep(x.steps.step(x.ask, got, err), time.Since(x.sent)) })
	x.noteOutcome(ctx, fault)
	if isFault && fault.Kind == wire.Malformed {
		return got, provider.Malformed(fault)
	}
	got.usable = err == nil && ctx.Err() == nil
	return got, nil
}

func (x *exchange) send(ctx context.Context) (*Response, error) {
	x.sent = time.Now()
	x.locked(x.blame.clock.Listen)
	return x.model.Answer(ctx, x.ask)
}

// noteOutcome notes how a request to the model ended.
func (x *exchange) noteOutcome(ctx context.Context, fault *wire.Fault) {
	x.mu.Lock()
	defer x.mu.Unlock()
	switch {
	case x.turn.ctx.Err() != nil:
		// Do not stop the clock: Overdue needs to see the pause during which the time ran out.
		return
	case ctx.Err() != nil:
		x.blame.abandoned(x.requestKey, x.sent)
	case fault != nil:
		x.blame.failed(x.requestKey, x.sent, fault.Kind, errors.New(fault.Message))
	default:
		x.blame.succeeded(x.turn.ctx, x.requestKey, x.sent)
	}
	x.blame.clock.StopListening(fault == nil)
}

// receive reads a server's response into got, and passes on as much of it as it may.
func (x *exchange) receive(response *Response, got *reply) error {
	if response.HTTP.StatusCode != http.StatusOK {
		return response.explain(x.refused(response))
	}
	err := x.out.read(response.HTTP, got, func() { x.locked(x.blame.clock.Hear) })
	switch fault, isFault := errors.AsType[*wire.Fault](err); {
	case x.watcher != nil && (!isFault || fault.Unchecked):
		// A session that only watches does not decide calls, so a call in an unsupported form is not a fault.
		return nil
	case isFault:
		return response.explain(fault)
	}
	// Only a response that was read to its end leaves a connection that can be used again.
	x.out.readRest(response.HTTP.Body)
	return err
}

// refused passes an error response on, so that the program's SDK treats it as it would in production.
func (x *exchange) refused(response *Response) *wire.Fault {
	// The status is worth reporting even if the body cannot be read.
	body, _ := io.ReadAll(io.LimitReader(response.HTTP.Body, 64<<10))
	x.out.passError(response.HTTP, response.Client.Hide(string(body)))
	return wire.Classify(response.HTTP.StatusCode, response.HTTP.Header, body)
}

// compose fills in the ids and history items of a reply that did not come from a server, such as a script's.
func (x *exchange) compose(got *reply) {
	x.out.takeOver()
	x.out.text = append(x.out.text, got.Text...)
	if got.items != nil {
		return
	}
	var number int
	x.locked(func() { x.replies++; number = x.replies })
	for i := range got.Calls {
		got.Calls[i].ID = cmp.Or(got.Calls[i].ID, wire.CallID(number))
	}
	got.ID, got.items = "", wire.Compose(x.ask.Protocol, x.ask.Request, fmt.Sprintf("%05d", number), &got.Reply)
}

// passThrough serves a request that is not for a reply, such as one for embeddings.
func (x *exchange) passThrough(ctx context.Context) error {
	x.requestKey = x.ask.HTTP.URL.Path
	response, err := x.send(ctx)
	fault, isFault := errors.AsType[*wire.Fault](err)
	switch {
	case isFault || err != nil && ctx.Err() != nil:
		x.out.fail(http.StatusBadGateway, "The provider cannot be reached.")
	case err != nil:
		return err
	case response.HTTP == nil:
		x.out.passJSON(response.JSON)
	case response.HTTP.StatusCode >= http.StatusBadRequest:
		defer response.HTTP.Body.Close()
		// A program may well ask for something that its server does not have.
		if refusal := x.refused(response); refusal.Kind != wire.Rejected {
			fault = response.explain(refusal)
		}
	default:
		defer response.HTTP.Body.Close()
		x.out.passAll(response.HTTP)
	}
	x.noteOutcome(ctx, fault)
	return nil
}
