package provider

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Settings choose a model and say how to reach it. Only Provider and Model are
// needed; a zero leaves the default.
type Settings struct {
	Provider, Model string
	// BaseURL replaces the provider's. With no path, it gets the provider's path.
	BaseURL string
	// KeyEnv names the variable that holds the key. Without it, the vendor's
	// usual variable is used, and only for the vendor's own origin.
	KeyEnv string

	// System comes before the system prompt of each conversation.
	System      string
	MaxTokens   int
	Temperature *float64
	// Effort is the reasoning effort, in the vendor's own word.
	Effort string
	// NoImages is for a model that reads only text. It is told of a result's images, but not sent them.
	NoImages bool
	// Headers are sent with every request. One that is named like a credential
	// is kept as secret as the key.
	Headers map[string]string
	// Body is merged over the fields of every request. Null removes a field.
	Body value.Object

	Retry Retry
	// Pool is shared by all the clients of a run. Without it, a rate limit slows
	// only this client.
	Pool *Pool
	// KeepAsking sends later requests even after the key was refused or its quota was spent.
	// A run gives up then, but a person in a chat may top up the account and try again.
	KeepAsking bool
	// Waiting is told why requests are held up, and "" once none is. It is
	// called from one goroutine at a time, and must not block.
	Waiting func(reason string)
}

// Retry says how long to keep trying.
type Retry struct {
	// Attempts limits the tries of one request. The default is 6.
	Attempts int
	// Backoff is the first wait, which doubles with each try. The default is 500 ms.
	Backoff time.Duration
	// MaxWait caps each wait, even one that the server asks for. The default is 1 minute.
	MaxWait time.Duration
	// Idle is how long a server may send nothing at all. The default is 2 minutes.
	Idle time.Duration
}

func (r Retry) withDefaults() Retry {
	return Retry{cmp.Or(r.Attempts, 6), cmp.Or(r.Backoff, 500*time.Millisecond), cmp.Or(r.MaxWait, time.Minute), cmp.Or(r.Idle, 2*time.Minute)}
}

func (s *Settings) check() error {
	switch t := s.Temperature; {
	case strings.TrimSpace(s.Model) == "":
		return fmt.Errorf("no model is named: write %s/MODEL", s.Provider)
	case s.MaxTokens < 0:
		return fmt.Errorf("the output limit is %d tokens, but must be positive", s.MaxTokens)
	case t != nil && (*t < 0 || math.IsNaN(*t) || math.IsInf(*t, 0)):
		return fmt.Errorf("the temperature is %v, but must be a number from 0 up", *t)
	case s.Retry.Attempts < 0 || min(s.Retry.Backoff, s.Retry.MaxWait, s.Retry.Idle) < 0:
		return errors.New("the attempts and waits of a retry cannot be negative")
	}
	return nil
}

// endpoint returns the URL that requests go to.
func (s *Settings) endpoint(v *vendor, getenv func(string) string) (*url.URL, error) {
	base, source := cmp.Or(strings.TrimSpace(s.BaseURL), v.origin), "the base URL"
	if base == "" && v.originEnv != "" {
		base, source = strings.TrimSpace(getenv(v.originEnv)), v.originEnv
		if base == "" {
			return nil, fmt.Errorf("%s needs its resource's address: set %s, or give --base-url", v.name, v.originEnv)
		}
	}
	if base == "" {
		return nil, fmt.Errorf("%s needs --base-url, such as http://localhost:8080/v1", v.name)
	}
	u, err := ParseURL(source, base)
	if err != nil {
		return nil, err
	}
	path, query, _ := strings.Cut(v.protocol.Path(cmp.Or(strings.TrimRight(u.EscapedPath(), "/"), v.path), s.Model), "?")
	u.RawPath, u.Fragment, u.RawQuery = path, "", strings.Trim(u.RawQuery+"&"+query, "&")
	u.Path, err = url.PathUnescape(path)
	return u, err
}

// key returns the key under the name of its variable, or nothing if none is to be sent.
func (s *Settings) key(v *vendor, own bool, getenv func(string) string) (world.Secret, error) {
	if s.KeyEnv == "" && own {
		return ReadKey(v.name, v.keyEnv, getenv)
	}
	return ReadKey(v.name, s.KeyEnv, getenv)
}

// header returns the headers of every request.
func (s *Settings) header(v *vendor, key string) (http.Header, error) {
	layout := v.protocol.Layout()
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}, "User-Agent": {"proctor"}}
	for name, text := range layout.Headers {
		header.Set(name, text)
	}
	if name := cmp.Or(v.keyHeader, layout.KeyHeader); key != "" && name == "Authorization" {
		header.Set(name, "Bearer "+key)
	} else if key != "" {
		header.Set(name, key)
	}
	return header, SetHeaders(header, s.Headers)
}

// fields returns the body fields that every request has. cached asks Claude to cache the prompt.
func (s *Settings) fields(v *vendor, cached bool) (value.Object, error) {
	layout := v.protocol.Layout()
	for key := range s.Body.All() {
		if key == layout.History || slices.Contains(layout.Reserved, key) {
			return value.Object{}, fmt.Errorf("the extra body fields cannot set %q, which the conversation depends on", key)
		}
	}
	fields, err := v.protocol.Fields(wire.Options{
		Model:       s.Model,
		MaxTokens:   cmp.Or(s.MaxTokens, v.maxTokens[s.Model], v.maxTokens[""]),
		Temperature: s.Temperature,
		Effort:      s.Effort,
	})
	if err != nil {
		return value.Object{}, err
	}
	if cached {
		fields = fields.With("cache_control", value.NewObject("type", "ephemeral"))
	}
	return s.withBody(fields), nil
}

// withBody merges the user's extra fields over those of a request.
func (s *Settings) withBody(fields value.Object) value.Object {
	fields = value.Merge(fields, s.Body)
	for key, item := range s.Body.All() {
		if item == nil {
			fields = fields.Without(key)
		}
	}
	return fields
}
