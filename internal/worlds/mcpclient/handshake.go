package mcpclient

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/value"
)

const (
	sessionVersion = "2025-11-25"
	// statelessVersion has no handshake and no session. Each request names it instead.
	statelessVersion = "2026-07-28"
	// discoveryTime bounds the wait for a server that ignores a method which it does not know.
	discoveryTime = 10 * time.Second
)

var (
	sessionVersions = []string{"2024-10-07", "2024-11-05", "2025-03-26", "2025-06-18", sessionVersion}

	clientInfo    = value.NewObject("name", "proctor", "version", "1")
	statelessMeta = value.NewObject("io.modelcontextprotocol/protocolVersion", statelessVersion,
		"io.modelcontextprotocol/clientCapabilities", value.Object{}, "io.modelcontextprotocol/clientInfo", clientInfo)
)

// connect begins a session. If the server refuses, it tries the stateless version of the protocol.
func (c *Client) connect(ctx context.Context) error {
	err := c.initialize(ctx)
	_, refused := errors.AsType[*Refusal](err)
	_, unanswered := errors.AsType[*noAnswer](err)
	newer := c.Server.Text("protocolVersion") >= statelessVersion
	// A stateless server built on the Go SDK accepts the handshake, and then rejects the
	// notification that follows.
	s, overHTTP := c.transport.(*httpTransport)
	if (refused || unanswered || newer || overHTTP && s.rejected) && c.discover(ctx) {
		err = c.learnSchemas(ctx)
	}
	if err != nil {
		c.Close()
	}
	return err
}

func (c *Client) initialize(ctx context.Context) (err error) {
	c.Server, err = c.request(ctx, "initialize", value.NewObject("protocolVersion", sessionVersion, "capabilities", value.Object{}, "clientInfo", clientInfo))
	if err != nil {
		return err
	}
	version := cmp.Or(c.Server.Text("protocolVersion"), sessionVersion)
	if !slices.Contains(sessionVersions, version) {
		return fmt.Errorf("it speaks a version of MCP that Proctor does not know, %q; use a server that speaks one from 2024-11-05 to %s", version, statelessVersion)
	}
	if s, ok := c.transport.(*httpTransport); ok {
		s.headers.Set(versionHeader, version)
	}
	return c.notify(ctx, "notifications/initialized", value.Object{})
}

// discover reports whether the server speaks the stateless version.
func (c *Client) discover(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, discoveryTime)
	defer cancel()
	c.stateless = true
	server, _ := c.request(ctx, "server/discover", value.Object{}) // On failure, the handshake's error is reported instead.
	if c.stateless = slices.Contains(server.List("supportedVersions"), any(statelessVersion)); c.stateless {
		c.Server = server
	}
	return c.stateless
}

// learnSchemas gives the HTTP transport the tools' schemas, which say which arguments must also be
// sent as headers.
func (c *Client) learnSchemas(ctx context.Context) error {
	s, ok := c.transport.(*httpTransport)
	if !ok {
		return nil
	}
	tools, err := c.Tools(ctx)
	s.schemas = map[string]value.Object{}
	for _, tool := range tools {
		s.schemas[tool.Text("name")] = tool.Object("inputSchema")
	}
	return err
}

// statelessHeaders returns the headers in which the stateless version repeats parts of
// a request, so that a proxy can route it. Other versions have none.
func (s *httpTransport) statelessHeaders(message value.Object) http.Header {
	params, headers := message.Object("params"), http.Header{}
	if !params.Has("_meta") {
		return nil
	}
	headers.Set(versionHeader, statelessVersion)
	headers.Set("Mcp-Method", message.Text("method"))
	if tool := params.Text("name"); tool != "" {
		headers.Set("Mcp-Name", headerText(tool))
		addArguments(headers, s.schemas[tool], params.Object("arguments"))
	}
	return headers
}

func addArguments(headers http.Header, schema, args value.Object) {
	for name, v := range args.All() {
		property := schema.Object("properties").Object(name)
		if inner, ok := v.(value.Object); ok {
			addArguments(headers, property, inner)
		} else if header := property.Text("x-mcp-header"); header != "" && v != nil {
			headers.Set("Mcp-Param-"+header, headerText(v))
		}
	}
}

// headerText encodes a value in Base64 if a header could not carry it unchanged.
func headerText(v any) string {
	text, isText := v.(string)
	if !isText {
		return value.JSON(v)
	}
	if text != strings.TrimSpace(text) || strings.HasPrefix(text, "=?base64?") || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
	}
	return text
}
