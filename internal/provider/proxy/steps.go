package proxy

import (
	"crypto/sha256"
	"slices"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A stepLog keeps what the record has of earlier requests, so that a step holds only what is new.
type stepLog struct {
	fields, setup value.Object
	count         int
	// recent are the latest histories, each with its reply, oldest first. A program may
	// have several conversations at once.
	recent []recorded
}

type recorded struct {
	step  int
	items []value.Object
}

const maxRecent = 8

// setupFields are the parts of a request that are large and seldom change.
var setupFields = []string{"system", "instructions", "systemInstruction", "system_instruction", "tools"}

// step describes a request, and its reply or the reason why that cannot be used.
func (l *stepLog) step(ask *Ask, got *reply, failure error) record.Step {
	step := record.Step{Reasoning: got.Reasoning, StopReason: got.Reason, CutShort: got.Stop == wire.Length, Usage: got.Usage, Reply: wire.Append(nil, got.items)}
	if failure != nil {
		step.Error, step.Text = failure.Error(), got.Text
		for _, call := range got.Calls {
			step.Unrun = append(step.Unrun, record.UnrunCall(Attempt(call)))
		}
	}

	name := ask.Protocol.Layout().History
	fields, setup := ask.Body.Without(name), value.Object{}
	for _, key := range setupFields {
		if v, ok := fields.Lookup(key); ok {
			fields, setup = fields.Without(key), setup.With(key, v)
		}
	}
	if l.count == 0 || !value.Equal(fields, l.fields) {
		l.fields, step.Fields = fields, &fields
	}
	if setup = setup.With(name, []any{}); !value.Equal(setup, l.setup) {
		l.setup = setups.Get(sha256.Sum256(value.AppendJSON(nil, setup)), func() value.Object { return setup })
		step.Setup = l.setup
	}

	from, whole := l.branch(ask.History)
	if step.Restart = from.Items == 0 && l.count > 0; from.Items > 0 && (from.Step != l.count || !whole) {
		step.From = &from
	}
	step.Messages = wire.Append(nil, ask.History[from.Items:])
	l.count++
	l.recent = append(l.recent[max(len(l.recent)-maxRecent, 0):], recorded{l.count, slices.Concat(ask.History, got.items)})
	return step
}

// branch returns the longest prefix of history that a recent step shares, and whether it is that step's entire history.
func (l *stepLog) branch(history []value.Object) (from record.Branch, whole bool) {
	for _, earlier := range slices.Backward(l.recent) {
		if len(earlier.items) <= from.Items {
			continue
		}
		n := 0
		for n < min(len(history), len(earlier.items)) && value.Equal(history[n], earlier.items[n]) {
			n++
		}
		if n > from.Items {
			from, whole = record.Branch{Step: earlier.step, Items: n}, n == len(earlier.items)
		}
	}
	return from, whole
}

// setups is keyed by the hash of the JSON.
var setups provider.Setups[[sha256.Size]byte]
