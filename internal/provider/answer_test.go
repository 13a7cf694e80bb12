package provider

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	pt "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

func serverOf(p pt.Protocol) wire.Server { return protocols[p].(wire.Server) }

func jsonObject(t *testing.T, text string) (o value.Object) {
	t.Helper()
	if err := o.UnmarshalJSON([]byte(text)); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return o
}

func plainRequest(p pt.Protocol, stream bool) wire.Request {
	path := "/models/m:generateContent"
	if stream {
		path = "/models/m:streamGenerateContent?alt=sse"
	}
	return serverOf(p).Request(path, value.NewObject("model", "m", "stream", stream, "stream_options", value.NewObject("include_usage", true)))
}

var allowed = &wire.Reply{
	Calls: []wire.Call{{ID: "c1", Name: "pay", Arguments: `{"to":"Zoë"}`}, {ID: "c2", Name: "list", Arguments: `{}`}},
	Usage: record.Usage{Input: 50, Cached: 20, Output: 7},
}

// writeRest writes two pieces of text and the allowed calls.
func writeRest(w wire.Writer) []value.Object {
	for _, delta := range []string{"Paying ", "now."} {
		w.Text(delta)
	}
	return w.End(allowed)
}

func readRelayed(p pt.Protocol, body string) (*wire.Reply, wire.Assembler, error) {
	reply := &wire.Reply{Relayed: true}
	assembler := protocols[p].Assemble(reply)
	return reply, assembler, wire.Read(strings.NewReader(body), assembler, reply, func() {})
}

// checkWritten reads a response back, and compares it with the allowed calls and with what the writer said of it.
func checkWritten(t *testing.T, p pt.Protocol, body string, w wire.Writer, items []value.Object) *wire.Reply {
	t.Helper()
	got, _, err := readRelayed(p, body)
	if err != nil || got.Stop != wire.Finished || got.ID != w.ID() || got.Usage != allowed.Usage || !slices.Equal(got.Calls, allowed.Calls) {
		t.Fatalf("read %+v, %v from the response %s:\n%s", got, err, w.ID(), body)
	}
	var text string
	var calls []wire.Call
	for _, item := range items {
		for _, part := range serverOf(p).Parts(item) {
			if text += part.Text; part.Call != nil {
				calls = append(calls, *part.Call)
			}
		}
	}
	if text != strings.ReplaceAll(got.Text, "\n\n", "") || !slices.Equal(calls, got.Calls) {
		t.Errorf("the items %v do not stand for %+v", items, got)
	}
	return got
}

func TestAWrittenReplyReadsBack(t *testing.T) {
	for _, p := range pt.Protocols() {
		for _, stream := range []bool{true, false} {
			t.Run(fmt.Sprint(p, " stream=", stream), func(t *testing.T) {
				var out, again, pretty bytes.Buffer
				w := serverOf(p).Answer(&out, plainRequest(p, stream), "7")
				items := writeRest(w)
				if got := checkWritten(t, p, out.String(), w, items); got.Text != "Paying now." || stream && len(got.Tolerances) > 0 {
					t.Errorf("got %+v", got)
				}
				writeRest(serverOf(p).Answer(&again, plainRequest(p, stream), "7"))
				if diff := cmp.Diff(out.String(), again.String()); diff != "" {
					t.Error(diff)
				}
				if !stream {
					if err := json.Indent(&pretty, out.Bytes(), "", "  "); err != nil {
						t.Fatal(err)
					}
					checkWritten(t, p, strings.ReplaceAll(pretty.String(), "\n", "\n\n"), w, items)
				}

				out.Reset()
				serverOf(p).Answer(&out, plainRequest(p, stream), "8").End(&wire.Reply{Stop: wire.Length})
				if got, _, err := readRelayed(p, out.String()); err != nil || got.Stop != wire.Length {
					t.Errorf("a reply that was cut short reads as %+v, %v", got, err)
				}
			})
		}
	}
}

func TestAStreamCanBeFinishedFromAnyEventBeforeItsCall(t *testing.T) {
	const said = "Let me look at that."
	for _, p := range pt.Protocols() {
		var upstream strings.Builder
		p.Write(&upstream, pt.Reply{Text: said, Calls: []pt.Call{{Name: "denied", Args: `{"a":1}`}}})
		for cut, calling := 0, false; !calling; cut++ {
			var out bytes.Buffer
			w, passed := serverOf(p).Answer(&out, plainRequest(p, true), "7"), 0
			for event := range wire.Events(strings.NewReader(upstream.String())) {
				data := jsonObject(t, string(event.Data))
				if calling = serverOf(p).Calling(event.Name, data); calling || passed == cut {
					break
				}
				(&wire.Output{To: &out, Stream: true}).Event(event.Name, data)
				w.Passed(event.Name, data)
				passed++
			}
			items := writeRest(w)
			got := checkWritten(t, p, out.String(), w, items)
			before, ok := strings.CutSuffix(strings.ReplaceAll(got.Text, "\n\n", ""), "Paying now.")
			if !ok || !strings.HasPrefix(said, before) || calling && before != said || len(got.Tolerances) > 0 {
				t.Errorf("%s after %d events: %+v", p, cut, got)
			}
			if strings.Contains(out.String(), `"content_index":0,"text":""`) {
				t.Errorf("a text was ended that had not begun:\n%s", &out)
			}
			if n := strings.Count(out.String(), "event: content_block_start"); n != strings.Count(out.String(), "event: content_block_stop") {
				t.Errorf("a block was left open:\n%s", &out)
			}
		}
	}
}

