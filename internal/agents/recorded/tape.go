// Package recorded is the agent that gives the model replies of a stored trial again. It
// serves the program of an app world, or Proctor's own tool loop. A replay plays all
// the replies, and a fork plays the first ones and then goes on with a live model.
package recorded

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/chat"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Request is one of a trial's requests to its model, with the reply.
type Request struct {
	// Number counts the trial's requests from 1. Seq and Turn are those of its event.
	Number, Seq, Turn int
	// Gist is what the model was told, in a form that can be compared.
	Gist value.Object
	// Failed is true if there was no usable reply. EndsTrial is true if that ended the trial.
	Failed, EndsTrial bool

	step *record.Step
	// previous is the id of the response, stored on the server, that this request continued.
	previous string
	reply    provider.Recorded
}

// emptyReplyText stands for an empty reply in a history of Chat Completions.
var emptyReplyText = chat.Protocol{}.Assemble(new(wire.Reply)).Echo(nil)[0].Text("content")

// Requests returns a record's requests. An error means that the record does not hold them all.
func Requests(rec *record.Trial) (requests []*Request, _ error) {
	bodies, err := rec.Requests()
	if err != nil {
		return nil, err
	}
	for _, e := range rec.Events {
		if e.Step == nil {
			continue
		}
		body, items := bodies[len(requests)], wire.Objects(e.Step.Reply)
		protocol := provider.ProtocolOf(body, items)
		r := &Request{
			Number: len(requests) + 1, Seq: e.Seq, Turn: e.Turn, Gist: gist(body, keepsSettings(rec)), Failed: e.Step.Error != "",
			step: e.Step, previous: protocol.Request("", body).Previous, reply: provider.Recorded{Items: items, Protocol: protocol},
		}
		var parts []wire.Part
		for _, item := range items {
			parts = append(parts, r.reply.Protocol.Parts(item)...)
		}
		r.reply.Reply = replyOf(parts)
		r.reply.Reasoning, r.reply.Reason = e.Step.Reasoning, e.Step.StopReason
		if e.Step.CutShort {
			r.reply.Stop = wire.Length
		} else if e.Step.StopReason == "pause_turn" {
			r.reply.Stop = wire.Paused
		}
		for _, call := range e.Step.Unrun {
			r.reply.Calls = append(r.reply.Calls, wireCall(call.Tool, call.Args))
		}
		r.EndsTrial = r.Number == len(bodies) && rec.Stop != nil && rec.Stop.Code == "malformed_reply"
		requests = append(requests, r)
	}
	return requests, nil
}

// keepsSettings reports whether a record has the settings that its program sent. A
// model that was named in place of the program's has put its own into each request.
func keepsSettings(rec *record.Trial) bool {
	return rec.Agent == "app" || rec.Agent == "scripted" || strings.HasPrefix(rec.Agent, "scripted/")
}

func replyOf(parts []wire.Part) (reply wire.Reply) {
	for _, part := range parts {
		if part.Text != emptyReplyText {
			reply.Text += part.Text
		}
		if part.Call != nil {
			call := *part.Call
			// In a history, arguments that were not a JSON object are wrapped as {"invalid_arguments": TEXT}.
			if input := call.Input(); input.Len() == 1 && input.Text("invalid_arguments") != "" {
				call.Arguments = input.Text("invalid_arguments")
			}
			reply.Calls = append(reply.Calls, call)
		}
	}
	return reply
}

func wireCall(tool string, args any) wire.Call {
	text, isText := args.(string)
	if !isText && args != nil {
		text = value.JSON(args)
	}
	return wire.Call{Name: tool, Arguments: text}
}

// Reply returns the text and the calls of the model's reply.
func (r *Request) Reply() (text string, calls []record.UnrunCall) {
	for _, call := range r.reply.Calls {
		calls = append(calls, record.UnrunCall{Tool: call.Name, Args: call.Input()})
	}
	return r.reply.Text, calls
}

// FromEvents returns the replies with which a model would have done what the agent of a
// record did. It is for an agent whose requests the record does not hold, such as a script.
func FromEvents(rec *record.Trial) (requests []*Request) {
	// open is the reply that has had no call yet.
	var open *Request
	begin := func(e record.Event) {
		open = &Request{Number: len(requests) + 1, Seq: e.Seq, Turn: e.Turn, step: &record.Step{}}
		requests = append(requests, open)
	}
	for _, e := range rec.Events {
		switch {
		case e.Kind == record.KindUser, e.Kind == record.KindWake && e.Text != "":
			begin(e)
		case open == nil:
		case e.Kind == record.KindReply:
			open.reply.Text = strings.TrimSpace(open.reply.Text + "\n\n" + e.Text)
		case e.Kind == record.KindCall:
			open.reply.Calls = []wire.Call{wireCall(e.Tool, e.Args)}
			begin(e)
		}
	}
	return requests
}

// rewritten returns a copy of the reply in which each text has passed through change.
func (r *Request) rewritten(change func(any) any) *provider.Recorded {
	reply := r.reply
	reply.Text, reply.Calls, reply.Items = change(reply.Text).(string), slices.Clone(reply.Calls), slices.Clone(reply.Items)
	for i := range reply.Calls {
		reply.Calls[i].Arguments = inJSON(reply.Calls[i].Arguments, change)
	}
	for i, item := range reply.Items {
		reply.Items[i] = walk.MapTexts(item, nil, func(text string) string { return inJSON(text, change) }).(value.Object)
	}
	return &reply
}

// inJSON changes a text that may hold a JSON object, in which a secret has to be escaped.
func inJSON(text string, change func(any) any) string {
	var object value.Object
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || object.UnmarshalJSON([]byte(text)) != nil {
		return change(text).(string)
	}
	if changed := change(object); !value.Equal(changed, object) {
		return value.JSON(changed)
	}
	return text
}
