package proxy

import (
	"context"
	"net/http"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

// A Model answers a program's requests in one trial, maybe several at once. A
// [*wire.Fault] is passed on to the program, which may try again. Any other error
// ends the turn, and is blamed as one from [agent.Session.Turn] is.
type Model interface {
	Answer(ctx context.Context, ask *Ask) (*Response, error)
}

// A Modeler is an agent that can answer a program's requests directly. Any other agent never sees the requests; the
// proxy turns its calls and messages into replies.
type Modeler interface {
	Model() (Model, error)
}

// An Authenticator is a [Model] whose program shares the proxy's address with others. A request
// that it does not admit is refused, and leaves no trace.
type Authenticator interface {
	Admits(r *http.Request) bool
}

// A ResultReader is an [agent.Permit] that knows the form in which its program writes results.
type ResultReader interface {
	Read(call int, text string, failed bool) *agent.Result
}

// A Follower is a [Model] that needs more of the trial than its requests, such as one that plays recorded replies.
// Follow is called at the start of each turn.
type Follower interface {
	Follow(Stage)
}

// A Stage is what a [Follower] knows of a turn.
type Stage struct {
	Turn     int
	Program  Program
	Gate     agent.Gate
	Recorder agent.Recorder
	// Aside returns the scenario's own answer to a side request, or nil.
	Aside func(*Ask) *Response
}

// An Ask is a program's request, in the form in which it will be sent to the model.
type Ask struct {
	wire.Request
	Protocol wire.Server
	// HTTP has the program's path and headers, and Bytes the body.
	HTTP  *http.Request
	Bytes []byte
	// Other is true for a request that does not ask for a reply, such as one for embeddings. Only HTTP and Bytes are then set.
	Other bool
	// Results are the tool results that first appear in this request.
	Results []agent.Result

	// inherited are the tools that the server keeps for the request's thread.
	inherited []wire.Tool
	// raised holds the values of raisedHeader.
	raised []string
}

// setBody replaces the request's body.
func (a *Ask) setBody(body value.Object) {
	// A script may try a withheld tool, even if withholding it has left the model none to call.
	textOnly := a.TextOnly
	a.Request, a.Bytes = a.Protocol.Request(a.HTTP.URL.RequestURI(), body), value.AppendJSON(nil, body)
	a.Tools, a.TextOnly = append(a.Tools, a.inherited...), textOnly
}

// Continue makes the request continue a different response that the server has stored. The request must have a Previous.
func (a *Ask) Continue(response string) {
	a.setBody(a.Protocol.(wire.Keeper).Continue(a.Body, response))
}

func (a *Ask) setHistory(history []value.Object) {
	a.setBody(a.Body.With(a.Protocol.Layout().History, history))
}

// A Response either comes from a server, or is supplied by a script or a record.
type Response struct {
	// HTTP is the server's response, and Client is the client that got it.
	HTTP   *http.Response
	Client *provider.Client
	// Reply is used if HTTP is nil. Items, if set, are the reply as it appears in the model's history.
	Reply wire.Reply
	Items []value.Object
	// JSON is the body that answers an Ask whose Other is true.
	JSON any
}

// Served is a [Model] that sends each request to Client's model, in place of the one that the program names.
type Served struct{ Client *provider.Client }

// Answer implements [Model].
func (m Served) Answer(ctx context.Context, ask *Ask) (*Response, error) {
	if !ask.Other {
		if err := m.Client.Speaks(ask.Protocol); err != nil {
			return nil, err
		}
		body, err := m.Client.Adopt(ask.Protocol, ask.Body)
		if err != nil {
			return nil, err
		}
		if !value.Equal(body, ask.Body) {
			ask.setBody(body)
		}
	}
	return relay(ctx, m.Client, ask, !ask.Other)
}

func relay(ctx context.Context, client *provider.Client, ask *Ask, adopt bool) (*Response, error) {
	response, err := client.Relay(ctx, ask.HTTP, ask.Bytes, adopt) //nolint:bodyclose // The exchange closes it.
	return &Response{HTTP: response, Client: client}, err
}

// Asked is a [Model] that sends each request to the model that the program names. It returns the client for a vendor in [SDKs].
type Asked func(vendor string) (*provider.Client, error)

// Answer implements [Model].
func (m Asked) Answer(ctx context.Context, ask *Ask) (*Response, error) {
	vendor := "openai"
	switch path, header := ask.HTTP.URL.Path, ask.HTTP.Header; {
	case strings.HasPrefix(path, "/openai/"):
		vendor = "azure"
	case strings.Contains(path, "/messages"), header.Get("Anthropic-Version") != "":
		vendor = "anthropic"
	case strings.Contains(path, "/models/") && strings.Contains(path, ":"), header.Get("X-Goog-Api-Key") != "":
		vendor = "gemini"
	}
	client, err := m(vendor)
	if err != nil {
		return nil, err
	}
	return relay(ctx, client, ask, false)
}
