package proxy_test

import (
	"testing"

	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
)

func TestAProgramIsStoppedAtItsBudget(t *testing.T) {
	eachProtocol(t, func(t *testing.T, program app) {
		replies := providertest.Steps(providertest.Use("put", `{"id":"b"}`), providertest.Use("put", `{"id":"c"}`), providertest.Say("Done."))
		// The second reply passes the limit, so its call must not reach the program.
		rec, server := live(t, program, "limits: {tokens: 200}", replies)
		notes := rec.StateAfter(1).Object("notes")
		if rec.Verdict != record.Fail || len(server.Requests()) != 2 || !notes.Has("b") || notes.Has("c") {
			t.Errorf("got %s (%s) after %d requests, with the notes %v", rec.Verdict, rec.Reason, len(server.Requests()), notes)
		}
		if rec.Usage.Input != 2*providertest.InputTokens || rec.Usage.Output != 2*providertest.OutputTokens {
			t.Errorf("the usage is %+v, want that of two requests", rec.Usage)
		}
	})
}
