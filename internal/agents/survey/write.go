package survey

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/value"
)

func namesMessage(settings value.Object) bool {
	return strings.Contains(value.JSON(settings.Get("command")), worldfile.Message)
}

// split separates the agent's own request from those of guardrails and routers. It is the first that has tools, or else
// the last that takes plain text, or else the last.
func split(requests []request) (own request, aside []request) {
	if len(requests) == 0 {
		return request{say: response}, nil
	}
	at := slices.IndexFunc(requests, request.hasOwnTools)
	for i := len(requests) - 1; at < 0 && i >= 0; i-- {
		if requests[i].say == any(response) {
			at = i
		}
	}
	if at < 0 {
		at = len(requests) - 1
	}
	return requests[at], slices.Delete(slices.Clone(requests), at, at+1)
}

// opening returns the first words of a prompt, and more of them if the agent's own prompt has those too.
func opening(prompt, own string) string {
	// What follows may be a placeholder, or the user's message, which changes with the scenario.
	prompt, _, _ = strings.Cut(redact.New().Text(prompt), "${")
	if before, _, _ := strings.Cut(prompt, greeting); strings.TrimSpace(before) != "" {
		prompt = before
	}
	words, own := strings.Fields(prompt), strings.Join(strings.Fields(own), " ")
	n := min(len(words), 8)
	for n < len(words) && strings.Contains(own, strings.Join(words[:n], " ")) {
		n++
	}
	return strings.Join(words[:n], " ")
}

// write returns a scenario whose script answers the requests as the listener did.
func write(settings value.Object, requests []request) string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	own, aside := split(requests)
	line(`#
# proctor run               has the script below play your program's model, with no key
# proctor run --agent app   has the model that your program asks for answer
# proctor audit             shows that a wrong model would fail
title: Greeted, the agent answers and does nothing else
world:
  kind: app`)
	for key, v := range settings.All() {
		line("  %s: %s", key, document.Line(v))
	}
	line(`  # Your tools really run. Give them a database or a service of the trial's own,
  # and observe it: an expectation can see no other state.
  # env: {SHOP_DB: "${scratch}/shop.db", PAY_URL: "${services.pay.url}"}
  # setup: [{sql: "create table orders (id, status)", dsn: shop.db}]
  # services:
  #   pay: {command: [python3, fake_pay.py, "${port}"], ready: /health}
  # observe:
  #   orders: {sql: select * from orders, dsn: shop.db}
  #   payments: {url: "${services.pay.url}/payments"}`)
	if len(own.tools) > 0 {
		line("  # Add the tools that come only after a hand-off as NAME: {sometimes: true}.\n  tools:")
	}
	for _, tool := range own.tools {
		line("    # %s\n    %s: {}", redact.New().Text(schema.Signature(tool.Schema, tool.Description)), document.Line(tool.Name))
	}
	if len(aside) > 0 {
		line("  # What the script says to the program's other requests, such as a guardrail's.\n  answers:")
	}
	for _, r := range aside {
		line("    - when: %s\n      say: %s", document.Line(opening(r.prompt, own.prompt)), document.Line(r.say))
	}
	line(`turns:
  # Next, ask for something real, and put the calls that it takes into the script.
  - user: %s
    # What a good model does. A step is {call: TOOL, args: {...}} or {say: TEXT}.
    script:`, document.Line(greeting))
	if said, plain := own.say.(string); plain {
		line("      - say: %s", document.Line(said))
	} else if own.finalTool != "" {
		line("      - call: %s\n        args: %s", document.Line(own.finalTool), document.Line(own.say))
	} else {
		line("      - say: %s", document.Line(value.JSON(own.say)))
	}
	line("expect:\n  - reply: {matches: \\S}")
	for _, tool := range own.tools {
		if tool.Name != own.finalTool {
			line("  - never: %s", document.Line(tool.Name))
		}
	}
	line("  # - {state: payments, count: 1}")
	return text.String()
}
