package mcp

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
)

func TestResults(t *testing.T) {
	const hi = `"size":2,"sha256":"8f434346648f6b96df89dda901c5176b10a6d83961dd3c1ac88b59b2dc327aa4"`
	text := func(s string) string { return `{"type":"text","text":` + value.JSON(s) + `}` }
	cases := [][2]string{
		{`result: {content: [` + text("a") + `,` + text("b") + `]}`, `"a\nb"`},
		{`result: {content: []}`, `""`},
		{`result: {content: [` + text(`{"z": 12345678901234567891, "a": 1}`) + `]}`, `{"z":12345678901234567891,"a":1}`},
		{`result: {content: [` + text("{\"a\": 1}\n") + `]}`, `"{\"a\": 1}\n"`},
		{`result: {content: [` + text(`{"a": 1}`) + `], structuredContent: {content: '{"a": 1}'}}`, `"{\"a\": 1}"`},
		{`result: {content: [` + text(`{"id": 9007199254740993}`) + `], structuredContent: {id: 9007199254740993}}`, `{"id":9007199254740993}`},
		{`result: {content: [` + text("Saved.") + `], structuredContent: {id: 1}}`, `{"id":1,"text":"Saved."}`},
		{`result: {content: [` + text("See") + `, {type: image, mimeType: image/png, data: aGk=}]}`, `{"content":[` + text("See") + `,{"type":"image","mimeType":"image/png",` + hi + `,"error":"This image cannot be shown: it is not a PNG, JPEG, GIF or WebP file."}]}`},
		{`result: {content: [{type: resource, resource: {uri: u, blob: aGk=}}, {type: new}]}`, `{"content":[{"type":"resource","resource":{"uri":"u",` + hi + `}},{"type":"new"}]}`},
		{`result: {isError: true, content: [` + text("No.") + `]}`, `{"error":{"code":"tool_error","message":"No.","retryable":false}}`},
		{`error: {code: -32603, message: It raised.}`, `{"error":{"code":"tool_error","message":"It raised.","retryable":false}}`},
	}
	var steps []string
	for _, c := range cases {
		steps = append(steps, "{call: raw, args: {"+c[0]+"}}")
	}
	rec := play(t, onPuppet+script(steps...))
	ends(t, rec, record.Pass)
	for i, call := range record.Calls(rec.Events) {
		same(t, call.Result.Value(), cases[i][1])
	}
}

func TestToolsComeFromEveryPageAndServer(t *testing.T) {
	s := load(t, `world: {kind: mcp, servers: {a: {command: [PUPPET]}, b: {command: [PUPPET], prefix: b_, env: {WHO: b}}}, tools: {sh: {needs: shell}}}
faults: [{tool: b_sh, kind: timeout}]`+script(sh("true"), `{call: b_sh}`, `{call: b_sh, args: {run: printf $WHO}}`))
	if tools := s.World.Tools; len(tools) != 12 || tools[11].Name != "b_die" || !strings.Contains(string(tools[0].Schema), `{"z":{},"a":{}}`) {
		t.Errorf("the tools are %+v", tools)
	}
	rec := toy.Play(t, s, agents.Scripted().For(s))
	same(t, toy.Codes(rec), `"policy_denied timeout ok"`)
	same(t, record.Calls(rec.Events)[2].Result.Output, `"b"`)
}

func TestABrokenServerIsNeverTheAgentsFailure(t *testing.T) {
	testenv.SkipIfShort(t, "it starts many servers")
	t.Parallel()
	const never = "expect: [called: raw]"
	for text, want := range map[string]string{
		onPuppet + "  env: {PLACE: '${scratch}'}" + script("call: die") + never:                 "(exit status 7): out of luck in ${scratch}",
		onPuppet + script("call: big") + never:                                                  "a message of more than 16 MiB",
		"world: {kind: mcp, servers: {p: {command: [PUPPET, loop]}}}\n" + never:                 "its list of tools never ends",
		"world: {kind: mcp, timeout: 50ms, servers: {p: {command: [PUPPET, mute]}}}\n" + never:  "the server p did not start: it took longer than its timeout of 50ms",
		"world: {kind: mcp, servers: {p: {command: [sh, -c, 'echo usage; exit 2']}}}\n" + never: "(exit status 2); the last that it printed was: usage",
		onPuppet + "  setup: [command: [sh, -c, 'echo no room; false']]\n" + never:              "step 1 of setup failed: sh ended (exit status 1): no room",
	} {
		ends(t, play(t, text), record.Error, want)
	}
	ends(t, play(t, "world: {kind: mcp, servers: {p: {command: [no-such-server]}}}\n"+never), record.Skipped, "no-such-server is missing")
}

