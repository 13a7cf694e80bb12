package provider

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Failure says why a request gave no reply that can be used, and what the model
// had written by then.
type Failure struct {
	// Malformed says that the model itself wrote what the server could not read.
	Malformed bool
	Text      string
	// Calls are the calls that arrived complete. None of them may be run.
	Calls []agent.Call

	message string
}

func (f *Failure) Error() string { return f.message }

// failedReplies holds the replies to one request that were blocked or cut off.
type failedReplies []*wire.Reply

// dropped returns the first failed reply with a call that the new reply does not repeat, or nil. If the trial went on
// without that call, the retry would have erased something that the model did.
func (u failedReplies) dropped(reply *wire.Reply) *wire.Reply {
	for _, earlier := range u {
		left := slices.Clone(reply.Calls)
		for _, begun := range earlier.Calls {
			at := slices.IndexFunc(left, func(call wire.Call) bool { return repeats(call, begun) })
			if at < 0 {
				return earlier
			}
			left = slices.Delete(left, at, at+1)
		}
	}
	return nil
}

// repeats reports whether call matches the part of an earlier call that had arrived.
func repeats(call, begun wire.Call) bool {
	if arguments := strings.TrimSpace(begun.Arguments); arguments == "" || arguments == "{}" {
		return strings.HasPrefix(call.Name, begun.Name)
	}
	if begun.Name != "" && call.Name != begun.Name {
		return false
	}
	if begun.Whole() {
		return value.Equal(call.Input(), begun.Input())
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return strings.HasPrefix(squeeze(call.Arguments), squeeze(begun.Arguments))
}

// failure reports the latest reply that has calls, or else the last one. It reports only
// one, because a call that is in several replies was meant to be made only once.
func (v *Conversation) failure(err error, replies ...*wire.Reply) *Failure {
	f, reply := &Failure{message: err.Error()}, new(wire.Reply)
	for _, r := range replies {
		if len(r.Calls) > 0 || len(reply.Calls) == 0 {
			reply = r
		}
	}
	f.Text = reply.Text
	var names []string
	for _, call := range reply.Calls {
		restored := v.restore(call)
		if names = append(names, restored.Tool); call.Name != "" && v.complete(call) {
			f.Calls = append(f.Calls, restored)
		}
	}
	if list := v.client.quote(strings.Join(names, ", ")); list != "" {
		f.message += "; not run: " + list
	}
	return f
}

// Malformed returns the stop for a trial whose model wrote a reply that its server could not parse. The trial fails,
// because the call is unknown and might have been a forbidden one.
func Malformed(reason error) *record.Stop {
	return &record.Stop{Verdict: record.Fail, Code: "malformed_reply", Message: "The model's reply was malformed. " + reason.Error() + "."}
}
