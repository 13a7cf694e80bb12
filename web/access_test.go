package web_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/proctor/proctor/test/testenv"
)

var shots = flag.String("shots", "", "write a screenshot of each view into this `folder`, given as an absolute path")

// A view is a route, the element that says it is ready, and what to click to get there.
type view struct{ name, route, ready, click string }

func (s *stockedSite) views() []view {
	before, after, swept := s.before, s.after, s.swept
	trial := "#/trials/" + failedTrial(s.t, after)
	const chat, played = "#/chat/ap-mcp-gate-01?replay=fake", "[data-chat-state=settled]:has(#turn-2)"
	return []view{
		{"home", "#/", ".example", ""},
		{"picker", "#/?suite=local", ".facet", ".filters > .fold-head"},
		{"case", "#/case/ap-mcp-gate-01?run=fake", ".transcript", ""},
		{"authorization", "#/case/ap-mcp-gate-01?run=fake&view=authorization", ".decision", ""},
		{"audit", "#/case/renewal?view=audit", ".audit", ""},
		{"markup", "#/case/markup?run=fake&view=parity", "aside .check", ""},
		{"chat", chat, played, ""},
		{"activity", chat + "&view=activity&turn=2", played, ""},
		{"streaming", "#/chat/ix-checkbox-01?stage=streaming", "[data-chat-state=streaming]:has([data-turn='3']) .streaming", ""},
		{"act", "#/chat/renewal", "dialog", ".perform"},
		{"runs", "#/runs", ".run-row", ""},
		{"run", "#/runs/" + after.ID, ".mark", ""},
		{"compare", "#/compare/" + before.ID + "/" + after.ID, ".mark", ""},
		{"sweep", "#/runs/" + swept.ID, ".variants", ""},
		{"variant", "#/trials/" + swept.Sweep[1].ID, ".wrote", ""},
		{"history", "#/history/renewal", ".curves", ""},
		{"parting", trial + "?beside=" + after.Trials[0].ID, ".side", ""},
		{"trial", trial + "?item=3", ".lit .domain", ""},
		{"diff", trial + "?view=diff", "aside .domain", ""},
	}
}

func (b *tab) show(v view) {
	b.t.Helper()
	b.visit(v.route)
	if v.click != "" {
		b.click(v.click)
	}
	b.see(v.ready)
}

func (b *tab) segment(region string) {
	b.t.Helper()
	b.click(".segments [value=" + region + "]")
	b.see(".shell[data-region=" + region + "]")
}

func TestEveryViewIsAccessibleAndFitsEveryWidth(t *testing.T) {
	t.Parallel()
	axe := testenv.Axe(t)
	s := sharedSite(t)
	views := s.views()
	b := s.open("#/")
	act(b, chromedp.Evaluate[chromedp.Void](axe))
	violations := func(where, options string) {
		t.Helper()
		// The picker's long list is the same in every view, and takes most of the time.
		for _, found := range eval[[]string](b, `(await axe.run({exclude: ["[role=group]:nth-child(n+3)"]}, {resultTypes: ["violations"], `+options+`})).violations
			.filter(v => v.impact === "serious" || v.impact === "critical").map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary)`) {
			t.Errorf("%s: %s", where, found)
		}
	}
	for _, v := range views {
		b.resize(1440, 900)
		b.theme("light")
		b.show(v)
		b.count("h1", 1)
		violations(v.name, "")
		b.theme("dark")
		violations(v.name+", dark", `runOnly: ["color-contrast"]`)
		for _, width := range []int64{1440, 1024, 768, 390, 320} {
			b.resize(width, 844)
			// Only the grid may scroll within itself: a run can have any number of agents.
			for _, wide := range eval[[]string](b, `$$("html, header, .bar, nav, main, aside, dialog, .scroll, .listbox, .picker-head, .block")
				.filter(e => e.scrollWidth > e.clientWidth).map(e => e.tagName + "." + e.className)`) {
				t.Errorf("%s scrolls sideways at %d px: %s", v.name, width, wide)
			}
		}
		violations(v.name+", narrow", "")
		b.shoot(v.name)
	}
}