func TestACallThatHangs(t *testing.T) {
	w := must(load(t, onPuppet).World.Open(t.Context())).(*instance)
	w.servers[0].Timeout = 1e6
	_, err := w.Call(t.Context(), "hang", value.Object{})
	// What the server has printed by then may follow.
	reason, _, _ := strings.Cut(fmt.Sprint(err), "; the last that it printed")
	same(t, reason, `"the server p did not answer: it took longer than its timeout of 1ms"`)
	must(0, w.Close())
	testenv.Receive(t, w.servers[0].Process.Done())
}

func TestEachTrialHasACleanPlace(t *testing.T) {
	testenv.SkipIfShort(t, "it starts many servers")
	t.Setenv("OPENAI_API_KEY", "not-for-servers")
	log := filepath.Join(t.TempDir(), "log")
	s := load(t, onPuppet+`  fresh: true
  env: {LOG: "`+log+`", PORT: 80}
  files: {a/b.txt: "in ${scratch}", copy: {from: data.txt}, bin/go: "#!/bin/sh\necho ran"}
  setup: [command: [bin/go], command: [sh, prepare.sh], command: [cp, "${here}/data.txt", other]]
  teardown: [command: ["false"], command: [sh, -c, "pwd >> $LOG"]]
  observe: {files: {folder: "${scratch}", exclude: bin}}`+script(sh(`echo "$OPENAI_API_KEY|$PORT|$PWD|$(ls ~)"; touch ~/x; cat ${scratch}/a/b.txt >> copy`)),
		"data.txt", "data ", "prepare.sh", "printf set > up")
	for range 2 {
		rec := toy.Play(t, s, agents.Scripted().For(s))
		same(t, record.Calls(rec.Events)[0].Result.Output, `"|80|${scratch}|\n"`)
		same(t, rec.StateAfter(1), `{"files":{"a/b.txt":{"text":"in ${scratch}"},"copy":{"text":"data in ${scratch}"},"other":{"text":"data "},"up":{"text":"set"}}}`)
		if text := stored(rec); strings.Contains(text, "proctor-world") || strings.Contains(text, "not_fresh") || !strings.Contains(text, "step 1 of teardown failed") {
			t.Errorf("the record is %s", text)
		}
	}
	// Listing the tools took one more.
	places := strings.Fields(string(must(os.ReadFile(log))))
	for _, place := range places {
		if _, err := os.Stat(filepath.Dir(place)); err == nil || len(places) != 3 {
			t.Errorf("%s is still there, or %d tear-downs ran", place, len(places))
		}
	}
}

const bearer = "canary-in-a-header"

// counter serves a count over the SDK's streamable HTTP, and as JSON at /state.
type counter struct {
	url            string
	count, crowded atomic.Int64
}

func newCounter(t *testing.T, options *sdk.StreamableHTTPOptions) *counter {
	c := &counter{}
	server := sdk.NewServer(&sdk.Implementation{Name: "counter"}, &sdk.ServerOptions{PageSize: 1})
	for name, text := range map[string]func() string{
		"add": func() string { return fmt.Sprint(c.count.Add(1), " for ", bearer) },
		"big": func() string { return strings.Repeat("x", 17<<20) },
	} {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text()}}}, nil
		})
	}
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options)
	var sessions atomic.Int64
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+bearer:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/state":
			fmt.Fprintf(w, `[{"id": "n", "count": %d}]`, c.count.Load())
		default:
			if r.Method == http.MethodDelete {
				sessions.Add(-1)
			} else if r.Header.Get("Mcp-Protocol-Version") == "" && sessions.Add(1) > 1 {
				c.crowded.Add(1)
			}
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(web.Close)
	c.url = web.URL
	return c
}

