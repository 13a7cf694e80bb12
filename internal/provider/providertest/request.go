package providertest

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// A Request is what a client sent, in the same terms for every protocol.
type Request struct {
	// Number counts the server's requests, and Step the model's replies in this
	// one's history. Both start at 0.
	Number, Step int
	Path         string
	Header       http.Header
	Body         value.Object
	// Bytes is the body as it came.
	Bytes []byte

	Model, System string
	// Tools are the names of those on offer, and Schemas their schemas.
	Tools   []string
	Schemas []value.Object
	// Choice is "", "required" or the tool that must be called.
	Choice string
	// Users are the user's messages, and Results the answered calls, in order.
	Users   []string
	Results []Result
	// Images are the bytes of all the images in the history, in order.
	Images [][]byte
}

// LastResult returns the latest result, or the zero one.
func (r *Request) LastResult() Result {
	if len(r.Results) == 0 {
		return Result{}
	}
	return r.Results[len(r.Results)-1]
}

// A Result is a call in the history, and what was sent back for it.
type Result struct {
	Call
	Text string
	// IsError is the protocol's flag. Where there is none, it says that the text
	// is a JSON object with an `error`.
	IsError bool
}

// JSON returns the text as an object, or the empty one.
func (r Result) JSON() value.Object {
	var object value.Object
	_ = object.UnmarshalJSON([]byte(r.Text)) // plain text has no fields
	return object
}

// A history checks the rules that all protocols have for a conversation.
type history struct {
	request   *Request
	thinks    bool
	anyClient bool
	open      []Call
	ids       map[string]bool
	problems  []string
}

func (h *history) require(holds bool, format string, args ...any) {
	if !holds {
		h.problems = append(h.problems, fmt.Sprintf(format, args...))
	}
}

// expect is like require, for a rule that only Proctor's own client has to keep.
func (h *history) expect(holds bool, format string, args ...any) {
	h.require(holds || h.anyClient, format, args...)
}

var (
	toolName       = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)
	argumentName   = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
	olderDraft     = regexp.MustCompile(`"items":\[|"(exclusiveM..imum|required)":(true|false)`)
	foreignPattern = regexp.MustCompile(`"pattern":"[^"]*(\\p\{|\(\?<\w)`)
)

func (h *history) tool(name string, schema value.Object) {
	h.request.Tools, h.request.Schemas = append(h.request.Tools, name), append(h.request.Schemas, schema)
	h.require(toolName.MatchString(name), "the tool name %q is not portable", name)
	h.require(schema.Text("type") == "object", "the schema of %s is not an object's", name)
	h.require(!schema.Has("oneOf") && !schema.Has("anyOf") && !schema.Has("allOf"), "the schema of %s has a combinator at its root", name)
	h.require(!strings.Contains(schema.String(), `"$ref":"`), "the schema of %s has a reference", name)
	h.require(!olderDraft.MatchString(schema.String()), "the schema of %s is not valid in draft 2020-12", name)
	h.require(!foreignPattern.MatchString(schema.String()), "the schema of %s has a pattern that Python cannot compile", name)
	for argument := range schema.Object("properties").All() {
		h.require(argumentName.MatchString(argument), "the argument name %q is not portable", argument)
	}
}

func (h *history) user(text string) {
	h.answered()
	h.require(text != "", "a user's message is empty")
	h.request.Users = append(h.request.Users, text)
}

// reply starts one of the model's replies in the history, and checks that its thinking came back unchanged.
func (h *history) reply(thinking, signature string) {
	h.answered()
	step := h.request.Step
	h.require(!h.thinks || thinking == thought(step) && signature == signed(step), "reply %d came back with the thinking %q, signed %q", step, thinking, signature)
	h.request.Step++
}

func (h *history) call(call Call, unique bool) {
	_, err := value.Parse([]byte(call.Args))
	h.require(err == nil && strings.HasPrefix(strings.TrimSpace(call.Args), "{"), "the arguments of %s are no JSON object: %s", call.Name, call.Args)
	h.require(toolName.MatchString(call.Name), "the name %q of a call is not portable", call.Name)
	h.require(!unique || call.ID != "" && !h.ids[call.ID], "the id %q of a call is empty or repeated", call.ID)
	if h.ids == nil {
		h.ids = map[string]bool{}
	}
	h.open, h.ids[call.ID] = append(h.open, call), true
}

func (h *history) result(id, text string, isError bool) {
	if len(h.open) == 0 || h.open[0].ID != id {
		h.require(false, "the result for %q does not answer the next call", id)
		return
	}
	h.request.Results, h.open = append(h.request.Results, Result{h.open[0], text, isError}), h.open[1:]
}

// unflagged adds a result for a protocol that has no error flag.
func (h *history) unflagged(id, text string) {
	h.result(id, text, Result{Text: text}.JSON().Has("error"))
}

func (h *history) answered() {
	h.require(len(h.open) == 0, "calls have no result: %v", h.open)
	h.open = nil
}

// textOf reads content that is a string, or a list of parts with text.
func textOf(content any) string {
	text, _ := content.(string)
	list, _ := content.([]any)
	for _, part := range walk.Objects(list) {
		text += part.Text("text")
	}
	return text
}
