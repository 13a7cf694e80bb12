// Package mcpclient is the client with which Proctor calls the tools of an MCP server, over stdio
// or HTTP.
//
// It does not use the SDK's client, which reads results into maps of floats, so that a
// long id would lose digits and a schema its order. The SDK also drops or refuses an
// answer whose form is a little off, and real servers send many of those.
package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

const (
	// MaxMessage bounds each message from a server, in bytes.
	MaxMessage = 16 << 20
	// MaxTools bounds a server's list of tools, and the pages that it comes in.
	MaxTools = 10000

	// cancelTimeout is how long the client tries to deliver a cancellation.
	cancelTimeout = time.Second
)

var errTooLarge = fmt.Errorf("it sent a message of more than %d MiB", MaxMessage>>20)

// A transport carries messages to and from a server. Its methods return when their context ends.
type transport interface {
	// send sends a message. After a request, receive returns the messages that follow it.
	send(ctx context.Context, message value.Object) error
	receive(ctx context.Context) (value.Object, error)
	close()
}

// A Client is one session. It makes one request at a time.
type Client struct {
	// Server is the server's answer to the handshake.
	Server value.Object

	transport transport
	received  *transcript
	sent      int
	// notified is true if a notification was sent over stdio since the last answer. Some servers
	// wrongly answer a notification, so an answer without an id is then ambiguous.
	notified bool
	// stateless says that the server speaks the version that has no sessions.
	stateless bool
}

func (c *Client) notify(ctx context.Context, method string, params value.Object) error {
	_, c.notified = c.transport.(*stdioTransport)
	return c.transport.send(ctx, value.NewObject("jsonrpc", "2.0", "method", method, "params", params))
}

// Tools returns the server's tools, from all pages.
func (c *Client) Tools(ctx context.Context) (tools []value.Object, _ error) {
	var params value.Object
	seen := map[string]bool{}
	for {
		page, err := c.request(ctx, "tools/list", params)
		if err != nil {
			return nil, err
		}
		for _, tool := range walk.Objects(page.List("tools")) {
			if tool.Text("name") == "" {
				return nil, errors.New("it lists a tool that has no name")
			}
			tools = append(tools, tool)
		}
		switch cursor := page.Text("nextCursor"); {
		case max(len(tools), len(seen)) > MaxTools:
			return nil, fmt.Errorf("it lists more than %d tools, or pages of them", MaxTools)
		case cursor == "":
			return tools, nil
		case seen[cursor]:
			return nil, errors.New("its list of tools never ends: a page leads back to an earlier one")
		default:
			seen[cursor], params = true, value.NewObject("cursor", cursor)
		}
	}
}

// Call returns a tool's raw result, whether or not it has isError set.
func (c *Client) Call(ctx context.Context, tool string, args value.Object) (value.Object, error) {
	if c.notified {
		// Every server supports tools/list, and any answer to the notification arrives before the
		// answer to it. After that, an answer without an id can only be for the call.
		if _, err := c.request(ctx, "tools/list", value.Object{}); err != nil && c.notified {
			return value.Object{}, err
		}
	}
	return c.request(ctx, "tools/call", value.NewObject("name", tool, "arguments", args))
}

// request sends a request and returns its result. If ctx ends first, the error wraps its cause.
// Every error except a Refusal quotes what the server sent in the meantime.
func (c *Client) request(ctx context.Context, method string, params value.Object) (result value.Object, _ error) {
	if c.stateless {
		params = params.With("_meta", statelessMeta)
	}
	response, err := c.exchange(ctx, method, params)
	if errors.Is(err, errExpired) && !c.stateless {
		// The server turned the request away unread, so it is safe to send it again.
		if err = c.initialize(ctx); err != nil {
			// The text alone is kept, so that a refused handshake is not taken for a refused call.
			return result, errors.New("its session expired, and a new one could not be begun: " + err.Error())
		}
		response, err = c.exchange(ctx, method, params)
	}
	if err == nil {
		c.notified = false
		result, err = resultOf(response)
	} else if ctx.Err() != nil {
		err = context.Cause(ctx)
		// Deferred, so that the transcript is taken before the server can react to the cancellation.
		defer c.cancel(ctx)
	}
	_, refused := errors.AsType[*Refusal](err)
	if received := c.received.take(); err != nil && !refused && received != "" {
		err = fmt.Errorf("%w; the last that it printed was: %s", err, received)
	}
	return result, err
}

// exchange sends a request and waits for its answer.
func (c *Client) exchange(ctx context.Context, method string, params value.Object) (message value.Object, err error) {
	c.sent++
	request := value.NewObject("jsonrpc", "2.0", "id", c.sent, "method", method, "params", params)
	for err = c.transport.send(ctx, request); err == nil; {
		switch message, err = c.transport.receive(ctx); {
		case err != nil:
		case !isResponse(message):
			err = c.decline(ctx, message)
		case hasID(message, c.sent):
			return message, ctx.Err()
		case message.Get("id") != nil || !message.Has("result") && !message.Has("error"):
			// It answers some other request, or none.
		case !c.notified || message.Object("result").Has("tools"):
			// Only one request is open, so this is its answer.
			return message, ctx.Err()
		}
	}
	return message, err
}

// cancel tells the server that the last request is no longer wanted.
func (c *Client) cancel(ctx context.Context) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer stop()
	// Ignore the error, since a server that hangs may not be reading.
	_ = c.notify(ctx, "notifications/cancelled", value.NewObject("requestId", c.sent))
}

// isRequest reports whether a message is a request from the server. An echo of one of the client's
// own requests is only log output.
func isRequest(m value.Object) bool {
	method := m.Text("method")
	return m.Has("jsonrpc") && m.Get("id") != nil && method != "" && method != "initialize" && !strings.HasPrefix(method, "tools/")
}

// decline answers a ping, and refuses any other request from the server, such as sampling or
// elicitation, so that the server does not wait for an answer.
func (c *Client) decline(ctx context.Context, request value.Object) error {
	const methodNotFound = -32601
	response := value.NewObject("jsonrpc", "2.0", "id", request.Get("id"))
	switch method := request.Text("method"); {
	case !isRequest(request):
		return nil
	case method == "ping":
		return c.transport.send(ctx, response.With("result", value.Object{}))
	default:
		return c.transport.send(ctx, response.With("error", value.NewObject("code", methodNotFound, "message", "Proctor does not offer "+method)))
	}
}

// Close ends the session. It does not stop the server's process, which is left to the code that
// started it.
func (c *Client) Close() { c.transport.close() }
