package provider

import (
	"sync"
	"time"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A stepLog gathers what the record will say about a conversation's next request.
type stepLog struct {
	next record.Step
	// fields and setup are the values most recently recorded in a step.
	fields, setup value.Object
	// answered is a complete reply that has no step yet, and took is how long the
	// latest request took.
	answered *wire.Reply
	took     time.Duration
}

// logRequest puts a request's settings, prompt and tools into its step, if they differ
// from those of the request before.
func (v *Conversation) logRequest(fields value.Object) {
	if v.watch.Step == nil {
		return
	}
	log := &v.log
	if log.setup.Len() == 0 || fields != log.fields {
		log.fields, log.next.Fields = fields, new(fields)
	}
	if setup := v.client.setups.Get(setupKey{v.prompt, v.tools()}, v.setup); setup != log.setup {
		log.setup, log.next.Setup = setup, setup
	}
}

// logResults puts the answers to the pending calls into the next step. The record holds
// each output already, so the step only refers to it.
func (v *Conversation) logResults(results []record.Result) {
	references := make([]record.Result, len(results))
	for i, result := range results {
		references[i] = record.Result{Output: record.ResultText, Err: result.Err, Images: result.Images}
	}
	v.log.next.Results = wire.Append(v.log.next.Results, v.resultItems(references))
}

// logAttempt reports the step of a request that failed. The step of a complete reply
// waits until it is known whether the reply will be used.
func (v *Conversation) logAttempt(reply *wire.Reply, fault *wire.Fault, took time.Duration) {
	v.log.answered, v.log.took = reply, took
	if fault != nil {
		v.logFailure(fault)
	}
}

// logFailure reports the step of a reply that cannot be used, unless that has been done.
func (v *Conversation) logFailure(err error) {
	if reply := v.log.answered; reply != nil {
		v.log.next.Error, v.log.next.Text = v.client.quote(err.Error()), reply.Text
		v.logReply(nil, reply.Calls)
	}
}

// logReply completes the step and reports it. echo is the reply as it appears in the history.
func (v *Conversation) logReply(echo []value.Object, unrun []wire.Call) {
	step, reply := v.log.next, v.log.answered
	v.log.next, v.log.answered = record.Step{}, nil
	if v.watch.Step == nil {
		return
	}
	step.Reply, step.Reasoning, step.StopReason = wire.Append(nil, echo), reply.Reasoning, v.client.quote(reply.Reason)
	step.CutShort = reply.Stop == wire.Length
	for _, call := range unrun {
		step.Unrun = append(step.Unrun, record.UnrunCall(v.restore(call)))
	}
	v.watch.Step(step, v.log.took)
}

// Setups gives all trials with the same prompt and tools the same object for
// [record.Step.Setup], so that it is redacted and stored only once.
type Setups[Key comparable] struct {
	mu    sync.Mutex
	known map[Key]value.Object
}

type setupKey struct {
	prompt string
	tools  *toolset
}

// maxSetups bounds the memory of a run in which each scenario has its own prompt.
const maxSetups = 256

// Get returns the object under the key, which build makes if there is none.
func (s *Setups[Key]) Get(key Key, build func() value.Object) value.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.known[key]; !ok {
		if s.known == nil || len(s.known) == maxSetups {
			s.known = map[Key]value.Object{}
		}
		s.known[key] = build()
	}
	return s.known[key]
}

func (v *Conversation) setup() value.Object {
	var fields value.Object
	var items []value.Object
	if v.prompt != "" {
		fields, items = v.client.vendor.protocol.System(v.prompt)
	}
	return value.Merge(fields, v.tools().fields).With(v.client.layout.History, wire.List(items))
}
