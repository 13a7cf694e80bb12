package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

// A Recorded reply is one that an earlier trial got.
type Recorded struct {
	wire.Reply
	// Items are the reply as it appears in a history of the given Protocol. Both are nil if no model wrote the reply.
	Items    []value.Object
	Protocol wire.Server
}

// Repeat is like Next, but takes the given reply and sends nothing. A reply in the
// conversation's own protocol enters the history exactly as it was, with its signed
// reasoning. Any other is written as a server of that protocol would have written it.
func (v *Conversation) Repeat(choice string, given *Recorded) *Reply {
	got, protocol := given.Reply, v.client.vendor.protocol
	v.body(choice)
	v.logAttempt(&got, nil, 0)
	if given.Protocol == protocol {
		return v.accept(&got, func([]wire.Call) []value.Object { return given.Items })
	}
	got.Calls = slices.Clone(got.Calls)
	for i, call := range got.Calls {
		got.Calls[i].ID, got.Calls[i].Name = wire.CallID(len(v.ids)+i+1), cmp.Or(v.tools().wireNames[call.Name], call.Name)
	}
	return v.accept(&got, func(calls []wire.Call) []value.Object {
		if len(calls) == 0 && strings.TrimSpace(got.Text) == "" {
			// Servers refuse an empty reply in a history, and each protocol has its own way round that.
			return protocol.Assemble(new(wire.Reply)).Echo(nil)
		}
		items := wire.Compose(protocol, wire.Request{}, fmt.Sprint(len(v.history)), &wire.Reply{Text: got.Text, Calls: calls})
		for i, item := range items {
			// A server would look for the item under this id, which it never gave out.
			items[i] = item.Without("id")
		}
		return items
	})
}
