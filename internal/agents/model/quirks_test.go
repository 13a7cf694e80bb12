package model_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	pt "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
)

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

// Pieces of a Chat stream. A fragment's head is its index and id, or less.
func delta(fields string) string { return events(`{"choices":[{"delta":{` + fields + `}}]}`) }

func fragment(head, name, arguments string) string {
	return delta(fmt.Sprintf(`"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]`, head, name, arguments))
}

func at(index int, id string) string { return fmt.Sprintf(`"index":%d,"id":%q,`, index, id) }

func finish(reason string) string {
	return events(`{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`)
}

// Pieces of a Messages stream.
func toolUse(index int, id, name, input string, fragments ...string) string {
	text := events(fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":{"type":"tool_use","id":%q,"name":%q,"input":%s}}`, index, id, name, input))
	for _, f := range fragments {
		text += events(fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{"type":"input_json_delta","partial_json":%q}}`, index, f))
	}
	return text
}

func stop(reason string) string {
	return events(`{"type":"message_delta","delta":{"stop_reason":"`+reason+`"}}`, `{"type":"message_stop"}`)
}

// Pieces of a Responses stream.
func function(id, arguments string) string {
	return fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":"put","arguments":%q}`, id, arguments)
}

func item(event, item string) string {
	return events(`{"type":"response.output_item.` + event + `","item":` + item + `}`)
}

func completed(items ...string) string {
	return events(`{"type":"response.completed","response":{"output":[` + strings.Join(items, ",") + `]}}`)
}

// parts is a piece of a Gemini stream.
func parts(parts, reason string) string {
	return events(`{"candidates":[{"content":{"parts":[` + parts + `]},"finishReason":"` + reason + `"}]}`)
}

const (
	argsA, argsB = `{"key":"a"}`, `{"key":"b"}`
	done         = "data: [DONE]\n\n"
	callPart     = `{"functionCall":{"name":"put","args":` + argsA + `}}`
)

var (
	chatA, chatEnd = fragment(at(0, "1"), "put", argsA), finish("tool_calls") + done
	useA           = toolUse(0, "1", "put", "{}", `{"key"`, `:"a"}`)
	putA, putAB    = []string{"put " + argsA}, []string{"put " + argsA, "put " + argsB}
)

// A quirk is a first response, and the calls and notes that it must lead to. The
// strict server checks the history that is then sent back.
type quirk struct {
	name     string
	protocol pt.Protocol
	stream   string
	calls    []string
	notes    string
	// echo is something that the history must hold.
	echo string
}

var quirks = []quirk{
	{"01 no space after the colon", pt.Messages, strings.ReplaceAll(useA+stop("tool_use"), "data: ", "data:"), putA, "", ""},
	{"01 in Chat, with CRLF and a byte-order mark", pt.Chat, "\ufeff" + strings.NewReplacer("data: ", "data:", "\n", "\r\n").Replace(chatA+chatEnd), putA, "", ""},
	{"02 keep-alive comments", pt.Chat, ": OPENROUTER PROCESSING\n\n" + chatA + ":\n\ndata:\n\n" + chatEnd, putA, "", ""},
	{"02 a comment wrapped as data", pt.Chat, "data: : OPENROUTER PROCESSING\n\n" + chatA + chatEnd, putA, "wrapped_comment", ""},
	{"03 no [DONE]", pt.Chat, chatA + finish("tool_calls"), putA, "no_done", ""},
	{"03 nor a last blank line", pt.Chat, chatA + strings.TrimSpace(finish("tool_calls")), putA, "no_done", ""},
	{"04 no finish reason", pt.Chat, chatA + done, putA, "no_stop_reason", ""},
	{"04 with half the arguments", pt.Chat, fragment(at(0, "1"), "put", `{"key"`) + done, nil, "retry", ""},
	{"04 with none of the arguments that are needed", pt.Chat, fragment(at(0, "1"), "put", "") + done, nil, "retry", ""},
	{"04 where none are needed", pt.Chat, fragment(at(0, "1"), "list", "") + done, []string{"list {}"}, "no_stop_reason blank_arguments", ""},
	{"04 and no reply at all", pt.Chat, done, nil, "retry", ""},
	{"04 in Messages", pt.Messages, useA + events(`{"type":"message_stop"}`), putA, "no_stop_reason", ""},
	{"05 truncated Chat", pt.Chat, chatA + fragment(at(1, "2"), "put", `{"ke`), nil, "retry", ""},
	{"05 after an early finish reason", pt.Chat, chatA + finish("tool_calls") + fragment(at(1, "2"), "put", `{"ke`), nil, "retry", ""},
	{"05 after a reason that is none", pt.Chat, chatA + finish("null"), nil, "retry", ""},
	{"05 truncated Messages", pt.Messages, useA + events(`{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`), nil, "retry", ""},
	{"05 truncated Responses", pt.Responses, item("done", function("1", argsA)), nil, "retry", ""},
	{"05 truncated Gemini", pt.Gemini, parts(callPart, ""), nil, "retry", ""},
	{"05 an event lost in the middle", pt.Chat, chatA + "data: {\"choices\":[{\"del\n\n" + chatEnd, nil, "retry", ""},
	{"06 an error after HTTP 200", pt.Messages, useA + "event: error\n" + events(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`) + stop("tool_use"), nil, "retry", ""},
	{"06 in Chat", pt.Chat, chatA + events(`{"error":{"code":502,"message":"upstream"}}`) + chatEnd, nil, "retry", ""},
	{"06 as a finish reason", pt.Chat, chatA + finish("error") + done, nil, "retry", ""},
	{"06 as a stop reason in Messages", pt.Messages, useA + stop("error"), nil, "retry", ""},
	{"06 in Responses", pt.Responses, item("done", function("1", argsA)) + events(`{"type":"response.failed","response":{"error":{"code":"server_error"}}}`), nil, "retry", ""},
	{"06 in Gemini, without its prefix", pt.Gemini, parts(callPart, "STOP") + "{\n  \"error\": {\n    \"code\": 503\n  }\n}\n", nil, "retry", ""},
	{"06 a null error is none", pt.Chat, events(`{"error":null,"base_resp":{"status_code":0}}`) + chatA + chatEnd, putA, "", ""},
	{"07 a plain JSON error", pt.Chat, `{"base_resp":{"status_code":1000,"status_msg":"unknown error"}}`, nil, "retry", ""},
	{"07 a plain Chat reply", pt.Chat, `{"choices":[{"message":{"tool_calls":[{"id":"1","function":{"name":"put","arguments":"{\"key\":\"a\"}"}}]},"finish_reason":"tool_calls"}]}`, putA, "not_streamed", ""},
	{"07 a plain Messages reply", pt.Messages, `{"type":"message","content":[{"type":"tool_use","id":"1","name":"put","input":` + argsA + `}],"stop_reason":"tool_use"}`, putA, "not_streamed early_arguments", ""},
	{"07 a plain Responses reply", pt.Responses, `{"object":"response","status":"completed","output":[` + function("1", argsA) + `]}`, putA, "not_streamed unfinished_item", ""},
	{"07 a plain Gemini reply", pt.Gemini, `[{"candidates":[{"content":{"parts":[` + callPart + `]},"finishReason":"STOP"}]}]`, putA, "not_streamed", ""},
	{"08 chunks without choices", pt.Chat, events(`{"id":"","choices":[],"prompt_filter_results":[{}]}`) + chatA + finish("tool_calls") + events(`{"usage":{}}`) + done, putA, "", ""},
	{
		"09 no index", pt.Chat,
		fragment(`"id":"1",`, "put", `{"key"`) + fragment("", "", `:"a"}`) + delta(`"tool_calls":[{"extra_content":{"google":{"thought_signature":"S"}}}]`) + fragment(`"id":"2",`, "put", argsB) + chatEnd,
		putAB, "no_index", `"arguments":"{\"key\":\"a\"}"},"extra_content":{"google":{"thought_signature":"S"}}}`,
	},
	{"09 interleaved by id", pt.Chat, fragment(`"id":"1",`, "put", `{"key"`) + fragment(`"id":"2",`, "put", `{"key"`) + fragment(`"id":"1",`, "", `:"a"}`) + fragment(`"id":"2",`, "", `:"b"}`) + chatEnd, putAB, "no_index", ""},
	{"09 nor an id", pt.Chat, fragment("", "put", argsA) + fragment("", "put", "") + fragment("", "", argsB) + chatEnd, putAB, "no_index repeated_name no_id", ""},
	{"09 indexes from 1, interleaved", pt.Chat, fragment(at(1, "1"), "put", `{"key"`) + fragment(at(5, "2"), "put", argsB) + fragment(at(1, ""), "", `:"a"}`) + chatEnd, putAB, "", ""},
	{"10 all at index 0", pt.Chat, chatA + fragment(at(0, "2"), "put", argsB) + chatEnd, putAB, "shared_index", ""},
	{"10 the same call twice", pt.Chat, chatA + fragment(at(0, "2"), "put", argsA) + chatEnd, append(putA, putA...), "shared_index", ""},
	{"10 with no ids", pt.Chat, fragment(at(0, ""), "put", argsA) + fragment(at(0, ""), "put", argsB) + chatEnd, putAB, "shared_index no_id", ""},
	{"10 in Messages", pt.Messages, useA + toolUse(0, "2", "put", "{}", argsB) + stop("tool_use"), putAB, "shared_index", ""},
	{"11 a new id on every fragment", pt.Chat, fragment(at(0, "1"), "put", "") + fragment(at(0, "2"), "", `{"key"`) + fragment(at(0, "3"), "", `:"a"}`) + chatEnd, putA, "changing_id", `"tool_call_id":"1"`},
	{"11 and the name too", pt.Chat, fragment(at(0, "1"), "put", `{"key"`) + fragment(at(0, "2"), "put", `:"a"}`) + chatEnd, putA, "changing_id repeated_name", ""},
	{"12 the name in every chunk", pt.Chat, fragment(at(0, "1"), "put", `{"key"`) + fragment(at(0, "1"), "put", `:"a"}`) + fragment(at(0, ""), "put", "") + chatEnd, putA, "repeated_name", ""},
	{"12 a late name", pt.Chat, fragment(at(0, "1"), "", `{"key"`) + fragment(at(0, ""), "put", `:"a"}`) + chatEnd, putA, "late_name", ""},
	{"12 a name in pieces", pt.Chat, fragment(at(0, "1"), "p", "") + fragment(at(0, ""), "ut", argsA) + chatEnd, putA, "late_name", ""},
	{"12 an empty entry", pt.Chat, chatA + fragment(at(1, ""), "", "") + chatEnd, putA, "empty_call", ""},
	{"13 no id", pt.Chat, fragment(at(0, ""), "put", argsA) + fragment(at(1, ""), "put", argsB) + chatEnd, putAB, "no_id", `"tool_call_id":"call00002"`},
	{"13 in Messages", pt.Messages, toolUse(0, "", "put", "{}", argsA) + stop("tool_use"), putA, "no_id", ""},
	{"13 in Responses", pt.Responses, item("done", function("", argsA)) + completed(function("", argsA)), putA, "no_id", ""},
	{"14 one call under several indexes", pt.Chat, fragment(at(0, "1"), "put", "") + fragment(at(1, "1"), "", `{"key"`) + fragment(at(2, "1"), "", `:"a"}`) + chatEnd, putA, "split_call", ""},
	{"14 whole under each", pt.Chat, chatA + fragment(at(1, "1"), "put", argsA) + fragment(at(2, "1"), "put", "") + chatEnd, putA, "split_call", ""},
	{"14 in Messages", pt.Messages, useA + toolUse(1, "1", "put", "{}", argsA) + stop("tool_use"), putA, "split_call", ""},
	{"14 in Responses", pt.Responses, item("done", function("1", argsA)) + item("done", function("1", argsA)) + completed(function("1", argsA)), putA, "short_snapshot split_call", ""},
	{"15 two calls share an id", pt.Chat, chatA + fragment(at(1, "1"), "put", `{"key"`) + fragment(at(1, ""), "", `:"b"}`) + chatEnd, putAB, "reused_id", `"tool_call_id":"1_2"`},
	{"15 and an index", pt.Chat, chatA + fragment(at(0, "1"), "put", argsB) + chatEnd, putAB, "shared_index reused_id", ""},
	{"15 after a call with no arguments", pt.Chat, fragment(at(0, "1"), "list", "") + fragment(at(1, "1"), "put", argsA) + chatEnd, []string{"list {}", putA[0]}, "blank_arguments reused_id", ""},
	{"15 in Messages", pt.Messages, useA + toolUse(1, "1", "put", "{}", argsB) + stop("tool_use"), putAB, "reused_id", ""},
	{"16 empty arguments", pt.Messages, toolUse(0, "1", "list", "{}", "") + stop("tool_use"), []string{"list {}"}, "", `"input":{}`},
	{"16 in Chat", pt.Chat, fragment(at(0, "1"), "list", " ") + chatEnd, []string{"list {}"}, "blank_arguments", `"arguments":"{}"`},
	{"16 as the text null", pt.Chat, fragment(at(0, "1"), "list", "null") + chatEnd, []string{"list {}"}, "blank_arguments", `"arguments":"{}"`},
	{"16 in Gemini", pt.Gemini, parts(`{"functionCall":{"name":"list"}}`, "STOP"), []string{"list {}"}, "", ""},
	{"17 whole input at the start", pt.Messages, toolUse(0, "1", "put", argsA, "") + stop("tool_use"), putA, "early_arguments", `"input":` + argsA},
	{"17 unless deltas follow", pt.Messages, toolUse(0, "1", "put", argsB, argsA) + stop("tool_use"), putA, "", ""},
	{"18 arguments as an object", pt.Chat, delta(`"tool_calls":[{`+at(0, "1")+`"function":{"name":"put","arguments":`+argsA+`}}]`) + chatEnd, putA, "object_arguments", `"arguments":"{\"key\":\"a\"}"`},
	{"18 in Responses", pt.Responses, item("done", `{"type":"function_call","call_id":"1","name":"put","arguments":`+argsA+`}`) + completed(), putA, "short_snapshot object_arguments", ""},
	{"19 cumulative arguments", pt.Chat, fragment(at(0, "1"), "put", `{"k`) + fragment(at(0, ""), "", `{"key":"`) + fragment(at(0, ""), "", argsA) + chatEnd, putA, "cumulative_arguments", ""},
	{"19 in Messages", pt.Messages, toolUse(0, "1", "put", "{}", `{"k`, argsA, argsA) + stop("tool_use"), putA, "cumulative_arguments", ""},
	{"19 the pieces, then the whole", pt.Chat, fragment(at(0, "1"), "put", `{"key"`) + fragment(at(0, ""), "", `:"a"}`) + fragment(at(0, ""), "", argsA) + chatEnd, putA, "cumulative_arguments", ""},
	{"19 a chain that is valid as it is", pt.Messages, toolUse(0, "1", "put", "{}", `{"a":`, `{"a":1}`, `}`) + stop("tool_use"), []string{`put {"a":{"a":1}}`}, "", ""},
	{"19 a placeholder first", pt.Chat, fragment(at(0, "1"), "put", "{}") + fragment(at(0, ""), "", argsA) + chatEnd, putA, "placeholder_arguments", ""},
	{"20 malformed arguments", pt.Messages, toolUse(0, "1", "put", "{}", `{"key":`, `a}`) + stop("tool_use"), []string{`put "{\"key\":a}"`}, "", `"is_error":true`},
	{"20 in Chat, with a last fragment that parses", pt.Chat, fragment(at(0, "1"), "put", `{"key":`) + fragment(at(0, ""), "", `{}`) + chatEnd, []string{`put "{\"key\":{}"`}, "", `{\"invalid_arguments\":\"{\\\"key\\\":{}\"}`},
	{"20 in Responses, and no object", pt.Responses, item("done", function("1", "[1]")) + completed(function("1", "[1]")), []string{`put "[1]"`}, "", "Send an object."},
	{"21 stop with calls", pt.Chat, chatA + finish("stop") + done, putA, "stop_with_calls", ""},
	{"21 in Messages", pt.Messages, useA + stop("end_turn"), putA, "stop_with_calls", ""},
	{"21 STOP in a later chunk", pt.Gemini, parts(callPart, "") + parts(`{"text":""}`, "STOP"), putA, "", ""},
	{"22 an empty snapshot", pt.Responses, item("added", function("1", "")) + item("done", function("1", argsA)) + completed(), putA, "short_snapshot", ""},
	{"22 a snapshot that fills a gap", pt.Responses, item("done", function("2", argsB)) + completed(function("1", argsA), function("2", argsB)), putAB, "unfinished_item", ""},
	{"22 a snapshot with other ids", pt.Responses, item("done", function("1", argsA)) + completed(function("9", argsA)), putA, "", `"call_id":"1"`},
	{"22 only deltas", pt.Responses, item("added", function("1", "")) + events(`{"type":"response.function_call_arguments.delta","delta":"{\"key\":\"a\"}"}`) + completed(), putA, "short_snapshot unfinished_item", ""},
	{"22 only half the deltas", pt.Responses, item("added", function("1", `{"k`)) + completed(), nil, "retry", ""},
	{"no blank lines", pt.Chat, strings.ReplaceAll(chatA+chatEnd, "\n\n", "\n"), putA, "events_run_together", ""},
	{"inline thinking", pt.Chat, delta(`"content":"<think>Hm."`) + delta(`"content":"</think>\n"`) + chatA + chatEnd, putA, "inline_thinking", `"content":"<think>Hm.</think>\n"`},
	{"a pause", pt.Messages, events(`{"type":"content_block_start","content_block":{"type":"server_tool_use","id":"s"}}`) + stop("pause_turn"), nil, "", `"server_tool_use"`},
	{"redacted thinking", pt.Messages, events(`{"type":"content_block_start","index":7,"content_block":{"type":"redacted_thinking","data":"D"}}`) + useA + stop("tool_use"), putA, "", `[{"type":"redacted_thinking","data":"D"},`},
	{
		"reasoning details", pt.Chat,
		delta(`"reasoning":"a","reasoning_details":[{"type":"reasoning.text","text":"a"}]`) + delta(`"reasoning":"b","reasoning_details":[{"type":"reasoning.text","text":"b","signature":"S"},{"type":"reasoning.encrypted","data":"D"}]`) + chatA + chatEnd,
		putA, "", `"reasoning":"ab","reasoning_details":[{"type":"reasoning.text","text":"ab","signature":"S"},{"type":"reasoning.encrypted","data":"D"}]`,
	},
}

func TestQuirksOfServers(t *testing.T) {
	for _, q := range quirks {
		t.Run(q.name, func(t *testing.T) {
			replies, calls := []pt.Reply{pt.Raw(http.StatusOK, q.stream), pt.Say("Done.")}, q.calls
			if q.notes == "retry" {
				// The new reply must hold the calls that the broken one had begun.
				again := pt.Reply{Calls: []pt.Call{{Name: "put", Args: argsA}, {Name: "put", Args: argsB}}}
				replies, calls = slices.Insert(replies, 1, again), putAB
			}
			a, server := serve(t, q.protocol, pt.Sequence(replies...))
			gate, err := turn(t.Context(), a)
			must(t, err)
			same(t, "calls", gate.calls, calls)
			same(t, "notes", gate.notes, strings.Fields(q.notes))
			same(t, "messages", gate.said, []string{"Done."})
			first, second := server.Requests()[0], server.Requests()[1]
			same(t, "results", len(second.Results), len(q.calls))
			if q.notes == "retry" {
				same(t, "the request that is sent again", second.Body.String(), first.Body.String())
			}
			if body := second.Body.String(); !strings.Contains(body, q.echo) {
				t.Errorf("the history lacks %s:\n%s", q.echo, body)
			}
		})
	}
}

func TestLateUsageIsMerged(t *testing.T) {
	a, _ := serve(t, pt.Messages, pt.Steps(pt.Raw(http.StatusOK, events(
		`{"type":"message_start","message":{"usage":{"input_tokens":10,"output_tokens":1}}}`,
		`{"type":"message_delta","usage":{"input_tokens":0,"cache_read_input_tokens":200,"cache_creation_input_tokens":3000,"output_tokens":7}}`,
	)+stop("end_turn"))))
	gate, err := turn(t.Context(), a)
	must(t, err)
	same(t, "usage", gate.usage, record.Usage{Requests: 1, Input: 3210, Cached: 200, CacheWrite: 3000, Output: 7})
}

func TestAnIDOfAnEarlierReplyNamesANewCall(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol pt.Protocol) {
		again := pt.Reply{Calls: []pt.Call{{ID: "put:0", Name: "put", Args: argsA}}}
		a, server := serve(t, protocol, pt.Steps(again, again, pt.Say("Done.")))
		gate, err := turn(t.Context(), a)
		must(t, err)
		same(t, "calls", gate.calls, []string{putA[0], putA[0]})
		want := map[pt.Protocol]string{pt.Messages: "put:0_2", pt.Responses: "put:0_2", pt.Chat: "put:0", pt.Gemini: "put:0"}
		same(t, "the second id", server.Requests()[2].LastResult().ID, want[protocol])
	})
}

func TestAFilteredReplyIsTheProvidersDoing(t *testing.T) {
	for stream, protocol := range map[string]pt.Protocol{
		chatA + finish("content_filter") + done:             pt.Chat,
		finish("content_filter: PROHIBITED_CONTENT") + done: pt.Chat,
		finish("SAFETY") + done:                             pt.Chat,
		useA + stop("content_filter"):                       pt.Messages,
		parts(callPart, "SAFETY"):                           pt.Gemini,

		item("done", function("1", argsA)) + events(`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`): pt.Responses,
	} {
		a, server := serve(t, protocol, pt.Steps(pt.Raw(http.StatusOK, stream)))
		gate, err := turn(t.Context(), a)
		blamesProvider(t, err, "content filter")
		same(t, "calls", gate.calls, nil)
		same(t, "requests", len(server.Requests()), 1)
	}
}
