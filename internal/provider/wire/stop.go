package wire

import (
	"slices"
	"strings"
)

// A Stop says why a reply ended.
type Stop int

const (
	// Finished means that the model ended the reply, with or without calls.
	Finished Stop = iota
	// Unstated means that the stream ended properly, but gave no reason.
	Unstated
	// Length means that the output limit or the context window cut the reply short.
	Length
	// Paused means that the server wants the same conversation sent again.
	Paused
)

var (
	malformedReasons = []string{"malformed_function_call", "unexpected_tool_call", "function_call_filter", "malformed_response", "schema_enforcement_failed"}
	// Claude's "refusal" means that a classifier stopped the stream. A model that
	// declines says so in an ordinary message.
	blockReasons = []string{
		"refusal", "content_filter", "content_filtered", "guardrail_intervened", "sensitive", "escalation", "model_armor",
		"safety", "recitation", "language", "blocklist", "prohibited_content", "spii", "image_safety",
	}
)

// IsBlockedOrMalformed reports whether a stop reason says that the reply was blocked or malformed.
func IsBlockedOrMalformed(reason string) bool {
	reason, _, _ = strings.Cut(strings.ToLower(reason), ":")
	return slices.Contains(malformedReasons, reason) || slices.Contains(blockReasons, reason)
}

// Conclude sets Stop from Reason once the calls are known, or returns the fault
// that Reason stands for. It takes any protocol's words in any protocol, since
// gateways pass on those of the model behind them, some with a remark after a colon.
func (r *Reply) Conclude() error {
	word, _, _ := strings.Cut(strings.ToLower(r.Reason), ":")
	reason := strings.TrimSuffix(r.Reason+": "+r.Remark, ": ")
	switch word {
	case "", "null", "none", "finish_reason_unspecified":
		r.Stop = Unstated
	case "stop", "end_turn", "stop_sequence", "eos", "eos_token", "eot", "end", "done", "finished", "complete", "completed":
		if len(r.Calls) > 0 {
			r.Tolerate(StopWithCalls)
		}
	case "tool_calls", "tool_call", "tool_use", "function_call":
		if len(r.Calls) == 0 {
			// A server that cannot parse the model's call may drop it and keep the reason.
			return &Fault{Kind: Rejected, Message: "the reply stopped for a call that the stream did not hold"}
		}
	case "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded":
		r.Stop = Length
	case "pause_turn":
		r.Stop = Paused
	case "missing_thought_signature":
		return &Fault{Kind: Rejected, Message: "the history lacks a thought signature (" + reason + ")"}
	case "error", "abort", "aborted", "cancelled", "timeout", "network_error", "insufficient_system_resource":
		return Broken("the server gave up on the reply (%s)", reason)
	default:
		if slices.Contains(malformedReasons, word) {
			return &Fault{Kind: Malformed, Message: reason}
		}
		if slices.Contains(blockReasons, word) {
			return Filtered(reason)
		}
		return Unexplained(reason)
	}
	return nil
}
