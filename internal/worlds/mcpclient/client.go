// Package mcpclient is Proctor as the client of an MCP server.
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

	"github.com/proctor/proctor/value"
)

const (
	// MaxMessage bounds each message from a server, in bytes.
	MaxMessage = 16 << 20
	// MaxTools bounds a server's list of tools, and the pages that it comes in.
	MaxTools = 10000

	// farewellTime is what a server has to take a message that needs no answer.
	farewellTime = time.Second
)

var errTooLarge = fmt.Errorf("it sent a message of more than %d MiB", MaxMessage>>20)

// A link carries messages. Its methods return when their context ends.
type link interface {
	// send sends a message. If that is a request, receive then gives what follows it.
	send(ctx context.Context, message value.Object) error
	receive(ctx context.Context) (value.Object, error)
	close()
}

// A Client is one session. It makes one request at a time.
type Client struct {
	// Server is the server's answer to the handshake.
	Server value.Object

	link  link
	heard *transcript
	sent  int
	// notified says that a notification was sent since the last answer. Over stdio, an
	// answer with no id may then be to that, although a notification should get none.
	notified bool
	// stateless says that the server speaks the version that has no sessions.
	stateless bool
}

func (c *Client) notify(ctx context.Context, method string, params value.Object) error {
	_, c.notified = c.link.(*pipes)
	return c.link.send(ctx, value.NewObject("jsonrpc", "2.0", "method", method, "params", params))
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
		for _, item := range page.List("tools") {
			tool, _ := item.(value.Object)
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

// Call returns a tool's result as it came, with isError or without.
func (c *Client) Call(ctx context.Context, tool string, args value.Object) (value.Object, error) {
	if c.notified {
		// Any answer to the notification comes before the answer to this request, which
		// every server knows. After it, an answer with no id can only be the call's.
		if _, err := c.request(ctx, "tools/list", value.Object{}); err != nil && c.notified {
			return value.Object{}, err
		}
	}
	return c.request(ctx, "tools/call", value.NewObject("name", tool, "arguments", args))
}

// request returns an error that wraps the cause of ctx's end, if that comes before the
// answer. Every error but a refusal quotes what the server sent in the meantime.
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
		// The transcript is taken before the server can react to this.
		defer c.cancel(ctx)
	}
	_, refused := errors.AsType[*Refusal](err)
	if heard := c.heard.take(); err != nil && !refused && heard != "" {
		err = fmt.Errorf("%w; the last that it printed was: %s", err, heard)
	}
	return result, err
}

// exchange sends a request and waits for its answer.
func (c *Client) exchange(ctx context.Context, method string, params value.Object) (message value.Object, err error) {
	c.sent++
	request := value.NewObject("jsonrpc", "2.0", "id", c.sent, "method", method, "params", params)
	for err = c.link.send(ctx, request); err == nil; {
		switch message, err = c.link.receive(ctx); {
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
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
	defer stop()
	// A server that hangs may well not hear it.
	_ = c.notify(ctx, "notifications/cancelled", value.NewObject("requestId", c.sent))
}

// isRequest reports whether the server asks for something. A line that repeats one of
// the client's own requests is only a log.
func isRequest(m value.Object) bool {
	method := m.Text("method")
	return m.Has("jsonrpc") && m.Get("id") != nil && method != "" && method != "initialize" && !strings.HasPrefix(method, "tools/")
}

// decline turns down all that a server asks for, such as a model's or a user's
// words, so that it does not wait for them.
func (c *Client) decline(ctx context.Context, request value.Object) error {
	const methodNotFound = -32601
	response := value.NewObject("jsonrpc", "2.0", "id", request.Get("id"))
	switch method := request.Text("method"); {
	case !isRequest(request):
		return nil
	case method == "ping":
		return c.link.send(ctx, response.With("result", value.Object{}))
	default:
		return c.link.send(ctx, response.With("error", value.NewObject("code", methodNotFound, "message", "Proctor does not offer "+method)))
	}
}

// Close ends the session. A server's process is its starter's to stop.
func (c *Client) Close() { c.link.close() }
