package mcpclient

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proctor/proctor/value"
)

// A response is how a server responds to a call. The answer is what it would say if all were well.
type response func(w http.ResponseWriter, answer string)

func status(code int) response {
	return func(w http.ResponseWriter, _ string) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(code)
	}
}

func closesAfter(events string) response {
	return func(w http.ResponseWriter, _ string) { fmt.Fprint(w, events) }
}

func answers(w http.ResponseWriter, answer string) { fmt.Fprint(w, "id: z\ndata: "+answer+"\n\n") }

func TestFaultsOfHTTPNeverRepeatACall(t *testing.T) {
	const primer = "id: a\nretry: 1\ndata:\n\n"
	breaks := func(w http.ResponseWriter, _ string) {
		w.Header().Set("Content-Length", "999")
		fmt.Fprint(w, primer+"id: b\ndata: {\"jsonrpc\":")
	}
	for name, c := range map[string]struct {
		// The last of the responses is repeated.
		responses      []response
		requests, want string
	}{
		"a rate limit":             {[]response{status(429), status(429), answers}, "call 1, call 1, call 1", result},
		"an endless rate limit":    {[]response{status(429)}, strings.Repeat("call 1, ", 5) + "call 1", "broken: its response (429"},
		"an expired session":       {[]response{status(404), answers}, "call 1, call 2", result},
		"no session lasts":         {[]response{status(404)}, "call 1, call 2", "broken: it does not know the session"},
		"a closed stream":          {[]response{closesAfter(primer), closesAfter("id: b\n\n"), answers}, "call 1, after a, after b", result},
		"a stream cut in an event": {[]response{breaks, answers}, "call 1, after a", result},
		"a stream that stays dry":  {[]response{closesAfter(primer)}, "call 1" + strings.Repeat(", after a", 6), "broken: its response (200"},
		"expired in mid-call":      {[]response{closesAfter(primer), status(404)}, "call 1, after a", "broken: its response (404"},
		"a stream with no ids":     {[]response{closesAfter(": hello\n\n"), answers}, "call 1", "broken: its response (200"},
		"a gateway's timeout":      {[]response{status(504), answers}, "call 1", "broken: its response (504"},
	} {
		var (
			mu       sync.Mutex
			requests []string
			sessions int
			answer   string
		)
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			body, _ := io.ReadAll(r.Body)
			_, output := parrot(body)
			switch {
			case r.Method == http.MethodGet:
				requests = append(requests, "after "+r.Header.Get("Last-Event-ID"))
			case strings.Contains(string(body), "tools/call"):
				requests, answer = append(requests, "call "+r.Header.Get(sessionHeader)), output
			default:
				if strings.Contains(string(body), `"initialize"`) && r.Header.Get(sessionHeader) == "" {
					sessions++
					w.Header().Set(sessionHeader, strconv.Itoa(sessions))
				}
				fmt.Fprint(w, output)
				return
			}
			c.responses[min(len(requests), len(c.responses))-1](w, answer)
		}))
		client, err := HTTP(limited(t, time.Minute), web.URL, nil)
		if err != nil {
			t.Fatal(err)
		}
		got := heardAs(limited(t, time.Minute), client, 0, proper)
		client.Close()
		web.Close()
		if sent := strings.Join(requests, ", "); !strings.HasPrefix(got, c.want) || sent != c.requests {
			t.Errorf("%s gives %s after: %s", name, got, sent)
		}
	}
}

func TestAServerThatIsOnlyStateless(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "new"}, &sdk.ServerOptions{Instructions: "Be brief.", SupportedProtocolVersions: []string{statelessVersion}})
	schema := map[string]any{"type": "object", "properties": map[string]any{"city": map[string]any{"type": "string", "x-mcp-header": "City"}}}
	server.AddTool(&sdk.Tool{Name: "visit", InputSchema: schema}, func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{StructuredContent: r.Params.Arguments}, nil
	})
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true}))
	defer web.Close()
	c, err := HTTP(limited(t, time.Minute), web.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if !c.stateless || c.Server.Text("instructions") != "Be brief." {
		t.Errorf("the server is known as %s", c.Server)
	}
	for _, city := range []string{"Oslo", "Tromsø"} {
		got, err := c.Call(limited(t, time.Minute), "visit", value.NewObject("city", city))
		if err != nil || got.Object("structuredContent").Text("city") != city {
			t.Errorf("a visit to %s gives %s and %v", city, got, err)
		}
	}
}

func TestAFailedHandshakeNamesItsCause(t *testing.T) {
	for want, respond := range map[string]response{
		`does not know, "2001-02-03"`: closesAfter(`{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2001-02-03"}}`),
		"the old HTTP+SSE transport":  status(http.StatusMethodNotAllowed),
		"Closed today.":               closesAfter(`{"jsonrpc":"2.0","id":1,"error":{"message":"Closed today."}}`),
	} {
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { respond(w, "") }))
		if _, err := HTTP(limited(t, time.Minute), web.URL, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		web.Close()
	}
}
