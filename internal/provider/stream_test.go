package provider

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/proctor/proctor/internal/provider/chat"
	"github.com/proctor/proctor/internal/provider/gemini"
	"github.com/proctor/proctor/internal/provider/messages"
	pt "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/provider/responses"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

var protocols = map[pt.Protocol]wire.Protocol{
	pt.Messages: messages.Protocol{}, pt.Responses: responses.Protocol{}, pt.Chat: chat.Protocol{}, pt.Gemini: gemini.Protocol{},
}

// An outcome is all that comes of a stream.
type outcome struct {
	Reply          wire.Reply
	Streamed, Echo string
	Fault          *wire.Fault
}

var byText = cmp.Transformer("text", value.Object.String)

func assemble(protocol pt.Protocol, body io.Reader) outcome {
	var o outcome
	o.Reply.OnText = func(delta string) { o.Streamed += delta }
	assembler := protocols[protocol].Assemble(&o.Reply)
	if err := wire.Read(body, assembler, &o.Reply, func() {}); err != nil {
		fault, ok := errors.AsType[*wire.Fault](err)
		if !ok {
			panic(err)
		}
		return outcome{Fault: fault}
	}
	o.Reply.OnText = nil
	o.Echo = value.JSON(assembler.Echo(o.Reply.Calls)) + value.JSON(assembler.Echo(nil))
	return o
}

func drawStream(t *rapid.T) (pt.Protocol, pt.Reply, string) {
	protocol := rapid.SampledFrom(pt.Protocols()).Draw(t, "protocol")
	reply := pt.Reply{Text: rapid.String().Draw(t, "text")}
	for _, text := range rapid.SliceOfN(rapid.String(), 0, 3).Draw(t, "arguments") {
		reply.Calls = append(reply.Calls, pt.Call{Name: "put", Args: value.NewObject("key", text).String()})
	}
	var stream strings.Builder
	protocol.Write(&stream, reply)
	return protocol, reply, strings.ReplaceAll(stream.String(), "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line ending"))
}

func holdsReply(got wire.Reply, want pt.Reply) bool {
	same := got.Text == want.Text && len(got.Calls) == len(want.Calls)
	for i := 0; same && i < len(got.Calls); i++ {
		same = got.Calls[i].Name == want.Calls[i].Name && got.Calls[i].Arguments == want.Calls[i].Args
	}
	return same
}

func TestWhereBytesAreSplitChangesNothing(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		protocol, reply, stream := drawStream(t)
		whole := assemble(protocol, strings.NewReader(stream))
		if whole.Fault != nil || !holdsReply(whole.Reply, reply) || whole.Streamed != reply.Text || whole.Reply.Tolerances != nil {
			t.Fatalf("got %+v, want %+v", whole, reply)
		}
		var pieces []io.Reader
		for most := rapid.IntRange(1, 300).Draw(t, "longest piece"); stream != ""; {
			n := min(rapid.IntRange(1, most).Draw(t, "piece"), len(stream))
			pieces, stream = append(pieces, strings.NewReader(stream[:n])), stream[n:]
		}
		if diff := cmp.Diff(whole, assemble(protocol, io.MultiReader(pieces...)), byText); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestAStreamCutAnywhereGivesTheWholeReplyOrARetry(t *testing.T) {
	reply := pt.Reply{Text: "Größe.", Calls: []pt.Call{{Name: "a", Args: `{"key":{}}`}, {Name: "b", Args: `{}`}}}
	for _, protocol := range pt.Protocols() {
		var stream bytes.Buffer
		protocol.Write(&stream, reply)
		for n := range stream.Len() {
			got := assemble(protocol, bytes.NewReader(stream.Bytes()[:n]))
			if got.Fault == nil && !holdsReply(got.Reply, reply) || got.Fault != nil && got.Fault.Kind != wire.Transient {
				t.Fatalf("%s, cut after %d bytes: %+v", protocol, n, got)
			}
		}
	}
}

func fuzzAssembler(f *testing.F, protocol pt.Protocol) {
	for _, reply := range []pt.Reply{pt.Say("Hello."), {Calls: []pt.Call{{Name: "a", Args: `{"b":1}`}, {Name: "a", Args: `{`}}}, {Text: "Cut", Cut: true}} {
		var stream bytes.Buffer
		protocol.Write(&stream, reply)
		f.Add(stream.Bytes())
	}
	f.Add([]byte(`[{"error":{"code":429,"message":"x (1002)","details":[{"retryDelay":"1s"}]}}]`))
	f.Fuzz(func(t *testing.T, stream []byte) {
		whole := assemble(protocol, bytes.NewReader(stream))
		if diff := cmp.Diff(whole, assemble(protocol, iotest.OneByteReader(bytes.NewReader(stream))), byText); diff != "" {
			t.Fatal(diff)
		}
		for _, call := range whole.Reply.Calls {
			if _, err := value.Parse([]byte(call.InputText())); err != nil {
				t.Fatalf("%q would go back as %q: %v", call.Arguments, call.InputText(), err)
			}
		}
	})
}

func FuzzMessages(f *testing.F)  { fuzzAssembler(f, pt.Messages) }
func FuzzResponses(f *testing.F) { fuzzAssembler(f, pt.Responses) }
func FuzzChat(f *testing.F)      { fuzzAssembler(f, pt.Chat) }
func FuzzGemini(f *testing.F)    { fuzzAssembler(f, pt.Gemini) }
