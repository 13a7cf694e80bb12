package mcpclient

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "parrot" {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			_, output := parrot(lines.Bytes())
			fmt.Print(output)
		}
		return
	}
	m.Run()
}

// parrot is a server that answers a call with its argument `say`, in which ID stands for
// the request's id. Like many, it also answers a notification, which it should not.
func parrot(request []byte) (status int, output string) {
	var m value.Object
	_ = m.UnmarshalJSON(request)
	id, args := value.JSON(m.Get("id")), m.Object("params").Object("arguments")
	switch m.Text("method") {
	case "initialize", "tools/list":
		return http.StatusOK, `{"jsonrpc":"2.0","id":` + id + `,"result":{"tools":[]}}` + "\n"
	case "tools/call":
		return max(int(args.Int("status")), http.StatusOK), strings.ReplaceAll(args.Text("say"), "ID", id)
	}
	return http.StatusOK, `{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"unknown method"}}` + "\n"
}

func overStdio(t *testing.T) *Client {
	t.Helper()
	self, _ := os.Executable()
	process, err := child.Start(child.Spec{Command: []string{self, "parrot"}, Env: []string{testenv.WatchRaces(t)}, Pipes: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Stop)
	c, err := Stdio(limited(t, time.Minute), process)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func overHTTP(t *testing.T) *Client {
	t.Helper()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		status, output := parrot(request)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, output)
	}))
	t.Cleanup(web.Close)
	c, err := HTTP(limited(t, time.Minute), web.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func limited(t *testing.T, limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	return ctx
}

// heardAs says what the client makes of an answer.
func heardAs(ctx context.Context, c *Client, status int, answer string) string {
	result, err := c.Call(ctx, "any", value.NewObject("say", answer, "status", status))
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return "refused: " + refusal.Message
	} else if err != nil {
		return "broken: " + err.Error()
	}
	return result.String()
}

const (
	proper = `{"jsonrpc":"2.0","id":ID,"result":{"a":"}\""}}`
	result = `{"a":"}\""}`
)

func TestAnswersThatAreALittleOff(t *testing.T) {
	cases := [][2]string{
		// This comes first, so that it follows the stray answer to the notification.
		{`{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"No."}}` + "\n", "refused: No."},
		{`{"jsonrpc":"2.0","result":{"a":1}}` + "\n", `{"a":1}`},
		{`{"jsonrpc":"2.0","id":"ID","result":{"a":1}}` + "\n", `{"a":1}`},
		{`{"jsonrpc":2,"id":ID.0,"result":{"a":1},"error":null}` + "\n", `{"a":1}`},
		{`{"id":ID,"result":{"a":1}}` + "\n", `{"a":1}`},
		{`{"id":ID,"result":null,"error":"No."}` + "\n", "refused: No."},
		{`{"jsonrpc":"2.0","id":ID,"error":{"code":"E1","message":"No.","data":{"max":12}}}` + "\n", "refused: No.\n{\"max\":12}"},
		{`{"jsonrpc":"2.0","id":ID,"error":{"code":1,"message":"No.","data":"Too many."}}` + "\n", "refused: No.\nToo many."},
		{proper, result},
		{"\ufeff[" + proper + "]\n", result},
		{"got {'a': 1} and {x " + proper + " in 3 ms\n", result},
		{"{\n  \"jsonrpc\": \"2.0\",\n  \"id\": ID,\n  \"result\": {\n    \"a\": [{\"b\": 1}]\n  }\n}\n", `{"a":[{"b":1}]}`},
		{`{"cut": ["short",` + "\n" + proper + "\n", result},
		{`{"cut": "sho` + "\n" + proper + "\n", result},
		{`{"cut": "sho` + proper + "\n", result},
		{`{"level":"info","id":ID,"result":"cached"}{"error":"slow"}` + proper + "\n", result},
		{`got {"jsonrpc":"2.0","id":ID,"method":"tools/call"}` + "\n" + proper + "\n", result},
		{`{"jsonrpc":"2.0","id":1,"result":{"stale":true}}` + "\n" + proper + "\n", result},
		{`{"jsonrpc":"2.0","id":ID,"result":{"a":1},"error":{"message":"No."}}` + "\n", `broken: its answer has both a result and an error; the last that it printed was: {"jsonrpc"`},
		{`{"jsonrpc":"2.0","id":ID,"result":"done"}` + "\n", `broken: its answer has neither an error nor a result that is a JSON object; the last that it printed was: {"jsonrpc"`},
	}
	for name, connect := range map[string]func(*testing.T) *Client{"stdio": overStdio, "http": overHTTP} {
		c := connect(t)
		for _, test := range cases {
			if got := heardAs(limited(t, time.Minute), c, 0, test[0]); !strings.HasPrefix(got, test[1]) {
				t.Errorf("over %s, %q\n gives %s\n  want %s", name, test[0], got, test[1])
			}
		}
	}
}

func TestWhatIsNotUnderstoodIsQuoted(t *testing.T) {
	for _, answer := range []string{`{"jsonrpc":"2.0","id":99,"result":{}}`, `{"jsonrpc":"2.0","result":{"a":NaN}}`, `{'result': 1}`} {
		if got := heardAs(limited(t, time.Minute), overHTTP(t), 0, answer); !strings.HasSuffix(got, "holds no answer to the request; the last that it printed was: "+answer) {
			t.Errorf("over HTTP, %s gives %s", answer, got)
		}

		// The time runs out once the output has been read.
		c := overStdio(t)
		ctx, cancel := context.WithCancel(limited(t, time.Minute))
		received := make(chan string, 1)
		go func() { received <- heardAs(ctx, c, 0, answer+"\n") }()
		testenv.Until(t, "the output to be read", func() bool {
			c.received.mu.Lock()
			defer c.received.mu.Unlock()
			return strings.Contains(string(c.received.text), answer)
		})
		cancel()
		if got := testenv.Receive(t, received); !strings.HasSuffix(got, "the last that it printed was: "+answer) {
			t.Errorf("over stdio, %s gives %s", answer, got)
		}
	}
}

func TestEventsAndStatuses(t *testing.T) {
	const refusal = `{"jsonrpc":"2.0","id":ID,"error":{"message":"No."}}`
	c := overHTTP(t)
	for _, test := range [][3]string{
		{"200", ": hello\r\nid: 1\r\ndata:\r\n\r\nevent: message\r\ndata: {\"jsonrpc\":\"2.0\",\r\ndata: \"id\":ID,\"result\":{\"a\":1}}\r\n\r\n", `{"a":1}`},
		{"500", refusal, "refused: No."},
		{"401", refusal, "broken: its response (401 Unauthorized) holds no answer to the request; the last that it printed was: {"},
		{"400", `{"jsonrpc":"2.0","id":null,"error":{"message":"No session."}}`, "broken: its response (400 Bad Request)"},
		{"202", "", "broken: its response (202 Accepted) holds no answer"},
	} {
		status, _ := strconv.Atoi(test[0])
		if got := heardAs(limited(t, time.Minute), c, status, test[1]); !strings.HasPrefix(got, test[2]) {
			t.Errorf("%q gives %s", test, got)
		}
	}
}

func TestATranscriptNeverHoldsPartOfALine(t *testing.T) {
	var received transcript
	received.add([]byte("first\nsecret "))
	received.add([]byte(strings.Repeat("x", maxQuote)))
	received.add([]byte(" secret\nlast"))
	if got := received.take(); got != "first\n(a line that is too long to quote)\nlast" {
		t.Errorf("it holds %.200q", got)
	}
}
