package model_test

import (
	"testing"

	pt "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/testenv/toy"
	"github.com/proctor/proctor/record"
)

func TestAReplyAtTheOutputLimitIsNoCrash(t *testing.T) {
	a, _ := serve(t, pt.Chat, pt.Steps(pt.Reply{Cut: true, Calls: []pt.Call{{Name: "put", Args: `{"id":"a`}}}))
	rec := toy.Play(t, toy.Load(t, "turns: [user: Go.]"), a)
	same(t, "the stop", rec.Stop, &record.Stop{
		Turn: 1, Verdict: record.Fail, Code: "output_limit", Message: "The model's reply ran past the output limit (length); not run: put.",
	})
}
