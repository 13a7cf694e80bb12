// Package proxy is the model server of a program under test. Every agent must ask a
// model, and its tools, calls and results are all in those requests. So the proxy can
// put the calls through the gate, whatever framework or language the program is in.
//
// Bytes pass unchanged unless the gate steps in. Then the program gets a plain reply
// of the proxy's making, and the model gets its own reply back in each later request.
package proxy

import (
	"crypto/rand"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/proctor/proctor/internal/provider/chat"
	"github.com/proctor/proctor/internal/provider/gemini"
	"github.com/proctor/proctor/internal/provider/messages"
	"github.com/proctor/proctor/internal/provider/responses"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

var protocols = []wire.Server{chat.Protocol{}, responses.Protocol{}, messages.Protocol{}, gemini.Protocol{}}

// maxRequest bounds the body of a request, in bytes.
const maxRequest = 64 << 20

// A Proxy is the HTTP server that a trial's program uses as its model server.
type Proxy struct {
	server  *http.Server
	origin  string
	token   string
	session atomic.Pointer[Session]
}

// Listen starts a proxy on loopback. It refuses all requests until it has a [Session].
func Listen() (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{origin: "http://" + listener.Addr().String(), token: "/" + strings.ToLower(rand.Text())}
	routes := http.NewServeMux()
	routes.Handle(p.token+"/", http.StripPrefix(p.token, http.HandlerFunc(p.serve)))
	p.server = &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go p.server.Serve(listener) //nolint:errcheck // It ends with Close.
	return p, nil
}

// URL returns the base URL, without /v1. Its path is a token that only this trial knows.
func (p *Proxy) URL() string { return p.origin + p.token }

// Key returns a stand-in for the real key, which stays in Proctor.
func (*Proxy) Key() string { return "proctor-stand-in" }

// An SDK names the variables in which a vendor's libraries look for their server and their key.
type SDK struct {
	Provider string
	// Path is what the libraries expect at the end of a base URL.
	Path             string
	URLEnvs, KeyEnvs []string
}

// SDKs lists the providers that a program's own request can be meant for.
var SDKs = []SDK{
	{"openai", "/v1", []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}, []string{"OPENAI_API_KEY"}},
	{"anthropic", "", []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"}, []string{"ANTHROPIC_API_KEY"}},
	{"gemini", "", []string{"GOOGLE_GEMINI_BASE_URL"}, []string{"GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"}},
	{"azure", "", []string{"AZURE_OPENAI_ENDPOINT"}, []string{"AZURE_OPENAI_API_KEY"}},
}

// Env returns the variables that point the vendors' SDKs at the proxy.
func (p *Proxy) Env() map[string]string {
	// The Agents SDK would send each conversation to OpenAI, whatever the base URL.
	env := map[string]string{"OPENAI_AGENTS_DISABLE_TRACING": "1"}
	for _, sdk := range SDKs {
		for _, name := range sdk.URLEnvs {
			env[name] = p.URL() + sdk.Path
		}
		for _, name := range sdk.KeyEnvs {
			env[name] = p.Key()
		}
	}
	return env
}

// Close ends all connections.
func (p *Proxy) Close() error { return p.server.Close() }

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	at := slices.IndexFunc(protocols, func(protocol wire.Server) bool { return r.Method == http.MethodPost && protocol.Asks(r.URL.Path) })
	ask := &Ask{HTTP: r, Protocol: protocols[max(at, 0)], raised: r.Header.Values(raisedHeader)}
	r.Header.Del(raisedHeader)
	if r.Header.Get("Upgrade") == "websocket" {
		// The gate cannot inspect a WebSocket. Refusing it lets a client fall back to HTTP.
		refuse(w, ask, http.StatusUpgradeRequired, "Proctor's model proxy takes no WebSocket.")
		return
	}
	session := p.session.Load()
	if session == nil {
		refuse(w, ask, http.StatusBadRequest, "The trial has not begun.")
		return
	}
	if authenticator, ok := session.model.(Authenticator); ok && !authenticator.Admits(r) {
		refuse(w, ask, http.StatusUnauthorized, "This address serves only the agent's own program.")
		return
	}
	var err error
	if ask.Bytes, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest)); err == nil && at >= 0 {
		err = ask.Body.UnmarshalJSON(ask.Bytes)
		ask.Request = ask.Protocol.Request(r.URL.RequestURI(), ask.Body)
	}
	ask.Other = at < 0
	session.serve(w, ask, err)
}

// refuse answers in the protocol's own form, with a header that tells the SDKs not to try again.
func refuse(w http.ResponseWriter, ask *Ask, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	if status < http.StatusInternalServerError {
		w.Header().Set("X-Should-Retry", "false")
	}
	w.WriteHeader(status)
	_, _ = w.Write(value.AppendJSON(nil, ask.Protocol.Refusal(status, message))) // The program may have gone.
}
