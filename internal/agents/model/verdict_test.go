package model_test

import (
	"context"
	"sync/atomic"
	"testing"

	pt "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

// A late gate lets the time run out as it records the last message.
type late struct {
	*store
	ctx *expiring
}

func (l late) Say(string) { l.ctx.expired.Store(true) }

type expiring struct {
	context.Context
	expired atomic.Bool
}

func (e *expiring) Err() error {
	if e.expired.Load() {
		return context.DeadlineExceeded
	}
	return nil
}

func TestTimeThatEndsWithTheTurnIsStillTheProviders(t *testing.T) {
	a, _ := serve(t, pt.Chat, pt.Sequence(pt.Raw(503, ""), pt.Say("Done.")))
	ctx := &expiring{Context: context.Background()}
	blamesProvider(t, play(ctx, a, late{newStore(), ctx}, noBrief, "Go."), "used up the time")
}

func TestAReplyAtTheOutputLimitIsNoCrash(t *testing.T) {
	a, _ := serve(t, pt.Chat, pt.Steps(pt.Reply{Cut: true, Calls: []pt.Call{{Name: "put", Args: `{"id":"a`}}}))
	rec := toy.Play(t, toy.Load(t, "turns: [user: Go.]"), a)
	same(t, "the stop", rec.Stop, &record.Stop{
		Turn: 1, Verdict: record.Fail, Code: "output_limit", Message: "The model's reply ran past the output limit (length); not run: put.",
	})
}
