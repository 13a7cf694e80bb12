package testenv

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// AgentProgram returns the path of a program that scripts/agent-programs has
// installed: "codex", "claude", or the "python" that has the examples' packages.
func AgentProgram(t testing.TB, name string) string {
	t.Helper()
	SkipIfShort(t, "it needs a real agent program")
	path, err := exec.Command(filepath.Join(root, "scripts", "agent-programs"), "path", name).Output()
	if err != nil {
		Missing(t, "the pinned "+name, "run scripts/agent-programs setup")
	}
	return strings.TrimSpace(string(path))
}
