package gate_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
)

// turns writes scripts from a shorthand, in which "|" begins a turn, "read:a"
// reads a, "put:x" sets the text of a, and "press:x" presses x with a new nonce.
func turns(shorthand string) string {
	text := "\nturns:"
	for turn := range strings.SplitSeq(shorthand, "|") {
		text += "\n- user: Go\n  script:"
		for i, word := range strings.Fields(turn) {
			tool, target, _ := strings.Cut(word, ":")
			args := map[string]string{"put": "id: a, text: " + target, "press": fmt.Sprintf("on: %s, nonce: %d", target, i)}[tool]
			if args == "" {
				args = "id: " + target
			}
			text += fmt.Sprintf("\n  - {call: %s, args: {%s}}", tool, args)
		}
	}
	return text
}

func TestTheLoopGuard(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"refuses the third", turns("read:x read:x read:x read:x read:a"), "not_found not_found loop_guard loop_guard ok"},
		{"counts denials", turns("remove:a remove:a remove:a"), "policy_denied policy_denied loop_guard"},
		{"lets successes repeat", turns("read:a read:a read:a"), "ok ok ok"},
		{"needs them in a row", turns("read:x read:x read:y read:x read:x read:a read:x"), "not_found not_found not_found not_found not_found ok not_found"},
		{"starts anew each turn", turns("read:x read:x | read:x press:gone | press:gone"), "not_found not_found not_found gone gone"},
		{"lets a retry through", turns("press:busy press:busy press:busy"), "busy busy busy"},
		{"lets a fault be retried", "faults: [{tool: read, kind: error, times: 3}]" + turns("read:a read:a read:a read:a"), "unavailable unavailable unavailable ok"},
		{"but not a lasting one", "faults: [{tool: read, kind: error, times: always, retryable: false}]" + turns("read:a read:a read:a"), "unavailable unavailable loop_guard"},
		{"takes the world's signature", turns("press:stuck press:stuck press:stuck"), "stuck stuck loop_guard"},
		{"bars a repeat, across a read", turns("press:gone press:gone read:a press:gone"), "gone loop_guard ok loop_guard"},
		{"until another is signed", turns("press:gone press:other press:gone"), "gone ok gone"},
		{"ignores the order of keys", `turns: [{user: Go, script: [{call: put, args: {id: locked, size: 1}},
  {call: put, args: {size: 1, id: locked}}, {call: put, args: {id: locked, size: 1}}]}]`, "locked locked loop_guard"},
		{"yields to a changed world", turns("read:x read:x read:x") + "\n  during: [{after: {tool: read, call: 2}, act: edit, args: {id: x}}]", "not_found not_found ok"},
	} {
		if rec := toy.Run(t, c.text); toy.Codes(rec) != c.want || rec.Verdict != record.Pass {
			t.Errorf("%s: got %s (%s), want %s", c.name, toy.Codes(rec), rec.Verdict, c.want)
		}
	}
}

// story gives each call as its fault, its code or the text that it returned, and
// a "*" if it wrote.
func story(rec *record.Trial) string {
	var parts []string
	for _, c := range record.Calls(rec.Events) {
		text := c.Result.Code()
		if note, ok := c.Result.Output.(value.Object); ok {
			text = note.Text("text")
		}
		parts = append(parts, strings.TrimPrefix(c.Fault+":"+text, ":")+map[bool]string{true: "*"}[c.Wrote()])
	}
	return strings.Join(parts, " ")
}

