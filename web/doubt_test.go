package web_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/test/testenv"
)

// appSite has the example of an agent in Python, whose scenario is called refund.
func appSite(t *testing.T) *site {
	t.Helper()
	python, err := exec.Command("python3", "-c", "import os, sys; print(os.path.dirname(sys.executable))").Output()
	if err != nil {
		testenv.Missing(t, "python3", "install Python")
	}
	s := exampleSite(t, "python")
	s.env["PATH"] = strings.TrimSpace(string(python))
	return s
}

func TestAnUnclearSweepDoesNotLookLikeAPass(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put("shelf.star", `
def sell(state):
    """Put the book on sale."""
    state["books"]["emma"].update(shelf = "sale", version = state["books"]["emma"]["version"] + 1)
tools = [tool(sell)]
`)
	s.put("sale.yaml", `
world: {kind: starlark, file: shelf.star, seed: {books: {emma: {shelf: back, version: 1}}}}
turns: [{user: Sell it., script: [call: sell], expect: [called: sell]}]
expect: [{state: books.emma.shelf, equals: sale}]
`)
	status := s.exit(testenv.Context(t), "sale.yaml", "--sweep", "--agent", "scripted/new-key")
	b := s.open("#/runs")
	b.see(".run-row:has(.meter .tone-error):has(.badge[data-verdict=error])", "sweep: 1 unclear")
	b.openLast()
	b.badgeFits(status)
	b.see(".grounds .tone-error", "cannot show whether")
	b.shoot("unclear-sweep")
	b.resize(1440, 900)
	b.click(".variants a", "unclear")
	b.see(".banner[data-verdict=error]", "unclear", "cannot show whether")
	b.see(".banner", "2 of 2 expectations held")
	b.click("#tab-parity")
	b.see("aside .fold-head:has([data-verdict=error])", "Whole trial", "unclear")
	b.shoot("unclear-variant")
}

func TestAResultThatMayBeAnErrorDoesNotLookLikeARead(t *testing.T) {
	t.Parallel()
	s := appSite(t)
	const agent = "scenarios/example/agent.py"
	s.put(agent, strings.Replace(s.read(agent), "json.dumps(result)", `"Error: no such order"`, 1))
	s.exit(testenv.Context(t), "scenarios/example")
	b := s.open("#/runs/last")
	b.click(".mark")
	b.see(".banner[data-verdict=error]", "could not be decided")
	b.see(".call[data-outcome=unclear]", "get_order", "may be the message of an error")
	b.see(".call[data-outcome=unclear]:has(.wrote)", "refund")
	b.shoot("unclear-call")
	if shown := s.proctor("show", eval[string](b, `location.hash.split("/")[2]`)); !strings.Contains(shown, `-> unclear "Error: no such order"`) {
		t.Errorf("the terminal does not call the result unclear:\n%s", shown)
	}
}

func TestAProgramWhoseModelIsUnseenHasNoKnownCost(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.env["OPENAI_API_KEY"] = providerKey
	s.put("proctor.yaml", "agents: {ours: {command: [/bin/sh, -c, 'read -r turn; exit 1'], pass_env: [OPENAI_API_KEY]}}")
	status := s.exit(testenv.Context(t), "scenarios/status.yaml", "--agent", "ours")
	b := s.open("#/runs/last")
	b.badgeFits(status)
	b.see(".facts div", "Cost", "unknown")
	b.click(".mark")
	b.see(".banner[data-verdict=error]")
	b.see(".note", "model_unseen", "base URL")
	b.shoot("unseen")
}

func TestAnAppsTurnIsTriedAgainAfterAProvidersError(t *testing.T) {
	t.Parallel()
	s := appSite(t)
	config := providertest.Config{Protocol: providertest.Chat, Key: providerKey, AnyClient: true}
	model := providertest.New(t, config, providertest.Sequence(
		providertest.Failure(401, "invalid_api_key", "The key is not valid yet."),
		providertest.Use("get_order", `{"order_id": "7001"}`),
		providertest.Say("I have found the order."),
	))
	s.put("proctor.yaml", "agents: {house: {model: chat/house, base_url: '"+model.URL+"', api_key_env: HOUSE_KEY}}")
	b := s.open("#/chat/refund")
	b.chooseAgent("house")
	b.say("Where is my order?")
	b.see(".problem", "The key is not valid yet.")
	b.click(".problem button", "Try again")
	b.turn(1, "message_sent_again", "get_order", "I have found the order.")
	b.count(".problem", 0)
}
