package trial_test

import (
	"context"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

func TestOnlyAnIndexOfAnEmptyListMakesAConditionFalse(t *testing.T) {
	silent := toy.Agent(func(context.Context, agent.Gate, agent.Message) error { return nil })
	for condition, want := range map[string]record.Verdict{
		`"yes" in replies[-1]`:                          record.Pass,
		`[c for c in calls if c.ok][0].tool == "put"`:   record.Pass,
		`any([replies[i] == "yes" for i in range(2)])`:  record.Pass,
		`replies["last"] == "yes"`:                      record.Error,
		`(replies + ["yes"])[1] == "yes"`:               record.Error,
		`fail("index 0 out of range:" + " empty list")`: record.Error,
	} {
		rec := toy.Play(t, toy.Load(t, "turns: [user: Go., {user: Again., if: '"+condition+"'}]"), silent)
		if rec.Verdict != want || want == record.Pass && len(rec.Turns) != 2 {
			t.Errorf("%s gives %s after %d turns: %s", condition, rec.Verdict, len(rec.Turns)-1, rec.Reason)
		}
	}
}
