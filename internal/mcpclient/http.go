package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// HTTP begins a session over streamable HTTP. Each request has the headers.
func HTTP(ctx context.Context, url string, headers http.Header) (*Client, error) {
	s := &stream{headers: headers}
	transport := &mcp.StreamableClientTransport{
		Endpoint: url, HTTPClient: &http.Client{Transport: s, CheckRedirect: SameOrigin},
		// A stream that breaks is a server that broke.
		MaxRetries: -1, DisableStandaloneSSE: true, MaxEventSize: -1,
	}
	var err error
	if s.Connection, err = transport.Connect(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	return greet(ctx, s, func(version string) { s.version.Store(&version) })
}

// SameOrigin is a policy for redirects that keeps headers, which hold
// credentials, from reaching another server.
func SameOrigin(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		return fmt.Errorf("it redirects to another server, %s://%s; give that address itself", next.URL.Scheme, next.URL.Host)
	}
	if len(via) > 5 {
		return errors.New("it redirects without end")
	}
	return nil
}

// A stream is the SDK's connection, and the way by which that reaches the server.
type stream struct {
	mcp.Connection
	headers  http.Header
	version  atomic.Pointer[string]
	overlong atomic.Bool
}

// Read knows of a body that was cut off, which the SDK takes for one that ended.
func (s *stream) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := s.Connection.Read(ctx)
	if s.overlong.Load() {
		return nil, errTooLarge
	}
	return message, err
}

func (s *stream) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, values := range s.headers {
		request.Header[name] = values
	}
	if version := s.version.Load(); version != nil {
		request.Header.Set("Mcp-Protocol-Version", *version)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = &body{ReadCloser: response.Body, overlong: &s.overlong}
	}
	return response, err
}

// A body fails past MaxMessage.
type body struct {
	io.ReadCloser
	size     int
	overlong *atomic.Bool
}

func (b *body) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.size += n
	if b.size > MaxMessage {
		b.overlong.Store(true)
		return 0, errTooLarge
	}
	return n, err
}