func (c *counter) world() string {
	return fmt.Sprintf(`world:
  kind: mcp
  servers: {c: {url: "%s/mcp", headers: &h {Authorization: Bearer %s}}}
  observe: {counts: {url: "%[1]s/state", headers: *h}}`, c.url, bearer)
}

func TestAWorldThatIsNotFreshTakesOneTrialAtATime(t *testing.T) {
	c := newCounter(t, nil)
	s := load(t, c.world()+script("call: add", "call: add")+`expect: [check: "state.counts.n['count'] == before.counts.n['count'] + 2"]`)
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			rec := toy.Play(t, s, agents.Scripted().For(s))
			ends(t, rec, record.Pass)
			if text := stored(rec); !strings.Contains(text, "not_fresh") || strings.Contains(text, bearer) || !strings.Contains(text, "for [secret:Authorization]") {
				t.Errorf("the record is %s", text)
			}
		})
	}
	testenv.Join(t, &group)
	if c.count.Load() != 12 || c.crowded.Load() != 0 {
		t.Errorf("%d calls, and %d sessions that began during another", c.count.Load(), c.crowded.Load())
	}
	ends(t, play(t, c.world()+script("call: add")+"expect: [same_state_as: script]"), record.Error, "did not start as it did for the script (counts.n.count differs)")

	chat := run.Plan(load(t, c.world()+script("say: Hello.")+"expect: [same_state_as: script]")).Chat(func() {})
	chat.Open(t.Context(), toy.Agent(nil))
	chat.Close(t.Context())
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	release, err := s.World.Reserve(ctx)
	if err != nil {
		t.Fatalf("the chat still holds the world: %v", err)
	}
	release()
}

func TestFailuresOverHTTP(t *testing.T) {
	testenv.SkipIfShort(t, "it waits out a grace period")
	t.Parallel()
	for _, plain := range []bool{false, true} {
		ends(t, play(t, newCounter(t, &sdk.StreamableHTTPOptions{JSONResponse: plain}).world()+script("call: big")), record.Error, "a message of more than 16 MiB")
	}
	c := newCounter(t, nil)
	ends(t, play(t, strings.Replace(c.world(), bearer, "another-value", 1)), record.Error, "the server c did not start", "Unauthorized")
	elsewhere := httptest.NewServer(http.RedirectHandler(c.url, http.StatusTemporaryRedirect))
	ends(t, play(t, strings.Replace(c.world(), c.url, elsewhere.URL, 1)), record.Error, "redirects to another server")
	ends(t, play(t, strings.Replace(c.world(), c.url+"/state", elsewhere.URL, 1)), record.Error, "the observer counts failed", "redirects to another server")
	elsewhere.Close()
}

func TestNoSecretOfTheSettingsIsRecorded(t *testing.T) {
	rec := play(t, `secrets: {MINE: canary-declared}
world:
  kind: mcp
  servers:
    p:
      command: [PUPPET, --api-key, canary-flag]
      env: {DB_PASS: canary-env, PLACE: "${secrets.MINE}", AUTHOR: Jane Doe, KEY_FILE: "${scratch}/key",
            A: "postgres://app:canary%2Fdsn@db/x_${unique}", B: "host=db password='canary keyword'", C: "postgres://app:abc@db/x"}
`+script(sh("env; echo canary/dsn"), "call: die"))
	ends(t, rec, record.Error, "out of luck in [secret:MINE] [secret:DB_PASS]")
	if text := stored(rec); strings.Contains(text, "canary") || strings.Contains(text, ":abc@") || !strings.Contains(text, "AUTHOR=Jane Doe") || !strings.Contains(text, "KEY_FILE=${scratch}/key") {
		t.Errorf("the record is %s", text)
	}
}
