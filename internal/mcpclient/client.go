// Package mcpclient is Proctor as the client of an MCP server.
//
// It uses the SDK's messages and HTTP transport, but not its session, which reads
// results into maps of floats: a long id would lose digits, and a schema its order.
package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/proctor/proctor/value"
)

const (
	// MaxMessage bounds each message from a server, in bytes.
	MaxMessage = 16 << 20
	// MaxTools bounds a server's list of tools, and the pages that it comes in.
	MaxTools = 10000

	protocolVersion = "2025-11-25"
	// farewellTime is what a server has to take a message that needs no answer.
	farewellTime = time.Second
)

var errTooLarge = fmt.Errorf("it sent a message of more than %d MiB", MaxMessage>>20)

// A link carries messages. Read and Write return when their context ends.
type link interface {
	Read(context.Context) (jsonrpc.Message, error)
	Write(context.Context, jsonrpc.Message) error
	Close() error
}

// A Client is one session. It makes one request at a time.
type Client struct {
	// Server is the server's answer to the handshake.
	Server value.Object

	link link
	sent int
}

// A Refusal is a server's answer that a request failed. The session goes on.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

// greet makes the handshake, and tells agreed the protocol's version.
func greet(ctx context.Context, l link, agreed func(version string)) (c *Client, err error) {
	c = &Client{link: l}
	c.Server, err = c.request(ctx, "initialize", value.NewObject(
		"protocolVersion", protocolVersion, "capabilities", value.Object{}, "clientInfo", value.NewObject("name", "proctor", "version", "1")))
	if err == nil {
		agreed(c.Server.Text("protocolVersion"))
		err = l.Write(ctx, &jsonrpc.Request{Method: "notifications/initialized", Params: []byte("{}")})
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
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
	return c.request(ctx, "tools/call", value.NewObject("name", tool, "arguments", args))
}

// request returns the cause of ctx's end, if that comes before the answer.
func (c *Client) request(ctx context.Context, method string, params value.Object) (value.Object, error) {
	c.sent++
	id, _ := jsonrpc.MakeID(float64(c.sent)) // a number is always an id
	err := c.link.Write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: value.AppendJSON(nil, params)})
	for err == nil {
		var message jsonrpc.Message
		message, err = c.link.Read(ctx)
		switch m := message.(type) {
		case *jsonrpc.Request:
			err = c.answer(ctx, m)
		case *jsonrpc.Response:
			if m.ID == id && ctx.Err() == nil {
				return resultOf(m)
			}
		}
	}
	if ctx.Err() == nil {
		return value.Object{}, err
	}
	soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
	defer cancel()
	// A server that hangs may well not hear it.
	_ = c.link.Write(soon, &jsonrpc.Request{Method: "notifications/cancelled", Params: fmt.Appendf(nil, `{"requestId":%d}`, c.sent)})
	return value.Object{}, context.Cause(ctx)
}

func resultOf(response *jsonrpc.Response) (value.Object, error) {
	if refusal, ok := errors.AsType[*jsonrpc.Error](response.Error); ok {
		return value.Object{}, &Refusal{refusal.Message}
	} else if response.Error != nil {
		// The transport made this one up, for an answer that never came.
		return value.Object{}, response.Error
	}
	parsed, err := value.Parse(response.Result)
	result, ok := parsed.(value.Object)
	if !ok {
		return result, errors.Join(errors.New("its answer is no JSON object"), err)
	}
	return result, nil
}

// answer declines all that a server asks for, such as a model's or a user's
// words, so that it does not wait for them.
func (c *Client) answer(ctx context.Context, request *jsonrpc.Request) error {
	switch {
	case !request.IsCall():
		return nil
	case request.Method == "ping":
		return c.link.Write(ctx, &jsonrpc.Response{ID: request.ID, Result: []byte("{}")})
	}
	return c.link.Write(ctx, &jsonrpc.Response{ID: request.ID, Error: &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Proctor does not offer " + request.Method}})
}

// Close ends the session. A server's process is its starter's to stop.
func (c *Client) Close() {
	_ = c.link.Close() // the server may be gone already
}
