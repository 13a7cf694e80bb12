package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

// noIndex stands for the index of a fragment that has none.
const noIndex = -1

// A fragment is one entry of a delta's tool_calls.
type fragment struct {
	index               int64
	id, name, arguments string
	// extra holds the fields that the protocol does not define.
	extra value.Object
}

func readFragment(entry value.Object, reply *wire.Reply) fragment {
	function := entry.Object("function")
	f := fragment{index: noIndex, id: entry.Text("id"), name: function.Text("name"), arguments: wire.Fragment(function.Get("arguments"), reply)}
	if index, ok := value.Int(entry.Get("index")); ok {
		f.index = index
	} else {
		reply.Tolerate(wire.NoIndex)
	}
	for key, v := range entry.All() {
		if v != nil && key != "index" && key != "id" && key != "type" && key != "function" {
			f.extra = f.extra.With(key, v)
		}
	}
	return f
}

func (f fragment) opensObject() bool { return strings.HasPrefix(strings.TrimSpace(f.arguments), "{") }

// A draft is a call that is still being received.
type draft struct {
	id, name  string
	arguments wire.Arguments
	// extra holds the fields that a server wants back, such as a signature.
	extra value.Object
	// namedAgain is true if the name came again after the arguments were complete. That is either a repeat or the start
	// of another call.
	namedAgain bool
}

// drafts sorts fragments into calls. The protocol says that the index decides,
// but servers omit it, share it and change it, and do the same with ids.
type drafts struct {
	reply   *wire.Reply
	list    []*draft
	byIndex map[int64]*draft
	byID    map[string]*draft
}

func (d *drafts) add(f fragment) {
	if d.byIndex == nil {
		d.byIndex, d.byID = map[int64]*draft{}, map[string]*draft{}
	}
	call, isNew := d.place(f)
	if isNew {
		if f.index != noIndex && d.byIndex[f.index] != nil {
			d.reply.Tolerate(wire.SharedIndex)
		}
		next := &draft{id: f.id, name: f.name}
		if f.name == "" && call != nil {
			next.id, next.name = call.id, call.name
		}
		call, d.list = next, append(d.list, next)
	} else {
		d.identify(call, f)
	}
	d.byIndex[f.index] = call
	if call.id != "" {
		d.byID[call.id] = call
	}
	call.arguments.Add(f.arguments)
	d.reply.Produced += len(f.name) + len(f.arguments)
	call.extra = value.Merge(call.extra, f.extra)
}

// place returns the call that f continues or, if f opens one, the call that it
// would otherwise have continued.
func (d *drafts) place(f fragment) (call *draft, isNew bool) {
	here := d.byIndex[f.index]
	if f.index == noIndex && len(d.list) > 0 {
		here = d.list[len(d.list)-1]
	}
	known := d.byID[f.id]
	switch {
	case known != nil && here != nil && here.id == f.id:
		return here, here.endsBefore(f)
	case known != nil:
		// The same id under another index is either the rest of that call, or a second call that reuses the id.
		if f.name != "" && known.name != "" && (f.name != known.name || known.arguments.Whole()) {
			return known, true
		}
		if f.index != noIndex && here == nil {
			d.reply.Tolerate(wire.SplitCall)
		}
		return known, false
	case here == nil:
		return nil, true
	case f.id != "" && here.id != "" && f.name != "" && here.name != "":
		// A new id with a name opens a call, unless it plainly goes on with
		// this one's arguments.
		goesOn := f.name == here.name && f.arguments != "" && !f.opensObject() && !here.arguments.Blank() && !here.arguments.Whole()
		return here, !goesOn
	}
	return here, here.endsBefore(f)
}

// endsBefore reports whether f opens another call, though neither its id nor its
// index says so.
func (c *draft) endsBefore(f fragment) bool {
	switch {
	case c.name == "" || f.name == "" && !c.namedAgain:
		return false
	case f.name != "" && f.name != c.name:
		// Before any arguments, another name is the rest of this one.
		return !c.arguments.Blank()
	}
	return f.opensObject() && c.arguments.Whole() && (!c.arguments.Empty() || f.arguments == "{}")
}

// identify takes the id and the name from a fragment that continues a call.
func (d *drafts) identify(call *draft, f fragment) {
	call.id = cmp.Or(call.id, f.id)
	if f.id != "" && f.id != call.id {
		d.reply.Tolerate(wire.ChangingID)
	}
	switch f.name {
	case "":
	case call.name:
		d.reply.Tolerate(wire.RepeatedName)
		call.namedAgain = call.arguments.Whole()
	default:
		d.reply.Tolerate(wire.LateName)
		call.name += strings.TrimPrefix(f.name, call.name)
	}
}

// finish returns the calls. It drops empty and duplicate drafts, so that d.list matches the result.
func (d *drafts) finish() []wire.Call {
	var calls []wire.Call
	seen := map[wire.Call]bool{}
	d.list = slices.DeleteFunc(d.list, func(c *draft) bool {
		call := wire.Call{ID: c.id, Name: c.name, Arguments: c.arguments.Text(d.reply)}
		switch {
		case call.Name == "" && c.arguments.Blank():
			d.reply.Tolerate(wire.EmptyCall)
			return true
		case call.ID != "" && (seen[call] || c.arguments.Blank() && seen[wire.Call{ID: call.ID, Name: call.Name}]):
			d.reply.Tolerate(wire.SplitCall)
			return true
		}
		seen[call], seen[wire.Call{ID: call.ID, Name: call.Name}] = true, true
		calls = append(calls, call)
		return false
	})
	return calls
}

// finishWith is finish, followed by the legacy calls. Some gateways send one call in
// both forms, and then it counts once.
func (d *drafts) finishWith(legacy *drafts) []wire.Call {
	calls := d.finish()
	current := calls
	for i, call := range legacy.finish() {
		if !slices.ContainsFunc(current, func(c wire.Call) bool { return c.Name == call.Name && value.Equal(c.Input(), call.Input()) }) {
			d.reply.Tolerate(wire.LegacyCall)
			calls, d.list = append(calls, call), append(d.list, legacy.list[i])
		}
	}
	return calls
}
