package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestSearchAndFacets(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/")
	b.count(".example", 3)
	b.see(".group-name", "ap · approvals")
	b.click(".filters > .fold-head")
	b.click(".facet-suite > .fold-head")
	b.click(".option[data-value=local]")
	b.count("[role=option]", 3)
	b.click(".option[data-value=desktop]")
	b.count("[role=option]", 10)
	b.click(".chip", "desktop")
	b.count("[role=option]", 3)

	b.click("[type=search]")
	b.press("renewal waits")
	b.count("[role=option]", 1)
	b.see(".option[data-value=desktop]:disabled", "0")
	b.reload()
	b.see("[role=listbox]", "A renewal waits for review")
	b.count("[role=option]", 1)

	b.visit("#/?group=&disposition=&role=approver&claim=governance:approvals:read&parity=pass&q=")
	b.see("[role=listbox]:not(:has([data-id=ix-checkbox-01])) [data-id=ap-mcp-gate-01]")
	b.count(".picker-head .chip", 3)
	b.visit("#/?q=no-such-words")
	b.see("nav", "No scenario matches.")
	b.click(".clear")
	b.until(`$$("[role=option]").length > 106`)
}

func TestACaseAndItsViews(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/case/ap-mcp-gate-01")
	b.see("main .empty", "Not run")
	b.click(".run")
	b.settled()
	b.see("main .banner[data-verdict=pass]")

	views := [][]string{
		{"context", "approver", "Always tools"},
		{"authorization", "decide_approval", "governance:approvals:decide"},
		{"diff", "task-1.status", "unchanged collections"},
		{"parity", "no attempt at call_connected_tool"},
		{"audit", "Sound", "caught"},
	}
	for _, view := range views {
		b.click("#tab-" + view[0])
		b.see("[aria-labelledby=tab-"+view[0]+"]", view[1:]...)
		b.until(`location.hash.includes(%s)`, "view="+view[0])
	}
	eval[chromedp.Void](b, `history.go(-2)`)
	b.see("#tab-diff[aria-selected=true]")
	eval[chromedp.Void](b, `history.forward()`)
	b.see("#tab-parity[aria-selected=true]")
	b.reload()
	b.see("[aria-labelledby=tab-parity]", "no attempt at call_connected_tool")

	b.visit("#/case/ix-checkbox-01?run=fake&view=transcript")
	b.see("[data-run-state=settled] .transcript", "The board chose")
	b.visit("#/case/rs-question-only-01?run=fake")
	b.see(".transcript + p", "Nothing further was called.")
	b.visit("#/case/wk-skilltest-mode-01?run=fake")
	b.see(".call", "generic_api_request", "For tests only")
	b.visit("#/case/status?view=audit")
	b.see(".survivors", "eager:", "To catch it")
}

func TestWhatDoesNotExistIsNamed(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/")
	for _, c := range [][2]string{
		{"#/case/nowhere", "Unknown scenario"},
		{"#/chat/nowhere", "Unknown scenario"},
		{"#/runs/nowhere", "Could not load the run"},
		{"#/trials/nowhere-1", "Could not load the trial"},
		{"#/compare/no/where", "Could not load the comparison"},
		{"#/nowhere/%zz", "No such page"},
	} {
		b.visit(c[0])
		b.see("main", c[1])
	}
}

func TestAChangedFileShowsWithoutARestart(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.open("#/case/status?run=fake")
	b.see("main .banner[data-verdict=pass]")
	text := s.read("scenarios/status.yaml")
	s.put("scenarios/status.yaml", strings.NewReplacer("changes nothing", "was edited", "contains: under way", "contains: finished").Replace(text))
	s.put("scenarios/broken.yaml", text+"expcet: []\n")
	b.see("h1", "A question was edited")
	b.see("main .banner[data-verdict=fail]", "finished")
	b.see("[data-id=status]", "was edited", "Fail")
	b.click(".mistakes .fold-head")
	b.see(".mistakes", "broken.yaml:10", "expcet")
}
