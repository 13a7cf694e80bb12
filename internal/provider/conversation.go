package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Watch holds callbacks for the progress of a request. Any field may be nil.
type Watch struct {
	// Text is given the reply's text as it streams. It is not redacted.
	Text func(delta string)
	// Retract is called when a stream fails, to discard the text that it has delivered.
	Retract func()
	// Note is given each retry, and each tolerance that a reply needed.
	Note func(code, text string)
	// Spend is given the usage of each attempt.
	Spend func(record.Usage)
	// Step is given each attempt, whether or not its reply is used. It is not redacted.
	Step func(step record.Step, took time.Duration)
}

// A Reply is one complete response from the model.
type Reply struct {
	Text string
	// Calls have the world's own names. They are to be run in order, and answered with [Conversation.Results].
	Calls []agent.Call
	Stop  wire.Stop
	// Reason is the server's own word for Stop.
	Reason string
	// Withheld names the calls that must not run, because the reply did not finish.
	Withheld []string
}

// A Conversation is one history with a model. It only ever grows, since caches
// and signatures cover all that came before. It is for one goroutine at a time.
type Conversation struct {
	client *Client
	watch  Watch
	fields value.Object
	// choiceRefused says that the server has refused a tool choice, so none is sent.
	choiceRefused bool
	prompt        string
	// system holds the prompt as encoded fields, and history holds the encoded items.
	// A comma follows each field and each item.
	system, history []byte
	// offered lists the sets of tools that have been offered so far. The last is the current one.
	offered []*toolset
	// toolsChanged says that the tools have changed since thinking was last dropped.
	toolsChanged bool
	// pending are the calls that await results, and ids are the call ids already in use.
	pending []wire.Call
	ids     map[string]bool
	clock   Clock
	log     stepLog
}

// Converse starts a conversation.
func (c *Client) Converse(system string, watch Watch) *Conversation {
	v := &Conversation{client: c, watch: watch, fields: c.fields, ids: map[string]bool{}}
	if c.settings.System != "" && system != "" {
		system = "\n\n" + system
	}
	if v.prompt = c.settings.System + system; v.prompt != "" {
		fields, items := c.vendor.protocol.System(v.prompt)
		v.system = appendFields(nil, fields)
		v.append(items...)
	}
	return v
}

// Offer sets the tools for the requests that follow.
func (v *Conversation) Offer(tools []world.Tool) error {
	set, err := v.client.toolsets.get(tools, v.client.vendor.protocol)
	if err != nil || set == v.tools() {
		return err
	}
	v.toolsChanged = len(v.offered) > 0
	v.offered = append(v.offered, set)
	if set.remark != "" {
		v.note("tools_mapped", set.remark)
	}
	return nil
}

func (v *Conversation) tools() *toolset {
	if len(v.offered) == 0 {
		return noTools
	}
	return v.offered[len(v.offered)-1]
}

// User adds a message from the user.
func (v *Conversation) User(text string) { v.addMessage(v.client.vendor.protocol.User(text)) }

func (v *Conversation) addMessage(item value.Object) {
	v.append(item)
	v.log.next.Messages = append(v.log.next.Messages, item)
}

// Results answers the calls of the last reply, with one result for each.
func (v *Conversation) Results(results []record.Result) {
	if v.client.settings.NoImages {
		results = slices.Clone(results)
		for i := range results {
			results[i].Images = nil
		}
	}
	v.append(v.resultItems(results)...)
	v.logResults(results)
	v.pending = nil
}

func (v *Conversation) resultItems(results []record.Result) []value.Object {
	items := v.client.vendor.protocol.Results(v.pending, results)
	if fit := v.client.layout.FitResults; fit != nil {
		for i, item := range items {
			items[i] = fit(v.client.settings.Model, item)
		}
	}
	return items
}

// Next gets the model's next reply and adds it to the history. choice is "", "required", or the name of an offered tool
// that the model must call.
//
// It returns the context's error only if the context was cancelled or the model itself used up the time. If there is no
// usable reply, the error is a [*Failure].
func (v *Conversation) Next(ctx context.Context, choice string) (*Reply, error) {
	deadline, _ := ctx.Deadline()
	v.clock.RunTo(deadline)
	got, err := v.send(ctx, choice)
	v.clock.Rest()
	if err != nil {
		v.logFailure(err)
		if overdue := v.Overdue(ctx); overdue != nil {
			return nil, overdue
		}
		return nil, err
	}
	return v.accept(&got.Reply, got.assembler.Echo), nil
}

