package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// MCPServers returns a PATH that begins with what scripts/mcp-servers has installed.
func MCPServers(t testing.TB) string {
	t.Helper()
	SkipIfShort(t, "it needs real MCP servers")
	path, err := exec.Command(filepath.Join(root, "scripts", "mcp-servers"), "path").Output()
	if err != nil {
		Missing(t, "the filesystem server or Python's MCP SDK", "run scripts/mcp-servers setup")
	}
	return strings.TrimSpace(string(path)) + string(os.PathListSeparator) + os.Getenv("PATH")
}
