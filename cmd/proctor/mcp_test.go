package main

import (
	"os"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/proctor/proctor/test/testenv"
)

// TestMCPServers runs the files in testdata/mcp on real servers, each in a copy of examples/mcp.
func TestMCPServers(t *testing.T) {
	t.Parallel()
	path := testenv.MCPServers(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/mcp", RequireExplicitExec: true, RequireUniqueNames: true, Deadline: time.Now().Add(scriptsTime),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "PATH="+path, testenv.WatchRaces(t))
			return os.CopyFS(env.WorkDir, os.DirFS("../../examples/mcp"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": statusCommand, "json": jsonCommand, "field": fieldCommand, "nowhere": nowhereCommand},
	})
}
