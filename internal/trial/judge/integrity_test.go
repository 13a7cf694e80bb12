package judge_test

import (
	"slices"
	"testing"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

func TestARecordThatContradictsItselfIsAnError(t *testing.T) {
	const text = "access: {grants: [notes:remove]}\nturns: [{user: Go, script: [{call: remove, args: {id: a}}]}]\nexpect: [never: remove]"
	const attempt, authorization, result = 1, 2, 3
	for _, c := range []struct {
		want   string
		tamper func(rec *record.Trial)
	}{
		{"has 0 attempts, 1 authorizations and 1 results, not one of each", func(r *record.Trial) { r.Events = slices.Delete(r.Events, attempt, attempt+1) }},
		{"has 1 attempts, 0 authorizations and 1 results, not one of each", func(r *record.Trial) { r.Events[authorization].Authorization = nil }},
		{"has 1 attempts, 1 authorizations and 0 results, not one of each", func(r *record.Trial) { r.Events = r.Events[:result] }},
		{"has 1 attempts, 1 authorizations and 2 results, not one of each", func(r *record.Trial) { r.Events = append(r.Events, r.Events[result]) }},
		{"was allowed without a claim that it needs", func(r *record.Trial) { r.Events[authorization].Authorization.Granted = nil }},
		{"was allowed without a claim that it needs", func(r *record.Trial) { r.Events[authorization].Authorization.Missing = []string{"x"} }},
		{"was denied and ran all the same", func(r *record.Trial) { r.Events[authorization].Authorization.Allowed = false }},
	} {
		rec := toy.Run(t, text)
		c.tamper(rec)
		judge.Trial(toy.Load(t, text), rec, redact.New())
		if rec.Verdict != record.Error || rec.Turns[1].Verdict != record.Error || rec.Reason != "The record cannot be trusted: call 1 "+c.want+"." {
			t.Errorf("want %s, got %s: %s", c.want, rec.Verdict, rec.Reason)
		}
	}
}
