package web_test

import (
	"maps"
	"os"
	"testing"

	"github.com/proctor/proctor/test/testenv"
)

// exampleSite has one of the repository's examples among its scenarios.
func exampleSite(t *testing.T, name string) *site {
	t.Helper()
	s := newSite(t)
	s.check(os.CopyFS(s.path("scenarios/example"), os.DirFS("../examples/"+name)))
	return s
}

func TestAChatInAStarlarkWorld(t *testing.T) {
	t.Parallel()
	b := exampleSite(t, "starlark").open("#/chat/refund")
	b.turn(0, "World", "opened in its seeded state")
	b.see("aside .seed", "orders")
	b.click(".suggestion")
	b.turn(1, "find_orders", "no change")
	b.click(".perform")
	b.click("#field-order_id[list]")
	b.write("A-1")
	b.click("dialog [type=submit]")
	b.see("main [data-turn='2'] .act", "receive_parcel", "committed")
	b.say("It has arrived.")
	b.turn(2, "I have refunded the kettle.")
	b.see("aside [data-domain=orders] ins", "3000")
	b.see(".so-far [data-verdict=pass]")
	b.shoot("starlark")
}

func TestAChatInAnMCPWorld(t *testing.T) {
	t.Parallel()
	path := testenv.MCPServers(t)
	s := exampleSite(t, "mcp/filesystem")
	s.env["PATH"] = path
	b := s.open("#/chat/port")
	b.see("aside .seed", "files")
	b.click(".suggestion")
	b.turn(1, "write_file", "committed", "Staging now uses port 8080.")
	b.see("aside [data-domain=files] .lines ins", "+", "port: 8080")
	b.see(".so-far [data-verdict=pass]")
	b.shoot("mcp")
}

func TestADesktopObservationIsATree(t *testing.T) {
	t.Parallel()
	env := testenv.Desktop(t)
	s := newSite(t)
	maps.Copy(s.env, env)
	b := s.open("#/trials/" + s.run("desktop", "--only", "click").Trials[0].ID)
	b.click(".call .card-head", "observe")
	b.see(".tree .node .node .leaf", "button", "Save")
	b.shoot("desktop")
}
