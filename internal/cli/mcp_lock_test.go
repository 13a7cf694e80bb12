package cli

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/proctor/proctor/test/testenv"
)

func TestDeleteKeepsTheRunOfALiveMCPTrial(t *testing.T) {
	const hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}` + "\n"
	app := mcpApp(t, io.Discard, io.Discard)
	other := func(args ...string) string {
		var stdout bytes.Buffer
		(&App{Stdout: &stdout, Stderr: io.Discard, Getenv: app.Getenv}).Run(t.Context(), args...)
		return stdout.String()
	}
	other("run", mcpScenario) // This makes the store, and a run that is free to go.
	stdin, client := io.Pipe()
	done := make(chan error, 1)
	go func() { done <- app.mcp(t.Context(), stdin, mcpScenario, mcpFlags{}) }()
	send := func(text string) {
		if err := testenv.Await(t, func() error { _, err := io.WriteString(client, text); return err }); err != nil {
			t.Fatal(err)
		}
	}
	send(hello)
	testenv.Until(t, "the run to be stored", func() bool { return strings.Contains(other("runs"), "0 of 1 trial") })
	if said := other("delete", "--keep", "0"); strings.Count(said, "Deleted") != 1 || !strings.Contains(said, "still going on") {
		t.Errorf("delete says %q", said)
	}
	for _, call := range mcpSolution {
		send(mcpCall(call))
	}
	client.Close()
	if err := testenv.Receive(t, done); err != nil {
		t.Errorf("the trial gives %v", err)
	}
	if said := other("runs"); !strings.Contains(said, "1 passed") {
		t.Errorf("after the trial, runs says %q", said)
	}
	if said := other("delete", "--keep", "0"); !strings.Contains(said, "Deleted") || !strings.Contains(said, "1 of 1 trial") {
		t.Errorf("after the trial, delete says %q", said)
	}
}
