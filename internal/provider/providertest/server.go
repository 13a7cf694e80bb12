// Package providertest serves scripted replies on loopback, in each protocol that
// a model can speak.
//
// A server is strict. It fails the test, and answers 400, on a request that the
// vendor is documented to refuse: a wrong path, key or model, a tool with a name
// or schema that is not portable, a call without its result, or thinking that did
// not come back as it was sent. It shares no code with the client that it checks.
package providertest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/proctor/proctor/value"
)

// A Protocol is what a server speaks.
type Protocol string

// The protocols. Each is also the name of a provider that speaks it.
const (
	Messages  Protocol = "messages"
	Responses Protocol = "responses"
	Chat      Protocol = "chat"
	Gemini    Protocol = "gemini"
)

// Protocols returns all the protocols.
func Protocols() []Protocol { return []Protocol{Messages, Responses, Chat, Gemini} }

// A dialect is one protocol, from the server's side.
type dialect struct {
	keyHeader string
	path      func(model string) string
	read      func(r *Request, h *history)
	write     func(s *stream, reply Reply)
	whole     func(s *stream, reply Reply) value.Object
}

func (p Protocol) dialect() dialect {
	fixed := func(path string) func(string) string { return func(string) string { return path } }
	switch p {
	case Messages:
		return dialect{"X-Api-Key", fixed("/messages"), readMessages, writeMessages, wholeMessages}
	case Responses:
		return dialect{"Authorization", fixed("/responses"), readResponses, writeResponses, wholeResponses}
	case Chat:
		return dialect{"Authorization", fixed("/chat/completions"), readChat, writeChat, wholeChat}
	case Gemini:
		path := func(model string) string { return "/models/" + model + ":streamGenerateContent?alt=sse" }
		return dialect{"X-Goog-Api-Key", path, readGemini, writeGemini, wholeGemini}
	}
	panic(fmt.Sprintf("providertest: unknown protocol %q", p))
}

// Config says what a server speaks and expects.
type Config struct {
	Protocol Protocol
	// Prefix is the path before the protocol's own: "/v1" if empty.
	Prefix string
	// Key must come in KeyHeader, which is the protocol's usual one if empty. No
	// other credential may come, and without a Key, none at all.
	Key, KeyHeader string
	// AnyKey leaves it to the script to look at KeyHeader.
	AnyKey bool
	// Model is checked unless it is empty.
	Model string
	// Thinks puts signed thinking into every reply, and demands it back.
	Thinks bool
	// AnyClient drops the rules that only Proctor's own client has to keep, such as always asking for a stream.
	AnyClient bool
}

// A Script gives the reply to a request. It is called concurrently.
type Script func(*Request) Reply

// Steps plays replies by how far a request's conversation has come, so any number
// of conversations can run at once. The last is repeated.
func Steps(replies ...Reply) Script {
	return func(r *Request) Reply { return replies[min(r.Step, len(replies)-1)] }
}

// Sequence plays replies in the order that requests arrive, so a retry gets the
// next one. The last is repeated.
func Sequence(replies ...Reply) Script {
	return func(r *Request) Reply { return replies[min(r.Number, len(replies)-1)] }
}

// A Server is a provider on loopback.
type Server struct {
	// Origin has no path, and URL is the base URL, with its prefix.
	Origin, URL string

	t        testing.TB
	config   Config
	script   Script
	mu       sync.Mutex
	requests []*Request
	// kept maps a response's id to its request, with the reply appended to the history.
	kept map[string]value.Object
}

// New starts a server that lasts until the test ends.
func New(t testing.TB, config Config, script Script) *Server {
	config.Prefix = cmp.Or(config.Prefix, "/v1")
	config.KeyHeader = http.CanonicalHeaderKey(cmp.Or(config.KeyHeader, config.Protocol.dialect().keyHeader))
	s := &Server{t: t, config: config, script: script, kept: map[string]value.Object{}}
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	s.Origin, s.URL = listener.URL, listener.URL+config.Prefix
	return s
}

// Requests returns the requests received so far, in order.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, raw *http.Request) {
	body, err := io.ReadAll(raw.Body)
	if err != nil {
		return // the client has left
	}
	request, problems := s.read(raw, body)
	s.mu.Lock()
	request.Number = len(s.requests)
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	if len(problems) > 0 {
		s.t.Errorf("providertest: request %d to the %s server is wrong: %q\n%s", request.Number, s.config.Protocol, problems, body)
		Failure(http.StatusBadRequest, "invalid_request_error", problems[0]).Handler(w, raw)
		return
	}
	reply := s.script(request)
	if reply.Handler != nil {
		reply.Handler(w, raw)
		return
	}
	out, dialect := &stream{w: w, step: request.Step, number: request.Number, thinks: s.config.Thinks}, s.config.Protocol.dialect()
	if s.config.AnyClient {
		s.keep(request, dialect.whole(out, reply))
	}
	if !request.Body.Bool("stream") && !strings.HasSuffix(request.Path, ":streamGenerateContent") {
		Raw(http.StatusOK, dialect.whole(out, reply).String(), "Content-Type", "application/json").Handler(w, raw)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	dialect.write(out, reply)
}

func (s *Server) read(raw *http.Request, body []byte) (*Request, []string) {
	config, dialect := s.config, s.config.Protocol.dialect()
	r, h := &Request{Path: raw.URL.Path, Header: raw.Header, Bytes: body}, &history{thinks: config.Thinks, anyClient: config.AnyClient}
	h.request = r
	h.require(r.Body.UnmarshalJSON(body) == nil, "the body is not a JSON object")
	h.require(raw.Method == http.MethodPost && raw.Header.Get("Content-Type") == "application/json", "it is not a POST of JSON")
	s.resume(r, h)
	dialect.read(r, h)
	h.readImages(config.Protocol)
	h.answered()

	path := config.Prefix + dialect.path(r.Model)
	h.expect(raw.URL.RequestURI() == path, "the path is %s, not %s", raw.URL.RequestURI(), path)
	h.require(slices.Contains([]string{path, path + "?beta=true", strings.Replace(path, "streamGenerateContent?alt=sse", "generateContent", 1)}, raw.URL.RequestURI()), "there is no %s", raw.URL.RequestURI())
	h.require(r.Model != "" && r.Model == cmp.Or(config.Model, r.Model), "the model is %q, not %q", r.Model, config.Model)
	for _, name := range []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key"} {
		want := ""
		if name == config.KeyHeader && config.Key != "" {
			want = config.Key
			if name == "Authorization" {
				want = "Bearer " + want
			}
		}
		h.require(raw.Header.Get(name) == want || config.AnyKey && name == config.KeyHeader, "%s is %q, not %q", name, raw.Header.Get(name), want)
	}
	h.require(r.Choice == "" || r.Choice == "required" && len(r.Tools) > 0 || slices.Contains(r.Tools, r.Choice), "tool_choice %q matches no tool", r.Choice)
	return r, h.problems
}
