package wire

import (
	"io"

	"github.com/proctor/proctor/value"
)

// A Server is the server side of a protocol: it reads a program's requests, and writes replies to them.
type Server interface {
	Protocol
	// Name is the protocol's name for people, such as "Chat Completions".
	Name() string
	// Asks reports whether a POST to the path asks for a model's reply. The path may have any prefix.
	Asks(path string) bool
	// Request reads a request to such a path, which may end in a query.
	Request(path string, body value.Object) Request
	// Withhold returns the body without the named tools. It is still a valid request,
	// also if no tool is left or the tool choice named one of them.
	Withhold(body value.Object, tools []string) value.Object
	// Parts takes an item of the history apart.
	Parts(item value.Object) []Part
	// Join makes items of the history out of parts, whose order it keeps.
	Join(parts []Part) []value.Object
	// Calling reports whether an event of a streamed reply holds any piece of a call.
	Calling(event string, data value.Object) bool
	// Answer starts a reply to the request. The id is unique in the trial, and is for
	// any id that the reply and its items need.
	Answer(w io.Writer, to Request, id string) Writer
	// Refusal returns the body of an error response.
	Refusal(status int, message string) value.Object
}

// A Request is what the proxy needs to know of a program's request.
type Request struct {
	Model string
	// Stream says that the reply must be a stream of server-sent events.
	Stream bool
	// System is the text of a system prompt that is no item of History.
	System  string
	History []value.Object
	// Previous is the id of the response that History continues, if the server keeps it.
	Previous string
	// Thread says that the server keeps the tools of Previous too, so that Tools has only the
	// new ones, and that it lets a response be continued only once.
	Thread bool
	// Tools are those that the program runs, and not the server.
	Tools []Tool
	// Forced is "", "required", or the name of the tool that the model must call.
	Forced string
	// TextOnly says that the model must call no tool, although it is shown some.
	TextOnly bool
	// Path and Body are the whole request.
	Path string
	Body value.Object
}

// A Keeper is a protocol whose servers can keep a conversation.
type Keeper interface {
	// Continue returns the body of a request that goes on from the given response instead.
	Continue(body value.Object, response string) value.Object
}

// A Role says who wrote a part of the history.
type Role int

// The roles. The result of a call is FromUser.
const (
	FromUser Role = iota
	FromModel
	FromSystem
)

// A Part is one piece of an item in the history: a text, a call, the result of a call,
// or something else, such as reasoning or an image.
type Part struct {
	Role Role
	// Text is the text of a message or a result. It is empty for reasoning.
	Text string
	Call *Call
	// Answers is set for a result. It has the call's id and name, as far as the protocol gives them.
	Answers *Call
	// Failed says that the protocol marks the result as an error.
	Failed bool
	// Follows says that the part was not the first of its item.
	Follows bool
	// Item is the item with this part alone in it.
	Item value.Object
}

// A Writer writes one reply to a program, as a stream or as one JSON object. It can
// also finish a stream whose beginning the program got from the model's server.
type Writer interface {
	// Passed is told each event that the program got as the server sent it. Those come
	// before anything that the Writer writes, and none of them holds a call.
	Passed(event string, data value.Object)
	// Text adds to the reply's text. In a stream it is written at once.
	Text(delta string)
	// End adds the reply's Calls, Stop and Usage, and completes the response. It returns the
	// items that stand for what was written and passed, as a program would put them into its history.
	End(reply *Reply) []value.Object
	// ID returns the id by which the program knows the response.
	ID() string
}

// Compose returns the history items for a reply that did not come from a server.
func Compose(protocol Server, to Request, id string, reply *Reply) []value.Object {
	w := protocol.Answer(io.Discard, to, id)
	w.Text(reply.Text)
	return w.End(reply)
}
