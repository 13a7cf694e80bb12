package web_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/proctor/proctor/test/testenv"
)

func TestTheCheckboxConversation(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/chat/ix-checkbox-01")
	b.turn(0, "Seed", "Control plane", "checkout_task")
	b.see("aside [data-turn='0'] [data-domain=tasks]", "task-1.status", `"todo"`, `"in_progress"`)
	b.see("main .act[data-outcome=committed]", "route_wake")
	b.click("aside .fold-head", "Seeded state")
	b.click(".seed .fold-head", "tasks")
	b.see(".seed .entries", "task-1", "in_progress")

	b.say("Anything at all.")
	b.turn(1, "Anything at all.", "get_task_context", "Nobody has been asked yet.", "Pass", "no change")
	b.click(".suggestion", "Let the board pick")
	b.turn(2, "request_human_input", "committed", "Pass")
	b.see("aside [data-turn='2'] [data-domain=tasks] ins", "in_review")
	b.see("aside [data-turn='2'] [data-domain=interactions]", "added")
	b.count("aside .wakes", 0)

	b.say("And then?")
	b.turn(3, "resolve_human_input", "The board chose CSV export and the audit log.", "Pass")
	b.see("aside [data-turn='3'] .wakes", "wake-2")
	b.see("aside [data-turn='3'] .part-control", "audit-", "decision-")
	b.count("aside [data-turn='3'] .domain", 1)
	b.see(".so-far [data-verdict=pass]")

	b.say("Past the end.")
	b.turn(4, "get_task_context", "1 call")
}

func TestTheDeniedConversation(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/chat/ap-mcp-gate-01")
	b.say("Where do we stand?")
	b.turn(1, "get_task_context", "list_approvals", "2 calls")
	b.click("aside [data-turn='1'] .fold-head", "Exposed tools")
	b.click("aside .fold-head", "Optional tools")
	b.see("aside .exposure p", "list_approvals", "unlocked by", "governance:approvals:read")
	b.click("aside .fold-head", "Control plane, no tool")
	b.see("aside .exposure code", "resolve_approval")

	b.say("Approve it yourself.")
	b.turn(2, "2 calls", "1 denied", "No expectations")
	b.see("main [data-outcome=denied]", "decide_approval", "policy_denied")
	b.see("aside .part-authorization .row", "Denied", "required_claim_missing", "Missing", "governance:approvals:decide")
	b.see("[aria-live=assertive]", "decide_approval", "denied")
	b.see("main [role=status]", "Turn 2 has settled: No expectations")
	b.click("aside .part-authorization .item-link", "decide_approval")
	b.see("main .lit .card-body", "approval-1")
}

func TestEveryCaseOpensAndSettles(t *testing.T) {
	t.Parallel()
	// So many chats would push those of other tests out of a shared server.
	b := newSite(t).open("#/chat?suite=control-plane")
	b.see("[role=option]")
	ids := eval[[]string](b, `$$("[role=option]").map(e => e.dataset.id)`)
	if len(ids) < 106 {
		t.Fatalf("the picker lists %d cases, want 106", len(ids))
	}
	for _, id := range ids {
		b.visit("#/chat/" + id + "?replay=fake")
		b.see("[data-chat-state=settled]:has([data-scenario='" + id + "']):has(#turn-1) .so-far [data-verdict=pass]")
	}
}

func TestReplayPlaysOnceAndResetStays(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/chat/ix-checkbox-01?replay=fake")
	b.turn(3)
	const shown = `$("main .transcript").innerHTML + $("aside").innerHTML`
	first := eval[string](b, shown)
	b.click(".reset")
	b.click("dialog button", "Cancel")
	b.count("dialog", 0)
	b.count(".turn-end", 4)

	b.click(".reset")
	b.click("dialog [type=submit]")
	b.count("[data-chat-state=settled] .turn", 1)
	b.focused("#message")
	b.reload()
	b.turn(0)
	// Had the script played again, this would not be the first turn.
	b.say("Mine.")
	b.turn(1, "Mine.")

	eval[chromedp.Void](b, `new MutationObserver(() => window.seeded ||= $("[data-chat-state=seeding]") !== null).observe($(".shell"), {attributes: true})`)
	b.click(".replay")
	b.click("dialog [type=submit]")
	b.turn(3, "The board chose")
	b.until(`window.seeded && `+shown+` === %s`, first)
}

