package mcpserver

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/sys/loopback"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// maxRequest is far above any call that a model can write.
	maxRequest = 32 << 20
)

// NewToken returns a token for one trial.
func NewToken() string { return rand.Text() }

// An Endpoint serves MCP over the streamable HTTP transport.
type Endpoint struct {
	// URL is on loopback, and each request to it must bear Token.
	URL, Token string

	server              *server
	http                *http.Server
	sessions, stateless http.Handler
	presence            *presence
	// connections counts the open TCP connections.
	connections atomic.Int64
	// closing is cancelled when Close begins.
	closing context.Context
}

func listen(s *server, addr, token string) (*Endpoint, error) {
	host, _, err := net.SplitHostPort(addr)
	if err != nil || !loopback.Is(host) {
		return nil, fmt.Errorf("%q is not an address on loopback with its port, such as 127.0.0.1:8765", addr)
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("cannot serve MCP: %w", err)
	}
	handler := func(stateless bool) http.Handler {
		options := &mcp.StreamableHTTPOptions{Stateless: stateless, JSONResponse: true, MaxRequestBodyBytes: maxRequest}
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp }, options)
	}
	e := &Endpoint{
		URL: "http://" + listener.Addr().String() + "/mcp", Token: token,
		server: s, sessions: handler(false), stateless: handler(true), presence: newPresence(),
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/mcp", e.serve)
	e.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	closing, begin := context.WithCancel(context.Background())
	e.closing = closing
	e.http.RegisterOnShutdown(begin)
	e.http.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			e.connections.Add(1)
		case http.StateClosed:
			e.connections.Add(-1)
		}
	}
	go e.http.Serve(listener) //nolint:errcheck // it returns only when closed
	return e, nil
}

// serve handles one request. A client that sends the initialize handshake gets a session. Other
// clients, such as short scripts and those on the newest protocol, are served without one.
func (e *Endpoint) serve(w http.ResponseWriter, r *http.Request) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(e.Token)) != 1 {
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "Send this trial's token, as in `Authorization: Bearer TOKEN`.", http.StatusUnauthorized)
		return
	}
	if r.Header.Get("Accept") == "" {
		r.Header.Set("Accept", "*/*") // This is what HTTP takes a missing header to mean.
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequest+1))
	if err != nil {
		return // the client has left
	}
	if len(body) > maxRequest {
		// The request might hold any call, so the gate must stop the trial for its size. The gate does not keep the
		// content, so we pass spaces, which saves searching that much text for the token.
		e.server.count()
		_, _ = e.server.backend.call(r.Context(), agent.Call{Args: strings.Repeat(" ", len(body))})
		http.Error(w, fmt.Sprintf("The request is larger than %d MiB.", maxRequest>>20), http.StatusRequestEntityTooLarge)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	var message struct{ Method string }
	_ = json.Unmarshal(body, &message) // the SDK says what is wrong with it
	if message.Method == "tools/call" {
		// The call is an attempt even if the client does not wait for the answer.
		r = r.WithContext(context.WithoutCancel(r.Context()))
	}
	session := r.Header.Get(sessionHeader)
	switch {
	case r.Method == http.MethodGet && session != "", message.Method == "subscriptions/listen":
		defer e.presence.request(session, streamRequest)()
		// A stream of notifications never ends by itself, and Close would wait for it.
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(e.closing, cancel)()
		r = r.WithContext(ctx)
	case r.Method == http.MethodDelete && session != "":
		defer e.presence.request(session, endSessionRequest)()
	case !strings.HasPrefix(message.Method, "notifications/"): // a client may send one on its way out
		defer e.presence.request(session, ordinaryRequest)()
	}
	if session != "" || message.Method == "initialize" {
		e.sessions.ServeHTTP(w, r)
	} else {
		e.stateless.ServeHTTP(w, r)
	}
}

// closeTime bounds the wait for requests that are still under way at the end.
const closeTime = 2 * time.Second

// Drain serves all that was sent by clients that have exited. Close alone would drop
// a request that has arrived but has not been read yet.
func (e *Endpoint) Drain() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTime)
	defer cancel()
	// Connections are accepted in order, so once this one is answered all earlier ones are counted.
	if request, err := http.NewRequestWithContext(ctx, http.MethodHead, e.URL, nil); err == nil {
		if response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request); err == nil {
			response.Body.Close()
		}
	}
	for e.connections.Load() > 0 && ctx.Err() == nil {
		time.Sleep(200 * time.Microsecond)
	}
}

// Close lets the answers that are on their way arrive, and stops serving.
func (e *Endpoint) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTime)
	defer cancel()
	err := e.http.Shutdown(ctx)
	if err != nil {
		err = e.http.Close()
	}
	// The sessions are closed last, because one that is closing drops the answers that it still owes.
	for session := range e.server.mcp.Sessions() {
		// Closing a session waits for its calls, which a slow world may hold up.
		go session.Close()
	}
	return err
}
