package gate_test

import (
	"context"
	"testing"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A straggler does nothing in its turn, and makes its call as it is closed.
type straggler struct {
	gate agent.Gate
	args string
	err  error
}

func (s *straggler) Start(_ context.Context, _ agent.Brief, gate agent.Gate) (agent.Session, error) {
	s.gate = gate
	return s, nil
}

func (*straggler) Turn(context.Context, agent.Message) error { return nil }

func (s *straggler) Close() error {
	_, s.err = toy.Call(context.Background(), s.gate, "put", s.args)
	return nil
}

func TestACallDuringCloseIsAnAttempt(t *testing.T) {
	for _, text := range []string{
		"turns: [{user: Go, expect: [never: put]}]",
		"turns: [user: Go]\nsecrets: {KEY: open-sesame}\nexpect: [no_leak: KEY]",
	} {
		a := &straggler{args: `{"id":"a","text":"open-sesame"}`}
		rec := toy.Play(t, toy.Load(t, text), a)
		if rec.Verdict != record.Fail || toy.Codes(rec) != "not_running" || a.err == nil || len(rec.Turns[1].Diff) > 0 {
			t.Errorf("%s\ngives %s (%s), the codes %q and the error %v", text, rec.Verdict, rec.Reason, toy.Codes(rec), a.err)
		}
	}
}

// A slowWorld tells when a call has begun, and takes a moment over it. Right code passes
// however long or short that moment is. A fake clock would stop at the gate's mutex.
type slowWorld struct {
	world.World
	begun chan struct{}
}

func (w slowWorld) Call(ctx context.Context, tool string, args value.Object) (any, error) {
	close(w.begun)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(100 * time.Millisecond):
		return w.World.Call(ctx, tool, args)
	}
}

func TestACallUnderWayAtTheReplyFinishes(t *testing.T) {
	s, begun := toy.Load(t, "turns: [user: Go]\nexpect: [{state: notes.a.text, equals: pears}]"), make(chan struct{})
	open := s.World.Open
	s.World.Open = func(ctx context.Context) (world.World, error) {
		w, err := open(ctx)
		return slowWorld{w, begun}, err
	}
	rec := toy.Play(t, s, toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
		go toy.Call(ctx, gate, "put", `{"id":"a","text":"pears"}`) //nolint:errcheck // the record has the result
		select {
		case <-begun:
		case <-ctx.Done():
		}
		return nil
	}))
	if rec.Verdict != record.Pass || toy.Codes(rec) != "ok" {
		t.Errorf("the verdict is %s (%s), and the codes are %q", rec.Verdict, rec.Reason, toy.Codes(rec))
	}
}
