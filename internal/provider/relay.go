package provider

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/proctor/proctor/internal/provider/chat"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

// This file sends on the requests that a program has written, for the model proxy.

// Speaks returns an error unless the client's server takes the protocol.
func (c *Client) Speaks(protocol wire.Server) error {
	own := c.vendor.protocol
	if protocol == own || c.vendor.alsoChat && protocol == (chat.Protocol{}) {
		return nil
	}
	return fmt.Errorf("the program speaks %s and %s speaks %s, and Proctor does not translate between protocols", protocol.Name(), c.vendor.name, own.Name())
}

// Adopt returns a program's request with the client's model in place of the program's, and with the user's other
// settings for that model.
func (c *Client) Adopt(protocol wire.Server, body value.Object) (value.Object, error) {
	s := &c.settings
	if s.System != "" {
		return body, errors.New("the agent has a `system` prompt, but the program writes its own; remove it from the agent's settings")
	}
	usual, _ := protocol.Fields(wire.Options{Model: s.Model}) // Only an effort can be refused.
	wanted, err := protocol.Fields(wire.Options{Model: s.Model, MaxTokens: s.MaxTokens, Temperature: s.Temperature, Effort: s.Effort})
	for key, v := range wanted.All() {
		if key == "model" || !value.Equal(v, usual.Get(key)) {
			body = value.Merge(body, value.NewObject(key, v))
		}
	}
	return s.withBody(body), err
}

var (
	// apiVersion matches the start of a program's path that the base URL's own path replaces.
	apiVersion  = regexp.MustCompile(`^(/openai)?(/deployments/[^/]+)?(/v\d\w*)?`)
	modelInPath = regexp.MustCompile(`(/deployments/)[^/]+(/chat/completions)$|(/models/)[^/:]+(:\w*[gG]enerateContent)$`)
	keyHeaders  = []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key"}
	// notRelayed are the hop-by-hop headers, and those that the transport sets itself.
	notRelayed = []string{"Proxy-Authorization", "Accept-Encoding", "Connection", "Proxy-Connection", "Keep-Alive", "Te", "Expect", "Content-Length"}
)

// Relay sends a program's request to the client's server, with the client's key. With
// adopt, a model that the path names is replaced too. No redirect is followed.
func (c *Client) Relay(ctx context.Context, from *http.Request, body []byte, adopt bool) (*http.Response, error) {
	header := from.Header.Clone()
	for _, name := range keyHeaders {
		header.Del(name)
	}
	for name, values := range c.header {
		if header[name] == nil && name != "Accept" {
			header[name] = values
		}
	}
	return c.pass(ctx, from.Method, c.relayURL(from.URL, adopt), header, body)
}

// Forward is like Relay, for a program that has chosen this server itself. The request keeps
// its path after the prefix, and its own credentials. The key takes the place of standIn.
func (c *Client) Forward(ctx context.Context, from *http.Request, prefix string, body []byte, standIn string) (*http.Response, error) {
	header := from.Header.Clone()
	for _, name := range keyHeaders {
		if text := header.Get(name); strings.Contains(text, standIn) {
			if header.Del(name); c.key != "" {
				header.Set(name, strings.Replace(text, standIn, c.key, 1))
			}
		}
	}
	to := *from.URL
	to.Scheme, to.Host = c.url.Scheme, c.url.Host
	to.Path, to.RawPath = strings.TrimPrefix(to.Path, prefix), strings.TrimPrefix(to.RawPath, prefix)
	to.RawQuery = strings.Replace(to.RawQuery, standIn, url.QueryEscape(c.key), 1)
	if c.AtVendor() && !strings.HasPrefix(to.Path, "/v1") && c.vendor.name == "anthropic" {
		// Some SDKs take the /v1 to be part of this vendor's base URL, and others add it.
		to.Path = "/v1" + to.Path
	}
	return c.pass(ctx, from.Method, to.String(), header, body)
}

func (c *Client) pass(ctx context.Context, method, address string, header http.Header, body []byte) (*http.Response, error) {
	if err := c.Stopped(); err != nil {
		return nil, err
	}
	to, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, c.Failed(wire.Broken("%v", err), 1)
	}
	to.Header = header
	for _, name := range notRelayed {
		header.Del(name)
	}
	for name := range c.settings.Headers {
		header.Set(name, c.header.Get(name))
	}
	// A server may close an idle connection just as it is reused, an error that the program might never see without the
	// proxy. An empty Idempotency-Key is not sent, but makes net/http retry on a new connection.
	header["Idempotency-Key"] = header.Values("Idempotency-Key")
	response, err := c.transport.RoundTrip(to)
	if err != nil {
		return nil, wire.Broken("%s", c.Failed(wire.Broken("no answer from %s: %v", c.url.Host, err), 1))
	}
	return response, nil
}

func (c *Client) relayURL(from *url.URL, adopt bool) string {
	own, _, _ := strings.Cut(c.vendor.protocol.Path("/v1", c.settings.Model), "?")
	base := strings.TrimSuffix(c.url.EscapedPath(), strings.TrimPrefix(own, "/v1"))
	path, query := from.EscapedPath(), from.Query()
	if adopt {
		model := url.PathEscape(strings.TrimPrefix(c.settings.Model, "models/"))
		path = modelInPath.ReplaceAllString(path, "${1}${3}"+strings.ReplaceAll(model, "$", "$$")+"${2}${4}")
	}
	if azure, ok := strings.CutSuffix(base, "/openai/v1"); ok && c.vendor.name == "azure" && strings.HasPrefix(path, "/openai/") {
		path = azure + path
	} else if gemini, ok := strings.CutSuffix(base, "/v1beta"); ok && strings.HasPrefix(path, "/v1") {
		path = gemini + path
	} else {
		path = base + apiVersion.ReplaceAllString(path, "")
	}
	query.Del("key")
	for name, values := range c.url.Query() {
		if name != "alt" {
			query[name] = values
		}
	}
	return strings.TrimSuffix(c.url.Scheme+"://"+c.url.Host+path+"?"+query.Encode(), "?")
}

// Hide returns what a server sent, without the client's key.
func (c *Client) Hide(text string) string {
	for _, secret := range c.secrets {
		text = hide(text, secret)
	}
	return text
}
