// Package provider talks to models. A [Client] is one model at one provider, and
// a [Conversation] one history with it. Four protocols share one reader of
// streams and one policy for retries, and a provider is a row of data.
package provider

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Client is safe for concurrent use.
type Client struct {
	settings Settings
	vendor   *vendor
	layout   wire.Layout
	url      *url.URL
	header   http.Header
	// fields are in every request of a conversation, and questionFields in every
	// request of a single question.
	fields, questionFields value.Object

	key, keyEnv string
	secrets     []world.Secret
	retry       Retry

	transport http.RoundTripper
	throttle  *throttle
	waiting   waiting
	toolsets  toolsets
	setups    Setups[setupKey]
	// stopped is cancelled, with the reason as its cause, once the key is rejected or its quota is spent.
	stopped context.Context
	stop    context.CancelCauseFunc
}

// New checks the settings and reads the key. It sends nothing.
func New(s Settings, getenv func(string) string) (*Client, error) {
	at := slices.Index(Names(), s.Provider)
	if at < 0 {
		return nil, fmt.Errorf("unknown provider %q: %s", s.Provider, suggest.Hint(s.Provider, Names()))
	}
	v := &vendors[at]
	if err := s.check(); err != nil {
		return nil, err
	}
	endpoint, err := s.endpoint(v, getenv)
	if err != nil {
		return nil, err
	}
	key, err := s.key(v, v.owns(endpoint), getenv)
	if err != nil {
		return nil, err
	}
	header, err := s.header(v, key.Value)
	if err != nil {
		return nil, err
	}
	fields, err := s.fields(v, v.cachesOnRequest(s.Model))
	if err != nil {
		return nil, err
	}
	questionFields, err := s.fields(v, false)
	if err != nil {
		return nil, err
	}
	if s.Pool == nil {
		s.Pool = new(Pool)
	}
	c := &Client{
		settings: s, vendor: v, layout: v.protocol.Layout(), url: endpoint, header: header,
		fields: fields, questionFields: questionFields,
		key: key.Value, keyEnv: key.Name, secrets: redact.Searchable(slices.Concat([]world.Secret{key}, Credentials(s.Headers), redact.InSetting("url", endpoint.String()))),
		retry: s.Retry.withDefaults(), waiting: waiting{tell: s.Waiting},
	}
	c.transport, c.throttle = s.Pool.join(c.Origin())
	c.stopped, c.stop = context.WithCancelCause(context.Background())
	return c, nil
}

// Secrets returns the key, and any credential in the headers or the URL.
func (c *Client) Secrets() []world.Secret { return slices.Clone(c.secrets) }

// AtVendor reports whether requests go to the vendor's own origin, and not to a
// proxy, a mock or a local server.
func (c *Client) AtVendor() bool { return c.vendor.owns(c.url) }

// Origin returns the scheme, host and port that requests go to.
func (c *Client) Origin() string { return c.url.Scheme + "://" + strings.ToLower(c.url.Host) }

// Stopped returns why no request can succeed any more, or nil: the provider has
// refused the key, or its quota is spent.
func (c *Client) Stopped() error { return context.Cause(c.stopped) }

// Question starts a conversation that is meant to have one reply. Its prompt is not
// cached, since writing to the cache costs more and nothing would read it.
func (c *Client) Question(system string, watch Watch) *Conversation {
	conversation := c.Converse(system, watch)
	conversation.fields = c.questionFields
	return conversation
}

// System returns the prompt that goes before that of each conversation.
func (c *Client) System() string { return c.settings.System }

// appendFields appends each of the fields, and a comma after it.
func appendFields(body []byte, fields value.Object) []byte {
	for key, v := range fields.All() {
		body = append(value.AppendJSON(append(value.AppendJSON(body, key), ':'), v), ',')
	}
	return body
}
