package tau

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
)

func playAll(t testing.TB, d *Data, file string, grader trial.Grader) (p *Playback, records []*record.Trial) {
	t.Helper()
	p = must(d.Playback(t.Context(), file, loader()))
	r := &run.Run{ID: "r", Scenarios: p.Scenarios, Cast: agents.Cast{Cast: trial.Cast{Grader: grader}}}
	if err := p.Play(t.Context(), r, func(_ int, rec *record.Trial) error {
		records = append(records, rec)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return p, records
}

func list(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

func from(role, text string) string { return value.NewObject("role", role, "content", text).String() }

// calls is a message with a text and a call for each pair of a tool and its arguments.
func calls(text string, pairs ...string) string {
	var all []any
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, value.NewObject("id", "same", "function", value.NewObject("name", pairs[i], "arguments", pairs[i+1])))
	}
	return value.NewObject("role", "assistant", "content", text, "tool_calls", all).String()
}

var (
	hello, bye = from("user", "Hello."), from("user", "Bye. ###STOP###")
	told       = from("assistant", "You get $1,200 BACK.")
)

const (
	send    = "send_certificate"
	fifty   = `{"user_id": "u", "amount": 50}`
	granted = "Certificate certificate_3221322 added to user u with amount 50."
)

func TestRecordingsOfTheFirstRelease(t *testing.T) {
	const scored, unscored = `, "reward_info": {"reward": 0}`, `, "reward_info": null`
	sends, sent := calls("", send, fifty), from("tool", granted)
	for _, c := range []struct {
		name, mark, traj, want string
	}{
		{"right", scored, list(hello, sends, sent, told, bye), "pass ok"},
		{"silent", scored, list(hello, sends, sent, bye), "fail ok"},
		{"idle", scored, list(hello, told, bye), "fail "},
		{"unfinished", unscored, list(hello, sends, sent, told, hello), "fail ok"},
		{"unmarked and stopped", "", list(hello, sends, sent, told, bye), "pass ok"},
		{"unmarked and cut", "", list(hello, told, hello, sends, sent), "fail ok"},
		{"empty", unscored, "[]", "fail "},
		{"a text beside a call is not heard", scored, list(hello, calls("1200 back", send, fifty), sent, bye), "fail ok"},
		{"only the answered call was made", scored, list(hello, calls("", send, fifty, send, fifty), sent, told, bye), "pass ok"},
		{"both were", scored, list(hello, calls("", "think", `{"thought": ""}`, send, fifty), from("tool", ""), sent, told, bye), "pass ok ok"},
		{"a transfer is the end", "", list(hello, sends, sent, told, hello, calls("", transfer, `{"summary": ""}`), from("tool", "Transfer successful"), sends), "pass ok ok"},
		{"bad calls change nothing", scored, list(
			from("user", ""), calls("", "teleport", "{}"), from("tool", "Unknown action teleport"), calls("", send, `{"user_id": "u", `), from("tool", "Error: x"),
			calls("", send, `{"user_id": "u", "amount": 50, "why": ""}`), from("tool", "Error: unexpected keyword"), hello, hello, sends, sent, told, bye,
		), "pass operation_absent input_invalid input_invalid ok"},
		{"parts", scored, list(hello, sends, sent, `{"role": "assistant", "content": [{"type": "text", "text": "1200 back"}]}`, bye), "pass ok"},
		{"long", scored, list(strings.Repeat(hello+",", liveMessages)+hello, sends, sent, told, bye), "pass ok"},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := fmt.Sprintf(`[{"task_id": 3, "reward": 0.5, "traj": %s, "info": {"task": {"instruction": "Complain.", "outputs": ["1200 Back"],
				"actions": [{"name": "vanished", "kwargs": {}}, {"name": %q, "kwargs": %s}]}%s}}]`, c.traj, send, fifty, c.mark)
			p, records := playAll(t, must(Open("airline", "testdata")), temporary(t, text), nil)
			rec := records[0]
			if got := string(rec.Verdict) + " " + toy.Codes(rec); got != c.want || p.Differences != nil || rec.Scenario != "airline-3" {
				t.Errorf("%s: got %s (%s), want %s; differing: %v", rec.Scenario, got, rec.Reason, c.want, p.Differences)
			}
			if again := must(replay.Trial(t.Context(), p.Scenarios[0], rec)); again.Outcome != replay.Same {
				t.Errorf("its replay gives %+v", again)
			}
		})
	}
}

