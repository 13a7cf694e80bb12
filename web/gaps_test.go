package web_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/test/testenv"
)

func TestARunShowsWhatItDidNotTest(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put("fuse.star", "def crash(state):\n    \"\"\"Break the world.\"\"\"\n    fail(\"The fuse has blown.\")\ntools = [tool(crash)]\n")
	const world = "world: {kind: starlark, file: fuse.star}\n"
	s.put("quiet.yaml", world+"faults: [{tool: crash, kind: timeout}]\nturns: [{user: Hello., script: [say: Hello.]}]\nexpect: [never: crash]")
	s.put("broken.yaml", world+"turns: [{user: Hello., script: [call: crash]}]\nexpect: [reply: {contains: Hello}]")
	var stderr strings.Builder
	if c := s.command(testenv.Context(t), &stderr, "run", "quiet.yaml", "broken.yaml", "--trials", "2", "--sweep"); c.Run() == nil || c.ProcessState.ExitCode() != 3 {
		t.Fatalf("the run did not end with errors: %s", &stderr)
	}
	b := s.export("last")
	b.see(".notes", "The fault timeout at call 1 of crash never struck", "The sweep tested nothing in broken (scripted): no passing trial.")
	b.see(".rates .rate", "100%", "50% (9.5% to 90.5%) if the errors were failures")
	b.see(".repeats", "100% at k = 2 in 1 scenario; 50% at k = 2 in 2 scenarios if the errors were failures")
}
