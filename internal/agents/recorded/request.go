package recorded

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/internal/sys/images"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

var (
	// notSettings are the fields that a gist holds under another key, or that do not affect the model.
	notSettings = strings.Fields(`messages input contents system instructions systemInstruction system_instruction tools
		previous_response_id conversation thread user metadata prompt_cache_key safety_identifier stream stream_options`)
	// ownSettings are the fields that are kept when the model that a program asks for is replaced by another.
	ownSettings = strings.Fields("response_format text output_format tool_choice toolConfig")
)

// gist returns what a request tells the model, in the same form for every protocol.
// It leaves out the ids of calls. It also leaves out the model's own replies that had
// calls, since each framework writes those in its own way, and their results remain.
func gist(body value.Object, allSettings bool) value.Object {
	protocol := provider.ProtocolOf(body, nil)
	request := protocol.Request("", body)
	var parts []wire.Part
	for _, item := range request.History {
		parts = append(parts, protocol.Parts(item)...)
	}
	prompt, said := request.System, []any{}
	for ; len(parts) > 0 && parts[0].Role == wire.FromSystem; parts = parts[1:] {
		prompt = strings.TrimPrefix(prompt+"\n"+parts[0].Text, "\n")
	}
	for len(parts) > 0 {
		n := 1
		for n < len(parts) && parts[n].Role == parts[0].Role && (parts[n].Answers == nil) == (parts[0].Answers == nil) {
			n++
		}
		said, parts = append(said, messagesOf(parts[:n])...), parts[n:]
	}
	var tools, settings value.Object
	for _, tool := range request.Tools {
		tools = tools.With(tool.Name, value.NewObject("description", tool.Description, "schema", tool.Schema))
	}
	for key, v := range body.All() {
		if slices.Contains(ownSettings, key) || allSettings && !slices.Contains(notSettings, key) {
			settings = settings.With(key, v)
		}
	}
	return value.NewObject("prompt", prompt, "tools", tools, "messages", said, "settings", settings)
}

// messagesOf converts parts to a gist's messages. The parts have one role, and either all or none are results.
func messagesOf(parts []wire.Part) (said []any) {
	switch first := parts[0]; {
	case first.Role == wire.FromModel:
		if reply := replyOf(parts); len(reply.Calls) == 0 && strings.TrimSpace(reply.Text) != "" {
			said = append(said, value.NewObject("model", strings.TrimSpace(reply.Text)))
		}
	case first.Answers != nil:
		for i, part := range parts {
			// The proxy wraps a program's error like this when it has to write the result anew.
			var wrapped value.Object
			if part.Failed && wrapped.UnmarshalJSON([]byte(part.Text)) == nil && wrapped.Object("error").Text("code") == "tool_error" {
				parts[i].Text = wrapped.Object("error").Text("message")
			}
		}
		// Calls that run in parallel end in any order, and a program may make up their ids.
		slices.SortFunc(parts, func(a, b wire.Part) int {
			return cmp.Compare(a.Text, b.Text)
		})
		for _, part := range parts {
			result := value.NewObject("result", part.Text)
			var found []record.Image
			images.FromRequest(part.Item, &found)
			for _, image := range found {
				result = result.Append("images", images.Described(image.Base64()))
			}
			said = append(said, result)
		}
	default:
		for _, part := range parts {
			message := value.NewObject(map[wire.Role]string{wire.FromUser: "user", wire.FromSystem: "system"}[part.Role], part.Text)
			for _, block := range slices.Concat(wire.Objects(part.Item.Get("content")), wire.Objects(part.Item.Get("parts"))) {
				if !block.Has("text") {
					message = message.Append("attached", images.Described(block))
				}
			}
			said = append(said, message)
		}
	}
	return said
}

// Pick returns the index of the request that is like the given gist, and true. If there
// is none it returns the one that has most in common with it, or -1 for an empty list.
func (l *Likeness) Pick(among []*Request, gist value.Object) (best int, same bool) {
	// Two requests may be alike and still differ in a recorded id, so an equal one goes first.
	if i := slices.IndexFunc(among, func(r *Request) bool { return value.Equal(r.Gist, gist) }); i >= 0 {
		return i, true
	}
	if i := slices.IndexFunc(among, func(r *Request) bool { return l.Same(r.Gist, gist) }); i >= 0 {
		return i, true
	}
	best, most := -1, -1
	for i, r := range among {
		was, now, common := r.Gist.List("messages"), gist.List("messages"), 0
		for _, equal := range []bool{
			r.Gist.Text("prompt") == gist.Text("prompt"), len(was) == len(now),
			slices.Equal(r.Gist.Object("tools").Keys(), gist.Object("tools").Keys()),
			len(was) > 0 && len(now) > 0 && value.Equal(was[0], now[0]),
		} {
			if equal {
				common++
			}
		}
		if common > most {
			best, most = i, common
		}
	}
	return best, false
}