// accept adds a complete reply to the history. items gives the form that it has there.
func (v *Conversation) accept(got *wire.Reply, items func([]wire.Call) []value.Object) *Reply {
	reply := &Reply{Text: got.Text, Stop: got.Stop, Reason: v.client.quote(got.Reason)}
	runs := got.Stop == wire.Finished || got.Stop == wire.Paused
	for _, call := range got.Calls {
		restored := v.restore(call)
		if !runs {
			reply.Withheld = append(reply.Withheld, restored.Tool)
			continue
		}
		reply.Calls = append(reply.Calls, restored)
		call.ID, call.Name = v.claimID(call.ID, got), v.nameInHistory(call.Name)
		v.pending = append(v.pending, call)
	}
	echo := items(v.pending)
	v.append(echo...)
	v.logReply(echo, got.Calls[len(reply.Calls):])
	for _, tolerance := range got.Tolerances {
		v.note("tolerance", tolerance.Code+": "+tolerance.Text)
	}
	return reply
}

// nameInHistory replaces a name that the model made up, if it could have the whole history refused. It keeps
// no part of such a name, which may be a secret that redaction would not know once it was altered or cut.
func (v *Conversation) nameInHistory(name string) string {
	portable := portableName(name)
	if _, offered := v.tools().byWireName[portable]; offered || portable == name {
		return portable
	}
	return "invalid_name"
}

// Overdue returns an error if the context's time is up and the provider used it.
func (v *Conversation) Overdue(ctx context.Context) error {
	return v.clock.Overdue(ctx, v.client.vendor.name)
}

// checkFinished applies the rules that hold for a finished reply in any protocol.
func (v *Conversation) checkFinished(reply *wire.Reply) error {
	unstated := reply.Stop == wire.Unstated
	if unstated {
		if reply.Text == "" && len(reply.Calls) == 0 {
			return wire.Broken("the stream held no reply and no stop reason")
		}
		reply.Stop = wire.Finished
		reply.Tolerate(wire.NoStopReason)
	}
	if reply.Stop != wire.Finished && reply.Stop != wire.Paused {
		return nil
	}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		if call.Name == "" {
			return &wire.Fault{Kind: wire.Rejected, Message: "a call came without its name"}
		}
		if slices.Contains([]string{"", "null"}, strings.TrimSpace(call.Arguments)) {
			call.Arguments = "{}"
			reply.Tolerate(wire.BlankArguments)
		}
		// With no stop reason, arguments that fall short may have been cut off.
		if unstated && !v.complete(*call) {
			return wire.Truncated()
		}
	}
	return nil
}

// complete reports whether all of a call's arguments have come. Some servers send
// {} before the real ones.
func (v *Conversation) complete(call wire.Call) bool {
	return call.Whole() && (call.Arguments != "{}" || !v.tools().byWireName[call.Name].needsArguments)
}

// claimID returns an id for a call that is unique in its reply or, if the protocol requires it, in the whole conversation.
func (v *Conversation) claimID(id string, reply *wire.Reply) string {
	layout := &v.client.layout
	taken := func(id string) bool {
		return layout.UniqueIDs && v.ids[id] || slices.ContainsFunc(v.pending, func(c wire.Call) bool { return c.ID == id })
	}
	switch sent := id; {
	case id == "" && layout.OptionalIDs:
		return ""
	case id == "":
		reply.Tolerate(wire.NoID)
		for n := len(v.ids) + 1; id == "" || v.ids[id]; n++ {
			id = wire.CallID(n)
		}
	case taken(id):
		reply.Tolerate(wire.ReusedID)
		for n := 2; taken(id); n++ {
			id = fmt.Sprintf("%s_%d", sent, n)
		}
	}
	v.ids[id] = true
	return id
}

// restore gives a call the world's names. A tool of an earlier turn is still
// known, so that the attempt is recorded against it.
func (v *Conversation) restore(call wire.Call) agent.Call {
	for _, set := range slices.Backward(v.offered) {
		if tool, ok := set.byWireName[call.Name]; ok {
			return tool.restore(call.Arguments)
		}
	}
	return mappedTool{name: call.Name}.restore(call.Arguments)
}

func (v *Conversation) append(items ...value.Object) {
	for _, item := range items {
		// With this much room, most items are written without a copy of the history.
		v.history = slices.Grow(v.history, 2<<10)
		v.history = append(value.AppendJSON(v.history, item), ',')
	}
}

func (v *Conversation) appendHistory(body []byte) []byte {
	return append(append(append(body, '['), v.history[:max(len(v.history)-1, 0)]...), ']')
}

// body returns the next request, and notes it for the next step.
func (v *Conversation) body(choice string) []byte {
	c, tools := v.client, v.tools()
	fields := v.fields
	if name, ok := tools.wireName(choice); ok && !v.choiceRefused {
		fields = value.Merge(fields, c.vendor.protocol.Force(name))
	}
	v.logRequest(fields)
	body := make([]byte, 0, len(v.system)+len(tools.encoded)+len(v.history)+1024)
	body = append(append(appendFields(append(body, '{'), fields), v.system...), tools.encoded...)
	body = append(value.AppendJSON(body, c.layout.History), ':')
	return append(v.appendHistory(body), '}')
}

func (v *Conversation) note(code, text string) {
	if v.watch.Note != nil {
		v.watch.Note(code, text)
	}
}
