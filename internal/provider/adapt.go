package provider

import (
	"net/http"
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

// adapt changes the request if the server has refused a part of it that has another
// form or can be left out, and reports whether it did. The model has not run at that
// point, so nothing is sampled twice. Each change is made at most once.
func (v *Conversation) adapt(fault *wire.Fault, choice string) bool {
	names := func(field string) bool {
		return fault.Status >= http.StatusBadRequest && strings.Contains(fault.Message, field)
	}
	switch {
	case fault.Kind != wire.Rejected:
		return false
	case names("max_completion_tokens") && v.fields.Has("max_tokens"):
		v.fields = v.fields.With("max_completion_tokens", v.fields.Get("max_tokens")).Without("max_tokens")
	case names("cache_control") && v.fields.Has("cache_control"):
		v.fields = v.fields.Without("cache_control")
		v.note("cache_dropped", "The server refused cache_control, so the prompt is not cached.")
	case names("tool_choice") && choice != "" && !v.choiceRefused:
		v.choiceRefused = true
		v.note("tool_choice_dropped", "The server refused tool_choice for this model, so it is not sent.")
	default:
		return v.dropStaleThinking(fault)
	}
	return true
}

// dropStaleThinking removes thinking blocks from the history if the server rejects their signatures because the list of
// tools has changed. It reports whether the request should be sent again.
func (v *Conversation) dropStaleThinking(fault *wire.Fault) bool {
	unsigned := v.client.layout.Unsigned
	if unsigned == nil || !v.toolsChanged || !strings.Contains(fault.Message, "signature") {
		return false
	}
	items, err := value.Parse(v.appendHistory(nil))
	if err != nil {
		return false
	}
	v.history, v.toolsChanged, v.log.next.Restart = nil, false, true
	for _, item := range items.([]any) {
		if item, left := unsigned(item.(value.Object)); left {
			v.addMessage(item)
		}
	}
	v.note("thinking_dropped", "The tools changed and the server refused the earlier thinking blocks, so the history was sent without them.")
	return true
}