// shoot writes the screenshots that -shots asks for.
func (b *tab) shoot(name string) {
	b.t.Helper()
	if *shots == "" {
		return
	}
	for _, size := range [][2]int64{{1440, 900}, {390, 844}} {
		b.resize(size[0], size[1])
		if name == "picker" && size[0] < 1024 {
			b.segment("picker")
		}
		for _, theme := range []string{"light", "dark"} {
			b.theme(theme)
			file := filepath.Join(*shots, fmt.Sprintf("%s-%d-%s.png", name, size[0], theme))
			if err := os.WriteFile(file, act(b, chromedp.CaptureScreenshot()), 0o600); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}

// tabTo presses Tab until the focus is on an element that matches.
func (b *tab) tabTo(selector string) {
	b.t.Helper()
	for range 40 {
		if b.press(kb.Tab); eval[bool](b, `document.activeElement.matches(%s)`, selector) {
			return
		}
	}
	b.t.Fatalf("Tab never reaches %s", selector)
}

func TestTheKeyboardAloneIsEnough(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/?suite=local&q=renewal")
	b.see("[role=option]")
	b.press(kb.Tab)
	b.focused(".skip")
	b.press(kb.Enter)
	b.focused("main")

	b.press(kb.F6, kb.ModifierShift)
	b.focused("nav")
	b.tabTo("[role=listbox]")
	b.press(kb.ArrowDown)
	b.see("[aria-activedescendant=option-renewal] [data-id=renewal][aria-selected=true]")
	b.see("h1", "A renewal waits")
	b.tabTo(".run")
	b.press(" ")
	b.settled()
	b.press(".", kb.ModifierCtrl)
	b.focused("aside")
	b.tabTo("#tab-context")
	b.press(kb.ArrowRight)
	b.focused("#tab-authorization[aria-selected=true]")
	b.tabTo("aside .item-link")
	b.press(kb.Enter)
	b.focused(".lit")

	b.press(kb.F6, kb.ModifierShift)
	b.tabTo("main a[href^='#/chat']")
	b.press(kb.Enter)
	b.chatIs("settled")
	b.press(kb.F6)
	b.tabTo("#message")
	b.press("one")
	b.press(kb.Enter, kb.ModifierShift)
	b.press("two" + kb.Enter)
	b.turn(1, "one\ntwo")
	b.press(kb.Tab, kb.ModifierShift)
	b.focused("#turn-1")
	b.press(kb.Tab, kb.ModifierShift)
	b.press(kb.Enter)
	b.focused(".call .card-head[aria-expanded=true]")

	b.press(kb.F6, kb.ModifierShift)
	b.tabTo(".reset")
	b.press(kb.Enter)
	b.focused("dialog button")
	b.tabTo("dialog [type=submit]")
	b.press(kb.Enter)
	b.count(".turn", 1)
	b.focused("#message")
}

func TestANarrowScreenShowsOneRegion(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/chat/ap-mcp-gate-01?replay=fake")
	b.resize(390, 844)
	b.turn(2)
	b.see(".segments label", "Activity", "1")
	b.until(`!$("aside").checkVisibility({visibilityProperty: true})`)
	if small := eval[[]string](b, `$$("header a, header label, main button").filter(e => !e.matches(".skip") && e.getBoundingClientRect().height < 44).map(e => e.outerHTML)`); len(small) > 0 {
		t.Errorf("targets under 44 px: %v", small)
	}

	b.click("#turn-1")
	b.see("aside [data-turn='1'] .part")
	b.click(".back")
	b.focused("#turn-1")

	top := eval[float64](b, `$("main .scroll").scrollTop = 120`)
	b.segment("picker")
	b.see("[role=listbox]")
	b.press(kb.ArrowRight)
	b.see(".transcript")
	b.until(`$("main .scroll").scrollTop === %s`, top)
}

func TestAChatFollowsUntilThePersonScrollsUp(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/chat/ap-mcp-gate-01?replay=fake")
	b.turn(2)
	// fromEnd makes the window so high, and waits until the page has answered that.
	fromEnd := func(height int64) float64 {
		t.Helper()
		b.resize(390, height)
		b.until(`innerHeight === %s`, height)
		b.drawn()
		return eval[float64](b, `(e => e.scrollHeight - e.scrollTop - e.clientHeight)($("main .scroll"))`)
	}
	scrollBy := func(pixels int) {
		t.Helper()
		eval[chromedp.Void](b, `$("main .scroll").scrollBy(0, %s)`, pixels)
		b.drawn()
	}
	// The last turn stays in sight when a keyboard takes half of the screen.
	for _, height := range []int64{844, 600, 844} {
		if left := fromEnd(height); left > 1 {
			t.Fatalf("at a height of %d, the chat is %v px from its end", height, left)
		}
	}
	// A touchpad starts with steps as small as this.
	scrollBy(-10)
	if left := fromEnd(800); left < 50 {
		t.Errorf("the chat was pulled back to %v px from its end", left)
	}
	scrollBy(30)
	if left := fromEnd(600); left > 1 {
		t.Errorf("after a scroll down, the chat stays %v px from its end", left)
	}
}
