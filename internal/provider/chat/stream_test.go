package chat

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

// inFull hides the assembler's Piece, so that every chunk is parsed.
type inFull struct{ wire.Assembler }

func describe(stream string, wrap func(*assembler) wire.Assembler) string {
	var seen []string
	reply := wire.Reply{OnText: func(delta string) { seen = append(seen, delta) }}
	a := Protocol{}.Assemble(&reply).(*assembler)
	err := wire.Read(strings.NewReader(stream), wrap(a), &reply, func() { seen = append(seen, "progress") })
	reply.OnText = nil
	return fmt.Sprintf("%+v\n%q\n%v\n%v", reply, seen, a.Echo(reply.Calls), err)
}

func TestRepeatedChunksAreReadAsIfEachWereParsed(t *testing.T) {
	chunks := rapid.SampledFrom([]string{
		`{"id":"a","choices":[{"delta":{"content":@}}]}`,
		`{"id":"a","choices":[{"delta":{"role":"assistant","content" : @,"tool_calls":null},"finish_reason":null}]}`,
		`{"id":"a","choices":[{"delta":{"content":@}}],"obfuscation":"x7"}`,
		`{"id":"a","choices":[{"delta":{"content":@}}],"obfuscation":"Qqq"}`,
		`{"id":"a","choices":[{"delta":{"content":@}}]`,
		`{"id":"a","choices":[{"delta":{"content":@}}],"usage":{"completion_tokens":3}}`,
		`{"id":"a","choices":[{"delta":{"content":@},"finish_reason":"stop"}]}`,
		`{"id":"a","choices":[{"delta":{"content":@,"refusal":"no"}}]}`,
		`{"id":"a","choices":[{"delta":{"refusal":"no","content":@}}]}`,
		`{"id":"a","choices":[{"delta":{"content":@}},{"delta":{"refusal":"no"}}]}`,
		`{"id":"a","choices":[{"logprobs":{"content":@},"delta":{"content":"same"}}]}`,
		`{"id":"a","choices":[{"logprobs":{"content":@},"delta":{"c\u006fntent":"same"}}]}`,
		`{"id":"a","choices":[{"delta":{"c\u006fntent":"same"},"logprobs":{"content":@}}]}`,
		`{"id":"a","choices":[{"message":{"content":@}}]}`,
		`{"id":"a","choices":[{"delta":{"content":"","reasoning":@}}]}`,
		`{"id":"a","choices":[{"delta":{"content":@,"reasoning":""}}]}`,
		`{"id":"a","choices":[{"delta":{"reasoning_content":@,"content":null}}]}`,
		`{"id":"a","choices":[{"delta":{"tool_calls":[{"index":0,"id":"c","function":{"name":"f","arguments":@}}]}}]}`,
		`{"id":"a","choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":@}}]}}]}`,
		`{"id":"a","choices":[{"delta":{"tool_calls":[{"function":{"name":"g","arguments":@},"signature":"s"}]}}]}`,
		`{"id":"a","choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":@}},{"index":1,"id":"d","function":{"name":"h"}}]}}]}`,
	})
	pieces := rapid.SampledFrom([]string{
		`""`, `"a"`, `"é"`, `"{}"`, `"{\"x\":"`, `"1}"`, `"\\"`, `"\n"`, `"\ud83d"`, "\"\xff\"", `null`, `{"x":1}`, `"a","refusal":"b"`, `"a`,
	})
	testenv.Check(t, func(t *rapid.T) {
		for range 20 {
			var stream, chunk string
			for range rapid.IntRange(1, 8).Draw(t, "chunks") {
				if chunk == "" || rapid.IntRange(0, 2).Draw(t, "repeats") == 2 {
					chunk = chunks.Draw(t, "chunk")
				}
				stream += rapid.SampledFrom([]string{"", "", "", "", "", "event: error\n"}).Draw(t, "name") +
					"data: " + strings.Replace(chunk, "@", pieces.Draw(t, "piece"), 1) + "\n\n"
			}
			stream += rapid.SampledFrom([]string{"", "data: [DONE]\n\n"}).Draw(t, "end")
			got := describe(stream, func(a *assembler) wire.Assembler { return a })
			if want := describe(stream, func(a *assembler) wire.Assembler { return inFull{a} }); got != want {
				t.Fatalf("%s\nis read as\n%s\nand not as\n%s", stream, got, want)
			}
		}
	})
}

type counted struct {
	*assembler
	events int
}

func (c *counted) Event(name string, data value.Object) (bool, error) {
	c.events++
	return c.assembler.Event(name, data)
}

func TestOnlyTheFirstOfManyLikeChunksIsParsed(t *testing.T) {
	for _, chunk := range []string{
		`{"choices":[{"delta":{"content":"%[1]d"}}]}`,
		`{"choices":[{"delta":{"content":"%[1]d"},"logprobs":null}],"usage":null,"obfuscation":"x%[1]d"}`,
		`{"choices": [{"delta": {"content": "", "reasoning": "%[1]d\n"}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\"%[1]d"}}]}}]}`,
	} {
		var stream string
		for i := range 20 {
			stream += "data: " + fmt.Sprintf(chunk, i) + "\n\n"
		}
		var c counted
		describe(stream, func(a *assembler) wire.Assembler { c.assembler = a; return &c })
		if c.events != 1 || c.reply.Produced < 30 {
			t.Errorf("%s: %d chunks were parsed, and %d bytes taken", chunk, c.events, c.reply.Produced)
		}
	}
}

func TestACharacterThatIsSplitBetweenChunksIsJoined(t *testing.T) {
	for want, pieces := range map[string][]string{
		"a😀b":               {`a\ud83d`, `\ude00b`},
		"😀😀":                {`\uD83D`, ``, `\uDE00\uD83D`, `\uDE00`},
		`\ud83d` + "\ufffd": {`\\ud83d`, `\ude00`},
		`\😀`:                {`\\\ud83d`, `\ude00`},
		"😀\ufffd":           {`\ud83d\ude00`, `\ude00`},
	} {
		var stream string
		for _, piece := range pieces {
			stream += `data: {"choices":[{"delta":{"content":"` + piece + `"}}]}` + "\n\n"
		}
		var reply wire.Reply
		if err := wire.Read(strings.NewReader(stream+"data: [DONE]\n\n"), Protocol{}.Assemble(&reply), &reply, func() {}); err != nil || reply.Text != want {
			t.Errorf("%s is read as %q (%v)", pieces, reply.Text, err)
		}
	}
}