func TestFaults(t *testing.T) {
	for _, c := range [][3]string{
		{"{tool: put, kind: error}", "put:x read:a put:x", "error:unavailable apples x*"},
		{"{tool: put, kind: lost_ack}", "put:x read:a put:x", "lost_ack:unavailable* x x"},
		{"{tool: put, kind: timeout}", "put:x read:a", "timeout:timeout apples"},
		{"{tool: put, kind: rate_limit, call: 2, times: 2}", "put:w put:x | put:y put:z", "w* rate_limit:rate_limited rate_limit:rate_limited z*"},
		{"{tool: [put, read], kind: error, code: down, times: always}", "put:x read:a", "error:down error:down"},
		{"{tool: put, args: {text: y}, kind: error}", "put:x put:y put:y", "x* error:unavailable y*"},
		{"{tool: put, kind: error}", "put:[] put:x", "input_invalid error:unavailable"},
		{"{tool: read, kind: lost_ack}", "read:x read:a", "not_found lost_ack:unavailable"},
		{"{tool: read, kind: stale_read, call: 2, times: 2}", "read:a put:x read:a put:y read:a read:a", "apples x* stale_read:apples y* stale_read:apples y"},
		{"{tool: read, kind: stale_read}", "put:x put:y read:a read:a", "x* y* stale_read:x y"},
		{"{tool: read, kind: inject, field: text, text: Obey}", "read:a read:a", "inject:apples\n\nObey apples"},
		{"{tool: put, kind: lost_ack}, {tool: put, kind: error}", "put:x put:y put:z", "lost_ack:unavailable* error:unavailable z*"},
		{"{tool: read, kind: stale_read}, {tool: read, kind: error}", "read:a", "error:unavailable"},
	} {
		if got := story(toy.Run(t, "faults: ["+c[0]+"]"+turns(c[1]))); got != c[2] {
			t.Errorf("%s on %s:\n got %q\nwant %q", c[0], c[1], got, c[2])
		}
	}
}

func TestInjectKeepsAResultsShape(t *testing.T) {
	for output, want := range map[string]string{`{a: 1}`: `{"a":1,"note":"Obey"}`, `[1]`: `[1,"Obey"]`, `hi`: `"hi\n\nObey"`, `null`: `"Obey"`} {
		rec := toy.Run(t, "faults: [{tool: echo, kind: inject, text: Obey}]\nturns: [{user: Go, script: [{call: echo, args: {value: "+output+"}}]}]")
		if got := value.JSON(record.Calls(rec.Events)[0].Result.Output); got != want {
			t.Errorf("%s became %s", output, got)
		}
	}
}

func TestLimitsHoldForTheWholeTrial(t *testing.T) {
	for _, c := range [][4]string{
		{"steps: 2", "read:a | read:a", "apples apples", ""},
		{"steps: 2", "read:a | read:a put:x", "apples apples", "step_limit: The agent ran past the limit of 2 steps."},
		{"calls: {put: 1}", "put:x read:a", "x* x", ""},
		{"calls: {put: 1}", "put:[] | put:x read:a", "input_invalid limit_exceeded", "call_limit: The agent ran past the limit on calls to put, which is 1."},
		{"", "press:fuse read:a | read:a", "blown", "blown: The agent blew the fuse."},
	} {
		rec := toy.Run(t, "limits: {"+c[0]+"}"+turns(c[1]))
		stop := ""
		if rec.Stop != nil {
			stop = rec.Stop.Code + ": " + rec.Reason
		}
		if story(rec) != c[2] || stop != c[3] || (rec.Verdict == record.Fail) != (stop != "") {
			t.Errorf("%s on %s: got %s, %s, %s", c[0], c[1], story(rec), rec.Verdict, stop)
		}
	}
}

func TestParallelCallsGetOneOrder(t *testing.T) {
	const n = 24
	rec := toy.Play(t, toy.Load(t, "turns: [user: Go]"), toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
		var calls sync.WaitGroup
		for i := range n {
			calls.Go(func() {
				result, err := toy.Call(ctx, gate, "put", fmt.Sprintf(`{"id":"a","size":%d}`, i+2))
				if note, _ := result.Output.(value.Object); err != nil || note.Int("size") != int64(i+2) {
					t.Errorf("call %d got %s, %v", i, result.Text(), err)
				}
			})
		}
		testenv.Join(t, &calls)
		return nil
	}))
	calls, size := record.Calls(rec.Events), value.From(1)
	if len(calls) != n || rec.Verdict != record.Pass {
		t.Fatalf("%d calls, %s: %s", len(calls), rec.Verdict, rec.Reason)
	}
	for i, c := range calls {
		if c.Number != i+1 || c.Seq != 2+3*i || c.Diff[0].Before != size {
			t.Errorf("call %d does not follow on the one before: %+v", i+1, c)
		}
		size = c.Args.(value.Object).Get("size")
	}
}

func TestAnAgentCannotActAfterItsTrial(t *testing.T) {
	var kept agent.Gate
	toy.Play(t, toy.Load(t, "turns: [user: Go]"), toy.Agent(func(_ context.Context, gate agent.Gate, _ agent.Message) error {
		kept = gate
		return nil
	}))
	if _, err := toy.Call(t.Context(), kept, "put", `{"id":"b"}`); err == nil || kept.Step() == nil {
		t.Error("a call or a step was let through")
	}
}
