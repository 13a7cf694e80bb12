package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/testenv"
)

// TestTutorial types the page into one shell. A yaml block is saved under the name
// in its first line, and a command must print what stands under it.
func TestTutorial(t *testing.T) {
	t.Parallel()
	testenv.MCPServers(t)
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	const mark = "-- exit status "
	var typed strings.Builder
	var commands, outputs []string
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		if block[1] == "yaml" {
			fmt.Fprintf(&typed, "cat > %s <<'END'\n%sEND\n", strings.Fields(block[2])[1], block[2])
			continue
		}
		for _, exchange := range regexp.MustCompile(`(?m)^\$ `).Split(block[2], -1)[1:] {
			command, output, _ := strings.Cut(exchange, "\n")
			commands, outputs = append(commands, command), append(outputs, output)
			fmt.Fprintf(&typed, "%s\necho \"%s$?\"\n", command, mark)
		}
	}
	shell, progress := exec.CommandContext(t.Context(), "sh", "-c", typed.String()), &strings.Builder{}
	shell.Dir, shell.Stderr = "../..", progress
	shell.Env = append(os.Environ(), "TMPDIR="+t.TempDir(), "PROCTOR_STORE=", "GORACE=atexit_sleep_ms=0")
	printed, err := shell.Output()
	results := regexp.MustCompile(`(?s)(.*?)`+mark+`(\d+)\n`).FindAllStringSubmatch(string(printed), -1)
	if err != nil || len(results) != len(commands) || len(commands) == 0 {
		t.Fatalf("%d of %d commands ran: %v\n%s", len(results), len(commands), err, progress)
	}
	for i, want := range outputs {
		status := "0"
		if strings.HasPrefix(want, "FAIL") || strings.HasPrefix(want, "UNSOUND") {
			status = "1"
		}
		pattern := strings.NewReplacer(`\.\.\.`+"\n", `(?s:.*)`, `\.\.\.`, `.*`).Replace(regexp.QuoteMeta(want))
		if got := results[i]; got[2] != status || !regexp.MustCompile(`^`+pattern+`$`).MatchString(got[1]) {
			t.Errorf("$ %s\nexited with %s and printed\n%s\nwant %s and\n%s\nstandard error:\n%s", commands[i], got[2], got[1], status, want, progress)
		}
	}
}
