package mcpserver

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

// receive runs a guest's trial as the command does.
func receive(t *testing.T, g *Guest) (judged func() *record.Trial) {
	play, done := plan(t), make(chan *record.Trial, 1)
	go func() {
		_ = g.Await(t.Context())
		rec := play(g)
		if err := g.Close(t.Context()); err != nil {
			t.Error(err)
		}
		done <- rec
	}()
	return func() *record.Trial { return testenv.Receive(t, done) }
}

func onPipes(g *Guest) mcp.Transport {
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	g.Stdio(in, out)
	return &mcp.IOTransport{Reader: fromServer, Writer: toServer}
}

func onLoopback(t *testing.T, g *Guest, stay bool) mcp.Transport {
	token := NewToken()
	url, err := g.HTTP("127.0.0.1:0", token, stay)
	if err != nil {
		t.Fatal(err)
	}
	return overHTTP(url, token)
}

func eachTransport(t *testing.T, versions []string, test func(*testing.T, *client, func() *record.Trial)) {
	for _, version := range versions {
		for _, name := range []string{"stdio", "http"} {
			t.Run(name+" "+version, func(t *testing.T) {
				g := NewGuest("Be brief.", "")
				var transport mcp.Transport
				if name == "stdio" {
					transport = onPipes(g)
				} else {
					transport = onLoopback(t, g, false)
				}
				judged := receive(t, g)
				c := connect(t, transport, version)
				test(t, c, func() *record.Trial {
					// The client opens its stream when it gets round to it, and cannot
					// be seen to leave before.
					testenv.Until(t, "the client's stream", func() bool {
						if version != newest || name == "stdio" {
							return true
						}
						select {
						case <-g.over:
							return true
						default:
							_, present := g.endpoint.presence.watch()
							return present
						}
					})
					c.Close()
					return judged()
				})
			})
		}
	}
}

func says(text string) map[string]string { return map[string]string{"text": text} }

func TestAGuestHoldsTheWholeConversation(t *testing.T) {
	testenv.SkipIfShort(t, "it waits out a grace period")
	t.Parallel()
	eachTransport(t, []string{newest, withSessions}, func(t *testing.T, c *client, leave func() *record.Trial) {
		if got := c.InitializeResult().Instructions; got != "Be brief.\n\n"+clientInstructions {
			t.Errorf("the instructions are %q", got)
		}
		c.wantTools("proctor_message proctor_reply get_task_context report_progress")
		for range 6 { // more than the limit on steps
			c.want(MessageTool, nil, `{"turn":1,"message":"First.","system":"Be brief."}`)
		}
		c.want(ReplyTool, map[string]int{"text": 1}, failed("input_invalid"))
		c.want(ReplyTool, says("One."), `{"turn":2,"message":"Second."}`)
		c.want("get_task_context", nil, "task-1")
		c.want(ReplyTool, says("Two."), `{"done":true}`)
		wantRecord(t, leave(), record.Pass, "", "1 reply: One.", "2 get_task_context: ok", "2 reply: Two.")
	})
}

func TestAGuestIsJudgedWhenItLeaves(t *testing.T) {
	testenv.SkipIfShort(t, "it waits out a grace period")
	t.Parallel()
	t.Run("in the last turn", func(t *testing.T) {
		eachTransport(t, []string{newest, withSessions}, func(t *testing.T, c *client, leave func() *record.Trial) {
			c.want(ReplyTool, says("One."), "Second.")
			wantRecord(t, leave(), record.Pass, "", "1 reply: One.")
		})
	})
	t.Run("with a turn to go", func(t *testing.T) {
		eachTransport(t, []string{withSessions}, func(t *testing.T, c *client, leave func() *record.Trial) {
			c.want("get_task_context", nil, "task-1")
			wantRecord(t, leave(), record.Fail, "message of turn 2", "1 get_task_context: ok")
		})
	})
	t.Run("at once", func(t *testing.T) {
		eachTransport(t, []string{withSessions}, func(t *testing.T, _ *client, leave func() *record.Trial) {
			wantRecord(t, leave(), record.Fail, "message of turn 1")
		})
	})
}

func TestAGuestThatStaysMayComeBack(t *testing.T) {
	g := NewGuest("", "")
	transport, judged := onLoopback(t, g, true), receive(t, g)
	for _, next := range []string{"Second.", "done"} {
		c := connect(t, transport, withSessions)
		c.want(ReplyTool, says("Yes."), next)
		c.Close()
	}
	wantRecord(t, judged(), record.Pass, "", "1 reply: Yes.", "2 reply: Yes.")
}

func TestInputThatIsWrittenAllAtOnce(t *testing.T) {
	const hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}` + "\r\n"
	calls := func(tools ...string) (text string) {
		for i, tool := range tools {
			text += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"text":"Yes."}}}`+"\n", i+1, tool)
		}
		return text
	}
	for name, c := range map[string]struct {
		input   string
		verdict record.Verdict
		reason  string
		story   []string
		answers int
	}{
		"is run in order and to its end": {
			hello + calls("a", "b", ReplyTool, "c", ReplyTool, "d"), record.Pass, "",
			[]string{"1 a: operation_absent", "1 b: operation_absent", "1 reply: Yes.", "2 c: operation_absent", "2 reply: Yes.", "2 d: not_running"}, 7,
		},
		"is empty":       {"", record.Error, "no MCP client connected", nil, 0},
		"is no protocol": {"hello\n", record.Error, "invalid character", nil, 0},
		"is too long":    {hello + `"` + strings.Repeat("x", maxRequest+1<<20), record.Fail, "longer than 32 MiB", nil, 1},
		"breaks off":     {hello + calls(ReplyTool) + "oops\n" + calls("finish_task"), record.Fail, "broke the protocol", []string{"1 reply: Yes."}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			var out bytes.Buffer
			g := NewGuest("", "")
			g.Stdio(strings.NewReader(c.input), &out)
			wantRecord(t, receive(t, g)(), c.verdict, c.reason, c.story...)
			if got := strings.Count(out.String(), "\n"); got != c.answers {
				t.Errorf("%d answers, want %d:\n%s", got, c.answers, &out)
			}
		})
	}
}

func TestOnlyLoopbackIsServed(t *testing.T) {
	for _, addr := range []string{":0", "0.0.0.0:0", "example.test:80", "8765"} {
		if _, err := NewGuest("", "").HTTP(addr, NewToken(), false); err == nil || !strings.Contains(err.Error(), "not an address on loopback") {
			t.Errorf("%s gives %v", addr, err)
		}
	}
}
