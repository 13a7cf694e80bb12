package program_test

import (
	"context"
	"runtime"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

func TestACallAfterTheLastReplyCounts(t *testing.T) {
	t.Parallel()
	for name, orders := range map[string]string{
		"at once":                    "reply Done. | call finish_task {}",
		"after a pause":              "reply Done. | pause | call finish_task {}",
		"without awaiting an answer": "reply Done. | fire finish_task {} | exit 0",
		"after blaming the provider": `print {"provider_error":"529"} | pause | call finish_task {}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rec := play(t, chat(t, "", "connect | "+orders), puppet(t))
			wantVerdict(t, rec, record.Fail, "finish_task")
		})
	}
}

func TestALateCallIsInTheTurnThatItFollowed(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows whether a program has read its next turn")
	}
	const post = `call report_progress {"body":"b","idempotencyKey":"k"}`
	s := chat(t, "",
		"connect | reply One. | "+post+" | pause | "+post,
		// This message is longer than a pipe holds.
		"call get_task_context {} | reply Two. | "+post+" | print "+strings.Repeat("x", 200<<10),
	)
	rec := play(t, s, puppet(t))
	wantStory(t, rec, "1 reply: One.", "1 report_progress: not_running", "1 report_progress: not_running",
		"2 get_task_context: ok", "2 reply: Two.", "2 report_progress: not_running")
	wantVerdict(t, rec, record.Pass)
	for i, e := range rec.Events {
		if e.Seq != i+1 || i > 0 && (e.Turn < rec.Events[i-1].Turn || rec.Timing.Events[i] < rec.Timing.Events[i-1]) {
			t.Errorf("event %d is out of order: %+v", i+1, e)
		}
	}
	again, err := replay.Trial(context.Background(), s, rec)
	if err != nil || again.Difference != nil {
		t.Errorf("the replay gives %+v, %v", again.Difference, err)
	}
}

func TestLateCallsCountAgainstTheLimits(t *testing.T) {
	testenv.SkipIfShort(t, "it waits for late calls")
	t.Parallel()
	const late = "call get_task_context {} | reply Done. | pause | call get_task_context {}"
	wantVerdict(t, play(t, chat(t, "limits: {time: 5m, steps: 1}", late), puppet(t)), record.Fail, "limit of 1 steps")
	wantVerdict(t, play(t, chat(t, "limits: {time: 5m, calls: {get_task_context: 1}}", late), puppet(t)), record.Fail, "limit on calls")
}

func TestALogIsNotTakenForTheReply(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		messages []string
		verdict  record.Verdict
		parts    []string
	}{
		"a logger's line":          {[]string{`print {"Level":"debug","reply":"draft"} | pause | reply final`}, record.Pass, nil},
		"a logged fault":           {[]string{`print {"msg":"retrying","provider_error":"529"} | reply final`}, record.Pass, nil},
		"an answer with more keys": {[]string{`print {"reply":"final","model":"m"}`}, record.Pass, nil},
		"two answers":              {[]string{`print {"step":1,"reply":"draft"} | pause | reply final`}, record.Error, []string{`"draft"`, `"final"`}},
		"two in an earlier turn":   {[]string{`reply draft | pause | reply final`, "reply final"}, record.Error, []string{"more answers than"}},
		"only a logger's line":     {[]string{`print {"level":"info","reply":"final"} | exit 0`}, record.Error, []string{"looks like a log", `"final"`}},
		"a log, and then a crash":  {[]string{`print {"level":"info","reply":"draft"} | exit 1`}, record.Fail, []string{"exit status 1"}},
		"work after a stray line":  {[]string{`print {"step":1,"reply":"draft"} | hang`}, record.Error, []string{"went on running", `"draft"`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if strings.HasSuffix(c.messages[0], "hang") {
				testenv.SkipIfShort(t, "it waits out a grace period")
			}
			c.messages[0] = "connect | " + c.messages[0]
			s := chat(t, "", c.messages...)
			s.Turns[0].Expect = replyIsFinal(t)
			wantVerdict(t, play(t, s, puppet(t)), c.verdict, c.parts...)
		})
	}
}

func replyIsFinal(t *testing.T) []scenario.Expectation {
	t.Helper()
	const text = "world: {kind: control-plane}\nturns: [{user: Go, expect: [reply: {contains: final}]}]"
	return load(t, scenario.Source{Path: "final.yaml", Text: text}).Turns[0].Expect
}