func TestGeminiGetsAListOfChunksAndNoMadeUpID(t *testing.T) {
	var out bytes.Buffer
	server := serverOf(pt.Gemini)
	server.Answer(&out, server.Request("/v1beta/models/m:streamGenerateContent", value.Object{}), "7").End(&wire.Reply{Calls: []wire.Call{{Name: "list"}}})
	got, _, err := readRelayed(pt.Gemini, out.String())
	if err != nil || !strings.HasPrefix(out.String(), "[{") || !slices.Equal(got.Calls, []wire.Call{{Name: "list", Arguments: "{}"}}) {
		t.Errorf("read %+v, %v from %s", got, err, &out)
	}
}

func TestCustomToolsAndNamespacesKeepTheirForm(t *testing.T) {
	server := serverOf(pt.Responses)
	request := server.Request("/responses", jsonObject(t, `{"stream":true,"tools":[{"type":"custom","name":"patch"},
		{"type":"namespace","name":"crm","tools":[{"type":"function","name":"find"}]}]}`))
	var out bytes.Buffer
	server.Answer(&out, request, "7").End(&wire.Reply{Calls: []wire.Call{{Name: "patch", Arguments: `{"input":"a\nb"}`}, {Name: "find"}}})
	got, assembler, err := readRelayed(pt.Responses, out.String())
	want := []wire.Call{{ID: "call_7_0", Name: "patch", Arguments: `{"input":"a\nb"}`, Custom: true}, {ID: "call_7_1", Name: "find", Arguments: "{}", Namespace: "crm"}}
	if err != nil || !slices.Equal(got.Calls, want) {
		t.Fatalf("read %+v, %v from %s", got, err, &out)
	}
	if echo := assembler.Echo(got.Calls)[0]; echo.Text("input") != "a\nb" || echo.Has("arguments") {
		t.Errorf("the call goes back as %v", echo)
	}
	if result := server.Results(got.Calls, make([]record.Result, 2))[0]; result.Text("type") != "custom_tool_call_output" {
		t.Errorf("the result goes back as %v", result)
	}
}

func TestACallThatCannotBeCheckedIsHeldAndRefused(t *testing.T) {
	added := func(item string) string { return `{"type":"response.output_item.added","item":` + item + `}` }
	for _, c := range []struct {
		protocol    pt.Protocol
		event, want string
	}{
		{pt.Chat, `{"choices":[{"delta":{"function_call":{"name":"pay"}}}]}`, "function_call"},
		{pt.Chat, `{"choices":[{"index":1,"delta":{"content":"x"}}]}`, "several choices"},
		{pt.Chat, `{"choices":[{"message":{"tool_calls":[{"id":"1","type":"custom","custom":{"name":"sh","input":"ls"}}]}}]}`, "custom tool"},
		{pt.Responses, added(`{"type":"computer_call"}`), "computer_call"},
		{pt.Responses, added(`{"type":"novel_call","call_id":"1"}`), "novel_call"},
		{pt.Responses, `{"type":"response.completed","response":{"output":[{"type":"apply_patch_call"}]}}`, "apply_patch_call"},
		{pt.Responses, `{"object":"response","output":[{"type":"shell_call","environment":{"type":"local"}}]}`, "shell_call"},
		{pt.Gemini, `{"candidates":[{},{}]}`, "several candidates"},
		{pt.Gemini, `{"candidates":[{"content":{"parts":[{"functionCall":{"name":"pay","willContinue":true}}]}}]}`, "in pieces"},
	} {
		_, _, err := readRelayed(c.protocol, "data: "+c.event+"\n\n")
		fault, _ := errors.AsType[*wire.Fault](err)
		if calling := serverOf(c.protocol).Calling("", jsonObject(t, c.event)); !calling || fault == nil || fault.Kind != wire.Rejected || !strings.Contains(fault.Message, c.want) {
			t.Errorf("%s: calling %v, fault %v", c.event, calling, err)
		}
	}
}

func TestWhatTheServerDidItselfGoesBackWhole(t *testing.T) {
	const blocks = `[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"server_tool_use","id":"s1","name":"web_search","input":{"q":"x"}},` +
		`{"type":"web_search_tool_result","tool_use_id":"s1","content":[]},{"type":"tool_use","id":"c","name":"pay","input":{"n":1}}]`
	const output = `[{"type":"reasoning","id":"r","encrypted_content":"s"},{"type":"web_search_call","id":"w"},` +
		`{"type":"shell_call","call_id":"h","environment":{"type":"container_reference"}},{"type":"function_call","call_id":"c","name":"pay","arguments":"{}"}]`
	const parts = `[{"executableCode":{"code":"1"}},{"functionCall":{"name":"pay","args":{}},"thoughtSignature":"s"}]`
	const message = `{"type":"message","stop_reason":"tool_use","content":` + blocks + `}`
	for _, c := range []struct {
		protocol   pt.Protocol
		body, want string
	}{
		{pt.Messages, message, `[{"role":"assistant","content":` + blocks + `}]`},
		{pt.Messages, `[{"type":"message_start","message":` + message + `},{"type":"message_stop"}]`, `[{"role":"assistant","content":` + blocks + `}]`},
		{pt.Responses, `{"object":"response","status":"completed","error":null,"output":` + output + `}`, output},
		{pt.Gemini, `{"candidates":[{"finishReason":"STOP","content":{"parts":` + parts + `}}]}`, `[{"role":"model","parts":` + parts + `}]`},
	} {
		reply, assembler, err := readRelayed(c.protocol, c.body)
		if got := value.JSON(wire.List(assembler.Echo(reply.Calls))); err != nil || got != c.want || len(reply.Calls) != 1 {
			t.Errorf("%s goes back as %s, %v", c.body, got, err)
		}
		first, _ := value.Parse([]byte(c.body))
		if !serverOf(c.protocol).Calling("", wire.Objects(first)[0]) {
			t.Errorf("the call in %s was not seen", c.body)
		}
	}
}