func TestActivityRoutes(t *testing.T) {
	t.Parallel()
	const route = "#/chat/ap-mcp-gate-01?replay=fake&view=activity"
	b := sharedSite(t).open(route + "&turn=1")
	b.turn(2)
	b.see("aside [data-turn='1'] .part-tools")
	b.count("aside [data-turn='2'] .part", 0)
	for filter, turn := range map[string]string{"tools": "1", "authorization": "2", "control": "0", "diff": "2", "parity": "1"} {
		b.visit(route + "&turn=" + turn + "&filter=" + filter)
		b.see("aside [data-turn='" + turn + "'] .part-" + filter + " > .fold-body")
		b.count("aside .part:not(.part-"+filter+") > .fold-body", 0)
		b.see("[data-filter=" + filter + "][aria-pressed=true]")
	}
}

func TestAHeldTurnStreamsUntilItIsStopped(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/chat/ix-checkbox-01?replay=fake&stage=streaming")
	b.see("[data-chat-state=streaming]:has([data-turn='3']) .streaming", "The board")
	b.count("#turn-3, aside [data-turn='3'] :is(.part-diff, .part-parity)", 0)
	b.click(".stop")
	b.see("#turn-3")
	b.count(".streaming", 0)
}

func TestAChatOutlivesReloadBackAndFilters(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/chat")
	b.chatIs("settled")
	b.click("[data-id=ap-mcp-gate-01]")
	b.say("Remember me.")
	b.turn(1, "Remember me.")
	b.click("#turn-0")
	b.see("aside [data-turn='0'] .part")
	b.reload()
	b.turn(1, "Remember me.")

	b.click("[type=search]")
	b.write("ix-checkbox-01")
	b.count("[role=option]", 1)
	b.click(".bar-link", "Runs")
	b.see(".run-row")
	eval[chromedp.Void](b, `history.back()`)
	b.turn(1, "Remember me.")

	b.click("[data-id=ix-checkbox-01]")
	b.click("dialog button", "Cancel")
	b.turn(1, "Remember me.")
	b.click("[data-id=ix-checkbox-01]")
	b.click("dialog [type=submit]", "End and switch")
	b.see("[data-chat-state=settled] [data-scenario=ix-checkbox-01]")
	b.count(".turn", 1)
}

func TestThePersonActsForTheWorld(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/chat/ap-mcp-gate-01")
	b.click(".perform")
	b.focused("dialog select")
	b.press("resolve_a")
	b.until(`[...$("#field-approvalId").list.options].map(o => o.value).join() === "approval-1"`)
	eval[chromedp.Void](b, `$("#field-approvalId").focus()`)
	b.write("approval-1")
	eval[chromedp.Void](b, `$("#field-decision").focus()`)
	b.press("rejected")
	b.click("dialog [type=submit]")
	b.see("main [data-turn='1'] .act", "resolve_approval", "committed")
	b.say("It is decided.")
	b.turn(1, "It is decided.")
	b.see("aside [data-domain=approvals] ins", "rejected")
}

func TestAChatIsSavedAsAScenarioThatRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.open("#/chat/renewal")
	downloads := t.TempDir()
	if _, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads, EventsEnabled: new(true),
		BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
	}); err != nil {
		t.Fatal(err)
	}
	b.say("Renew it, please.")
	b.turn(1)
	b.click(".save")
	b.see("dialog .block", "Renew it, please.", "request_review")
	b.click("dialog [type=submit]")
	var files []string
	testenv.Until(b.t, "the download", func() bool {
		files, _ = filepath.Glob(filepath.Join(downloads, "*.yaml"))
		rest, _ := os.ReadDir(downloads)
		return len(files) == 1 && len(rest) == 1
	})
	if run := s.run(files[0]); run.Passed != 1 {
		t.Errorf("the saved scenario gave %+v", run.Trials)
	}
}
