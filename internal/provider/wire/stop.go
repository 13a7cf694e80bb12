package wire

import "strings"

// A Stop says why a reply ended.
type Stop int

const (
	// Finished: the model ended it, with calls or without.
	Finished Stop = iota
	// Unstated: the stream ended properly, but gave no reason that is known.
	Unstated
	// Length: the output limit or the context window cut it short.
	Length
	// Refused: the model declined to go on.
	Refused
	// Paused: the server wants the same conversation sent again.
	Paused
	// Garbled: the model tried a call that the server could not read.
	Garbled
)

// Conclude sets Stop from Reason once the calls are known, or returns the fault
// that Reason stands for. It takes any protocol's words in any protocol, since
// gateways pass on those of the model behind them, some with a remark after a colon.
func (r *Reply) Conclude() error {
	word, _, _ := strings.Cut(strings.ToLower(r.Reason), ":")
	switch word {
	case "stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete":
		if len(r.Calls) > 0 {
			r.Tolerate(StopWithCalls)
		}
	case "tool_calls", "tool_call", "tool_use", "function_call":
		if len(r.Calls) == 0 {
			return Broken("the reply stopped for a call that the stream did not hold")
		}
	case "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded":
		r.Stop = Length
	case "refusal":
		r.Stop = Refused
	case "pause_turn":
		r.Stop = Paused
	case "malformed_function_call", "unexpected_tool_call", "function_call_filter":
		r.Stop = Garbled
	case "content_filter", "content_filtered", "guardrail_intervened", "sensitive",
		"safety", "recitation", "language", "blocklist", "prohibited_content", "spii", "image_safety":
		return Filtered(r.Reason)
	case "missing_thought_signature":
		return &Fault{Kind: Rejected, Message: "the history lacks a thought signature (" + r.Reason + ")"}
	case "error", "abort", "aborted", "cancelled", "timeout", "other", "network_error", "insufficient_system_resource":
		return Broken("the server gave up on the reply (%s)", r.Reason)
	default:
		r.Stop = Unstated
	}
	return nil
}
