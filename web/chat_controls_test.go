package web_test

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestTheBoardIsAnsweredWithItsOwnControl(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/chat/ix-checkbox-01")
	b.say("What is there?")
	b.turn(1)
	b.say("Ask the board.")
	b.turn(2)
	b.see(".wake[aria-disabled=true]")
	b.shoot("request")

	b.click(".perform")
	b.focused("dialog select")
	b.press("resolve_h")
	eval[chromedp.Void](b, `$("#field-result").focus()`)
	b.write(`{"selectedOptionIds": ["scope-z"]}`)
	b.resize(390, 700)
	b.click("dialog [type=submit]")
	b.see("dialog [role=alert]", "scope-z", "it offers")
	b.until(`$("dialog [role=alert]").getBoundingClientRect().bottom <= $(".dialog-actions").getBoundingClientRect().top`)
	b.resize(1440, 900)
	b.shoot("refused")
	b.click("dialog button", "Cancel")
	b.count("main [data-turn='3']", 0)

	b.click(".request button")
	b.click("dialog [value=scope-b]")
	b.shoot("answer")
	b.click("dialog [type=submit]")
	b.see("main [data-turn='3']", "resolve_human_input", "scope-b", "not what the scenario assumes")
	b.count(".request, dialog", 0)
	b.see(".wake[aria-disabled=false]")
	b.shoot("departure")
	b.click(".save")
	b.see("dialog .left-out", "resolve_human_input")
	b.shoot("save")
	b.click("dialog button", "Cancel")

	b.click(".replay")
	b.see("dialog", "discarded")
	b.shoot("replay")
	b.click("dialog button", "Cancel")
	b.see("main .user", "Ask the board.")

	b.resize(844, 390)
	b.until(`$(".box").getBoundingClientRect().bottom <= innerHeight && $(".box").scrollWidth <= $(".box").clientWidth && $(".chat > .scroll").clientHeight > 120`)
}

func TestEachKindOfRequestIsAnswered(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put("scenarios/asks.yaml", `
world:
  kind: control-plane
  seed:
    approvals: {spend: {payload: {summary: Buy a desk}}}
    interactions:
      form: {kind: questions, title: Details, payload: {questions: [{id: vat, prompt: "<b>VAT</b>?"}]}}
      list: {kind: item_verdicts, title: Libraries, payload: {items: [{id: geo, label: Geo}], requireReasonOn: [reject]}}
      plan: {kind: suggest_tasks, title: Next steps, payload: {tasks: [{id: rota, title: Mend the rota}]}}
turns: [{user: Go., script: [say: Done.]}]
expect:
  - {state: approvals.spend.status, equals: rejected}
  - {state: interactions.form.result, equals: {answers: {vat: DE1}}}
  - {state: interactions.list.result, equals: {verdicts: {geo: {verdict: reject, reason: Too old}}}}
  - {state: interactions.plan.result, equals: {selectedTaskIds: [rota]}}
`)
	b := s.open("#/chat/asks")
	answer := func(title string, fill func()) {
		t.Helper()
		b.until(`(e => (e.id = %s, true))($$(".request").find(e => e.textContent.includes(%[1]s)))`, title)
		b.click(".request[id='" + title + "'] button")
		fill()
		b.click("dialog [type=submit]")
		b.count("dialog", 0)
	}
	answer("Buy a desk", func() { b.click("dialog [value=no]") })
	answer("Details", func() {
		b.click("dialog label", "<b>VAT</b>?")
		b.write("DE1")
	})
	answer("Libraries", func() {
		b.click("dialog [type=submit]")
		b.see("dialog [role=alert]", "needs a reason")
		b.click("dialog [type=text]")
		b.write("Too old")
		b.shoot("verdicts")
	})
	answer("Next steps", func() { b.click("dialog [value=rota]") })
	b.say("Go.")
	b.see(".so-far [data-verdict=pass]")
}

func TestAChatFollowsItsFile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	text := s.read("scenarios/status.yaml")
	s.put("scenarios/status.yaml", text+"expcet: []\n")
	b := s.open("#/chat/status")
	b.see("main", "status.yaml:10", "expcet")
	b.shoot("broken")
	s.put("scenarios/status.yaml", text)
	b.say("Hello.")
	b.turn(1)

	s.put("scenarios/status.yaml", text+"expcet: []\n")
	b.see("main .file-news", "status.yaml:10", "expcet")
	b.shoot("broken-later")
	s.put("scenarios/status.yaml", strings.Replace(text, "changes nothing", "was edited", 1))
	b.see("main .file-news", "has changed")
	b.see("h1", "A question changes nothing")
	b.click(".reset")
	b.click("dialog [type=submit]")
	b.see("h1", "A question was edited")
	b.count(".file-news", 0)

	s.put("scenarios/door.star", "def knock(state):\n    \"\"\"Knock.\"\"\"\ntools = [tool(knock, name = \"answer\")]\nacts = [act(knock)]\n")
	s.put("scenarios/status.yaml", strings.Replace(text, "{kind: control-plane}", "{kind: starlark, file: door.star}", 1))
	b.see("main .file-news", "has changed")
	b.click(".reset")
	b.until(`$("dialog [type=submit]")?.click(), !$(".file-news")`)
	b.click(".perform")
	b.until(`$$("dialog select option").map(e => e.value).join() === "knock"`)
}

func TestSevenChatsStreamAtOnce(t *testing.T) {
	t.Parallel()
	s := sharedSite(t)
	const route = "#/chat/status?stage=streaming"
	b := s.open(route)
	b.chatIs("streaming")
	for range 6 {
		// Tabs share their connections only within one browser context.
		ctx, cancel := chromedp.NewContext(b.ctx)
		t.Cleanup(cancel)
		if err := chromedp.Do(ctx); err != nil {
			t.Fatal(err)
		}
		b = &tab{t: t, ctx: ctx}
		act(b, chromedp.Navigate(s.origin()+"?"+s.printed.RawQuery+route))
		b.chatIs("streaming")
	}
	// This is the second click of a double click on Send.
	stops := eval[int](b, `(() => {
		let stops = 0;
		const real = fetch;
		window.fetch = (to, how) => (stops += to.endsWith("/stop"), real(to, how));
		$(".stop").dispatchEvent(new MouseEvent("click", {detail: 2}));
		return stops;
	})()`)
	if stops != 0 {
		t.Error("a double click stopped the turn")
	}
	b.click(".stop")
	// More has streamed, but its last letters are held back if the server's random token could begin with them.
	b.turn(1, "The task")
}

func TestQuickTicksOnASlowLineAllCount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put("scenarios/one, two/status.yaml", s.read("scenarios/status.yaml"))
	s.check(os.Remove(s.path("scenarios/status.yaml")))
	s.serve()
	l := s.line()
	b := newTab(t, l.URL+"/")
	act(b, chromedp.Navigate(l.URL+"/?"+s.printed.RawQuery+"#/"))
	b.click(".filters > .fold-head")
	b.click(".facet-group > .fold-head")
	func() {
		l.slow.Lock()
		defer l.slow.Unlock()
		b.click(".option[data-value='one, two']")
		b.click(".option[data-value=scenarios]")
	}()
	b.count("[role=option]", 3)
	b.count(".picker-head .chip", 2)
}
