package mcpserver

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proctor/proctor/test/testenv"
)

func TestTheLastReplyIsAnsweredThoughTheServerIsClosing(t *testing.T) {
	g, token := NewGuest("", ""), NewToken()
	url, err := g.HTTP("127.0.0.1:0", token, false)
	if err != nil {
		t.Fatal(err)
	}
	// The answer to the last reply is held back until the server has begun to close.
	closing := make(chan struct{})
	g.endpoint.http.RegisterOnShutdown(func() { close(closing) })
	g.server.mcp.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			select {
			case <-g.over:
				select {
				case <-closing:
				case <-t.Context().Done():
				}
			default:
			}
			return result, err
		}
	})
	judged := receive(t, g)
	for _, want := range []string{"Second.", "done"} {
		const reply = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"proctor_reply","arguments":{"text":"Yes."}}}`
		request, _ := http.NewRequestWithContext(testenv.Context(t), http.MethodPost, url, strings.NewReader(reply))
		request.Header.Set("Content-Type", "application/json")
		response, err := bearer(token).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || !strings.Contains(string(body), want) {
			t.Errorf("got %s %q, %v; want %q", response.Status, body, err, want)
		}
	}
	testenv.Await(t, judged)
}
