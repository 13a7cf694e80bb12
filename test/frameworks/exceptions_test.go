package frameworks_test

import (
	"fmt"
	"testing"

	"github.com/proctor/proctor/record"
)

func TestVercelsExceptionIsNotTakenForAResult(t *testing.T) {
	t.Parallel()
	for env, want := range map[string]string{
		"VENDOR: chat":                  "[ok ok tool_error tool_error] fail",
		"VENDOR: chat, NO_LISTENERS: 1": "[ok unclear unclear tool_error] error",
	} {
		rec := newProject(t).run(`world: {kind: app, node: "with_vercel.mjs#answer", tools: {get_order: {read_only: true}}, timeout: 2m,
  env: {PAYMENTS_URL: "${services.payments.url}", ` + env + `}, services: {payments: {command: [python3, payments.py, "${port}"], ready: /refunds}}}
turns:
- user: Please find my order.
  script:
  - {call: get_order, args: {order_id: "7001"}}
  - {call: get_order, args: {order_id: old}}
  - {call: get_order, args: {order_id: none}, result: any}
  - {call: get_order, args: {order_id: 7}, result: tool_error}
  - say: That is done.
expect: [{called: get_order, args: {order_id: none}, result: ok}]`)
		var codes []string
		for _, call := range record.Calls(rec.Events) {
			if codes = append(codes, call.Result.Code()); call.Result.Unclear {
				codes[len(codes)-1] = "unclear"
			}
		}
		if got := fmt.Sprint(codes, " ", rec.Verdict); got != want {
			t.Errorf("with %s: got %s (%s), want %s", env, got, rec.Reason, want)
		}
	}
}