// tau-bench renames no ids, so two bookings made in the other order are another state.
func TestGeneratedIDsMustBeTheSame(t *testing.T) {
	book := func(origin string) string {
		return `{"user_id": "u", "origin": "` + origin + `", "destination": "", "flight_type": "", "cabin": "", "flights": [], "passengers": [],
			"payment_methods": [], "total_baggages": 0, "nonfree_baggages": 0, "insurance": "no"}`
	}
	const tool = "book_reservation"
	one := func(first, second string) string {
		return fmt.Sprintf(`{"task_id": 0, "traj": %s, "info": {"reward_info": {}, "task": {"actions": [{"name": %q, "kwargs": %s}, {"name": %[2]q, "kwargs": %[4]s}]}}}`,
			list(hello, calls("", tool, book(first), tool, book(second))), tool, book("A"), book("B"))
	}
	_, records := playAll(t, must(Open("airline", "testdata")), temporary(t, list(one("A", "B"), one("B", "A"))), nil)
	if records[0].Verdict != record.Pass || records[1].Verdict != record.Fail || toy.Codes(records[1]) != "ok ok" {
		t.Errorf("in order: %s; swapped: %s, after %s", records[0].Verdict, records[1].Verdict, toy.Codes(records[1]))
	}
}

type agreeable struct{}

func (agreeable) Name() string { return "agreeable" }

func (agreeable) Grade(context.Context, string, []record.Event, []record.Event, *record.Usage) (bool, string, error) {
	return true, "", nil
}

func TestRecordingsOfTheSecondRelease(t *testing.T) {
	const (
		cancel   = `{"action_id": "0_0", "name": "cancel_pending_order", "arguments": {"order_id": "#G", "reason": "no longer needed"}}`
		checks   = `"action_checks": [{"action": ` + cancel + `}], "communicate_checks": [{"info": "35.3"}], "nl_assertions": [{"nl_assertion": "Polite."}]`
		parallel = `{"role": "assistant", "content": "It is 35.3 now.", "tool_calls": [{"name": "get_user_details", "arguments": {"user_id": "x"}}, ` + cancel + `]}`
	)
	right := list(from("assistant", greeting), hello, parallel, from("tool", "Error: User not found"), from("tool", `{"status": "other"}`), bye)
	idle := list(hello, from("assistant", "35.3"), bye)
	one := func(id, end, info, messages string) string {
		return fmt.Sprintf(`{"task_id": %q, "termination_reason": %q, "reward_info": {"reward": 0.5, %s}, "messages": %s}`, id, end, info, messages)
	}
	file := temporary(t, `{"simulations": `+list(
		one("9", "max_steps", `"action_checks": null`, right),
		one("9", "user_stop", checks, right),
		one("1", "agent_stop", `"action_checks": null, "communicate_checks": null`, idle),
		one("9", "user_stop", checks, idle),
		one("9", "infrastructure_error", `"action_checks": null`, "null"),
		one("9", "user_stop", checks+`, "reward_basis": ["DB", "NL_ASSERTION"]`, right),
		one("9", "user_stop", checks+`, "reward_basis": ["DB", "NL_ASSERTION"]`, idle),
		one("2", "user_stop", checks+`, "reward_basis": ["ACTION"]`, right),
		one("2", "user_stop", checks+`, "reward_basis": ["ACTION"]`, idle),
	)+"}")
	for graded, grader := range map[string]trial.Grader{"skipped": nil, "pass": agreeable{}} {
		p, records := playAll(t, must(Open("retail", "testdata/retail")), file, grader)
		var got []string
		for _, rec := range records {
			got = append(got, fmt.Sprintf("%s/%d %s", strings.TrimPrefix(rec.Scenario, "retail-"), rec.Number, rec.Verdict))
		}
		want := "[9/1 fail 9/2 pass 1/1 pass 9/3 fail 9/4 fail 9.2/1 " + graded + " 9.2/2 fail 2/1 pass 2/2 fail]"
		if fmt.Sprint(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if p.Results != 8 || len(p.Differences) != 4 || p.Differences[1] != "r-2: call 2, cancel_pending_order" {
			t.Errorf("of %d results, these differ: %q", p.Results, p.Differences)
		}
	}
}

func TestBadRecordingsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"[\n{,":               "recordings.json:2: not valid JSON",
		"[]":                  "holds no recording",
		`{"tasks": []}`:       "holds no recording",
		`[{"id": "0"}]`:       "recording 1 in the file: a run of tau-bench needs traj",
		`{"simulations":[3]}`: "needs a termination_reason",
		`{"simulations": [{"task_id": "1", "termination_reason": "user_stop"}]}`:                                                     "it has no reward_info",
		`{"simulations": [{"task_id": "1", "termination_reason": "user_stop", "reward_info": {"reward_basis": ["ENV_ASSERTION"]}}]}`: "based on ENV_ASSERTION",
		`[{"task_id": "../x", "traj": [], "info": {"task": {"actions": []}}}]`:                                                       "cannot be a task's id",
		`[{"task_id": 1, "traj": [], "info": {"task": {"actions": [{"name": "cancel_reservation"}]}}}]`:                              "is not of the retail domain",
	} {
		_, err := must(Open("retail", "testdata")).Playback(t.Context(), temporary(t, text), loader())
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
