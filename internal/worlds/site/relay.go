package site

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
)

// This file forwards programs' requests to their services, and injects faults.

// transport opens a new connection for each request. With keep-alive, Go would resend a request if
// the connection broke, and a single-threaded server would keep the observers waiting.
var transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, DisableCompression: true}

var noLog = log.New(io.Discard, "", 0)

// serve answers on loopback, and returns its URL. Closing the server ends all its requests.
func (s *Site) serve(handler http.HandlerFunc) (*http.Server, string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, "", err
	}
	// Closing the server does not close hijacked connections, so this context ends them.
	ctx, cancel := context.WithCancel(context.Background())
	server := &http.Server{Handler: handler, ErrorLog: noLog, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() {
		defer cancel()
		<-s.addressed
		_ = server.Serve(listener)
	}()
	return server, "http://" + listener.Addr().String(), nil
}

// forward passes a request on as it came, and streams both ways. aim may change where it goes.
func forward(w http.ResponseWriter, r *http.Request, aim func(*httputil.ProxyRequest), answered func(*http.Response) error, failed func(error)) {
	_ = http.NewResponseController(w).EnableFullDuplex() // It fails only where it is not needed.
	// This keeps the server from guessing a type that the service did not state.
	w.Header()["Content-Type"] = nil
	(&httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: noLog, ModifyResponse: answered,
		Rewrite: func(p *httputil.ProxyRequest) {
			aim(p)
			p.Out.URL.RawQuery = r.URL.RawQuery
			for name, values := range r.Header {
				if name == "Forwarded" || strings.HasPrefix(name, "X-Forwarded-") {
					p.Out.Header[name] = values
				}
			}
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) {
			failed(err)
			hangUp()
		},
	}).ServeHTTP(w, r)
}

// hangUp ends a handler and closes its connection with no answer.
func hangUp() { panic(http.ErrAbortHandler) }

// relay answers a request that has come to a service's front.
func (s *Site) relay(f *front, w http.ResponseWriter, r *http.Request) {
	if err := f.ready(); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	e := s.note(r, record.Request{Service: f.Name})
	switch e.Fault {
	case "":
		forward(w, r, f.aim, func(response *http.Response) error {
			// A redirect to the service's own address would lead past the front.
			if rest, ok := strings.CutPrefix(response.Header.Get("Location"), f.own+"/"); ok {
				response.Header.Set("Location", f.url+"/"+rest)
			}
			return e.answered(response)
		}, f.noteFailure)
	case scenario.FaultLostAck:
		forward(w, r, f.aim, e.lose, f.noteFailure)
	case scenario.FaultError:
		e.fail(w, r, http.StatusServiceUnavailable, 0)
	case scenario.FaultRateLimit:
		w.Header().Set("Retry-After", "1")
		e.fail(w, r, http.StatusTooManyRequests, 0)
	case scenario.FaultTimeout:
		// A client with no timeout of its own must be able to retry within one call.
		e.fail(w, r, http.StatusGatewayTimeout, min(maxHold, f.Timeout/6, e.maxHold))
	}
}

// maxHold is the longest that a fault keeps a client waiting.
const maxHold = 5 * time.Second

// fail answers a request in the service's place, after a wait.
func (e *exchange) fail(w http.ResponseWriter, r *http.Request, status int, wait time.Duration) {
	_ = e.answered(&http.Response{StatusCode: status})
	// The body is read for the record, and because a client may not listen until it is sent.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(2 * maxHold))
	_, _ = io.Copy(io.Discard, r.Body)
	select {
	case <-r.Context().Done():
		hangUp()
	case <-time.After(wait):
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error": {"message": %q}}`, http.StatusText(status))
}

// lose discards the service's response, so that the client never gets it. It lets the service
// finish first, for at most maxHold.
func (e *exchange) lose(response *http.Response) error {
	_ = e.answered(response)
	defer time.AfterFunc(maxHold, func() { response.Body.Close() }).Stop()
	if response.StatusCode != http.StatusSwitchingProtocols {
		_, _ = io.Copy(io.Discard, response.Body)
	}
	return errLost
}

var errLost = errors.New("the reply is lost")

// noteFailure records that a service could not be connected to. A service that accepts a request
// and then hangs up does not count, since the program must cope with that.
func (f *front) noteFailure(err error) {
	failure, ok := errors.AsType[*net.OpError](err)
	unreachable := ok && (failure.Op == "dial" || failure.Op == "proxyconnect") || is[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, context.Canceled) || errors.Is(err, errLost):
	case unreachable:
		f.refused.CompareAndSwap(nil, &err)
	case f.Process != nil:
		// If the service has crashed, that must be known by the time the call is observed.
		select {
		case <-f.Process.Done():
		case <-time.After(250 * time.Millisecond):
		}
	}
}

func (f *front) aim(p *httputil.ProxyRequest) {
	p.SetURL(f.target)
	if f.port != "" {
		// Keep the front's Host header, so that links which the service builds from it lead to the front too.
		p.Out.Host = p.In.Host
	}
}
