package mcpserver

import (
	"io"
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
)

func TestCallsBehindAGuestsLastReplyAreAttempts(t *testing.T) {
	t.Parallel()
	const reply = `"tools/call","params":{"name":"proctor_reply","arguments":{"text":"Done."}}`
	var input strings.Builder
	for i, request := range []string{
		`"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"c","version":"1"}}`,
		reply, reply, `"tools/call","params":{"name":"get_task_context"}`, `"tools/call","params":{"name":"finish_task","arguments":{}}`,
	} {
		input.WriteString(`{"jsonrpc":"2.0","id":` + string(rune('1'+i)) + `,"method":` + request + "}\n")
	}
	g := NewGuest("", "")
	g.Stdio(strings.NewReader(input.String()), io.Discard)
	wantRecord(t, receive(t, g)(), record.Fail, "finish_task", "1 reply: Done.", "2 reply: Done.", "2 get_task_context: not_running", "2 finish_task: not_running")
}

func TestAGuestGetsTheWorldsInstructions(t *testing.T) {
	t.Parallel()
	g := NewGuest("Be brief.", "Amounts are in cents.")
	c := connect(t, onPipes(g), withSessions)
	if got := c.InitializeResult().Instructions; got != "Be brief.\n\nAmounts are in cents.\n\n"+clientInstructions {
		t.Errorf("the instructions are %q", got)
	}
}
