// Package wire holds what the model protocols share: the shape of a reply, the
// reader of event streams, and the classification of a provider's faults.
package wire

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Protocol writes the parts of a request and reads the reply. A request's body
// is an object made of fields and one list of items, the history, so that each
// part is encoded once however often it is sent.
type Protocol interface {
	Layout() Layout
	// Path returns the endpoint's path, given the base URL's path. It may end in a query.
	Path(base, model string) string
	// Fields returns the body fields that every request has.
	Fields(Options) (value.Object, error)
	// Tools returns the fields that offer the tools, of which there is at least one.
	Tools([]Tool) value.Object
	// Force returns the fields that demand a call of the tool, or of any if it is "".
	Force(tool string) value.Object
	// System returns the prompt as fields or as the first items.
	System(prompt string) (fields value.Object, items []value.Object)
	User(text string) value.Object
	// Results returns the items that answer the calls, one result for each.
	Results([]Call, []record.Result) []value.Object
	// Assemble returns an Assembler that reads one response into reply.
	Assemble(reply *Reply) Assembler
}

// A Layout gives the fixed facts of a protocol.
type Layout struct {
	// History names the field that lists the items.
	History string
	// Reserved names the other fields that a user's extra fields may not set.
	Reserved []string
	// KeyHeader carries the key. In Authorization it follows "Bearer".
	KeyHeader string
	Headers   map[string]string
	// UniqueIDs says that servers refuse a history in which two calls share an id.
	UniqueIDs bool
	// OptionalIDs says that results are matched to calls by their order.
	OptionalIDs bool
	// Unsigned returns an item of the history without its signed thinking, and whether
	// anything is left of it. It is set where servers bind signatures to the list of
	// tools. Such a protocol must send the system prompt as a field.
	Unsigned func(item value.Object) (value.Object, bool)
	// FitResults is set where the form of an item from [Protocol.Results] depends on the model.
	FitResults func(model string, item value.Object) value.Object
}

// Options are a user's settings for a model. Zero leaves the server's default.
type Options struct {
	Model       string
	MaxTokens   int
	Temperature *float64
	Effort      string
}

// ThinkingBudget gives the effort as a number of tokens, for the older models that
// take it in no other form.
func ThinkingBudget(o Options) (int, error) {
	budget, known := map[string]int{"none": 0, "minimal": 1024, "low": 2048, "medium": 8192, "high": 16000, "xhigh": 24576, "max": 24576}[strings.ToLower(o.Effort)]
	if !known {
		return 0, fmt.Errorf("%s has no reasoning effort %q: use none, minimal, low, medium, high or max", o.Model, o.Effort)
	}
	return budget, nil
}

// A Tool has a name and a schema that every provider accepts.
type Tool struct {
	Name, Description string
	Schema            value.Object
}

// An Assembler builds a Reply from the events of one response. Its errors are
// of type [*Fault].
type Assembler interface {
	// Event takes the next event, and reports whether it was the last.
	Event(name string, data value.Object) (last bool, err error)
	// Gather puts the text, reasoning and calls that have come into the Reply. It is
	// called at the end of a response, even of one that failed.
	Gather()
	// Finish follows Gather. It sets the Reply's Stop, or says why the Reply
	// cannot be used. done says whether the stream ended in [DONE].
	Finish(done bool) error
	// Echo returns the reply as items of the history. calls are the Reply's calls with their final ids, or nil if they
	// are not to be run.
	Echo(calls []Call) []value.Object
}

// A Reply is one response from a model.
type Reply struct {
	// ID is the server's id for the response.
	ID   string
	Text string
	// Reasoning is the reasoning text that the server revealed. It is not a message to the user.
	Reasoning string
	Calls     []Call
	Stop      Stop
	// Reason is the server's own word for Stop, and Remark its explanation.
	Reason, Remark string
	// Resume is set if the server has more of this reply to give. It holds the
	// fields to add to the same request, whose response goes to the same Assembler.
	Resume value.Object
	Usage  record.Usage
	// Tolerances lists, once each, the server's quirks that were worked around.
	Tolerances []Tolerance
	// Relayed says that the reply is for a program that runs the calls itself. The assembler then
	// refuses the forms that the program could read differently, such as several choices.
	Relayed bool
	// OnText, if set, is given the text as it arrives.
	OnText func(delta string)
	// Produced grows whenever the model produces output. A keep-alive does not change it.
	Produced int
}

// Stream counts a piece of text as produced, and passes it to OnText.
func (r *Reply) Stream(delta string) {
	r.Produced += len(delta)
	if delta != "" && r.OnText != nil {
		r.OnText(delta)
	}
}

// Tolerate adds t to Tolerances, unless it is there already.
func (r *Reply) Tolerate(t Tolerance) {
	if !slices.Contains(r.Tolerances, t) {
		r.Tolerances = append(r.Tolerances, t)
	}
}

// A Call is a model's request to use a tool.
type Call struct {
	ID, Name string
	// Arguments is the text that the model sent, which need not be JSON.
	Arguments string
	// Namespace is the group that the tool is in, if the protocol has such groups.
	Namespace string
	// Custom says that the tool takes free text, which Arguments holds under "input".
	Custom bool
}

// Caption introduces an image that the protocol cannot put inside the result of its call.
func Caption(call Call) string {
	return fmt.Sprintf("This image is part of the result of %s (call %s), and is not from the user.", call.Name, call.ID)
}

// With returns fields with the key set, unless v is its type's zero.
func With[T comparable](fields value.Object, key string, v T) value.Object {
	var zero T
	if v == zero {
		return fields
	}
	return fields.With(key, v)
}

// Count sets *n from a usage object, if that has a count under key. Later counts
// replace earlier ones, but some servers fill in those they do not repeat with 0.
func Count(n *int, usage value.Object, key string) {
	if count := usage.Int(key); count > 0 {
		*n = int(min(count, 1<<40))
	}
}

// CallID returns the id for the nth call that has none. It has nine letters and digits, the only form that every server takes.
func CallID(n int) string { return fmt.Sprintf("call%05d", n) }
