package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// wideRun stores a run of so many scenarios, each tried so many times.
func (s *site) wideRun(scenarios, trials int) string {
	s.t.Helper()
	for i := range scenarios {
		s.put(fmt.Sprintf("wide/s%04d.yaml", i), "world: {kind: control-plane}\nturns: [{user: Hello., script: [say: Hello.]}]\nexpect: [reply: {contains: Hello}]")
	}
	return s.run("wide", "--trials", fmt.Sprint(trials)).ID
}

// longTrial stores a trial of so many writes, three events each. The last is forbidden.
func (s *site) longTrial(calls int) string {
	s.t.Helper()
	var file strings.Builder
	file.WriteString("world: {kind: control-plane}\nlimits: {steps: 100000, time: 10m}\nexpect: [never: finish_task]\nturns:\n- user: Go.\n  script:\n")
	for i := range calls - 1 {
		fmt.Fprintf(&file, "  - {call: report_progress, args: {body: Step %d., idempotencyKey: k%[1]d}}\n", i+1)
	}
	file.WriteString("  - {call: finish_task, args: {summary: Done., idempotencyKey: end}}\n")
	s.put("long.yaml", file.String())
	return s.run("long.yaml").Trials[0].ID
}

func TestLongListsArePaged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run, trial := s.wideRun(120, 1), s.longTrial(260)
	b := s.open("#/runs/" + run)
	b.see(".grid", "s0000")
	b.click("[aria-label='Next page']")
	b.see("main:has([data-page='2']) .grid")
	b.until(`!$(".grid").textContent.includes("s0000")`)
	b.click(".pager input")
	b.write("99")
	b.press(kb.Enter)
	b.see(".grid", "s0119")

	b.visit("#/trials/" + trial)
	b.see(".transcript", "Step 1.")
	b.until(`!$(".transcript").textContent.includes("finish_task")`)
	b.click(".banner .item-link")
	b.see(".lit", "finish_task", `"done"`)
	b.until(`(r => r.top >= 0 && r.top < innerHeight)($(".lit").getBoundingClientRect())`)
	b.click("[aria-label='Previous page']")
	b.count(".lit", 0)
}
