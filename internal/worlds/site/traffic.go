package site

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// This file keeps the requests of programs until the gate takes them for the record.

const (
	// maxBody is the size of the largest body that is kept. No part of a larger one is,
	// since the cut might leave half a secret, which redaction would not find.
	maxBody = 16 << 10
	// maxBodyDepth is the deepest JSON that is kept as a value. Deeper JSON stays text.
	maxBodyDepth = 100
	// maxRequests is the most requests that are kept for one event.
	maxRequests = 1000
)

// traffic holds the requests that are not in the record yet.
type traffic struct {
	// mu also guards each exchange.
	mu      sync.Mutex
	pending []*exchange
	// chooseFault returns the fault to inject into a request, or "". It is nil during the set-up and the tear-down.
	chooseFault func(record.Request) string
	maxHold     time.Duration
}

// An exchange is a request and the part of its response that has arrived so far.
type exchange struct {
	record.Request
	mu          *sync.Mutex
	body, reply *tap
	maxHold     time.Duration
}

// Intercept is called by the gate. After that, requests to services are recorded and may meet faults.
func (s *Site) Intercept(chooseFault func(record.Request) string, maxHold time.Duration) {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	s.traffic.chooseFault, s.traffic.maxHold = chooseFault, maxHold
}

// TakeRequests is called by the gate. It returns the requests since its last call in the order
// of their arrival. One that is still under way is given as it stands.
func (s *Site) TakeRequests() (requests []record.Request) {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	for _, e := range s.traffic.pending {
		r := e.Request
		r.Body, r.Reply = s.Abbreviate(e.body.content()), s.Abbreviate(e.reply.content())
		requests = append(requests, r)
	}
	s.traffic.pending = nil
	return requests
}

// note starts recording a request, and chooses its fault. known says where the request goes.
func (s *Site) note(r *http.Request, known record.Request) *exchange {
	t := &s.traffic
	e := &exchange{Request: known, mu: &t.mu}
	e.Method, e.Headers = r.Method, []value.Object{headersOf(r.Header)}
	// Only a service's path is recorded. The path on another host may be a secret, as a webhook's is.
	if e.Service != "" {
		e.Path = s.Abbreviate(r.URL.RequestURI()).(string)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.chooseFault != nil {
		e.Fault, e.maxHold = t.chooseFault(e.Request), t.maxHold
	}
	// What the set-up sends to a service is no part of the trial, but a refusal may explain a failure.
	if (t.chooseFault != nil || e.Refused) && (len(t.pending) < maxRequests || e.Fault != "") {
		t.pending = append(t.pending, e)
	}
	if e.Service != "" && r.ContentLength != 0 {
		e.body = &tap{ReadCloser: r.Body, mu: e.mu, length: r.ContentLength}
		r.Body = e.body
	}
	return e
}

// answered notes the answer, and keeps the start of its body as that is read.
func (e *exchange) answered(response *http.Response) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.Status, e.Headers = response.StatusCode, append(e.Headers, headersOf(response.Header))
	// After an upgrade, the body is the connection itself.
	if response.Body != nil && response.Body != http.NoBody && e.Status != http.StatusSwitchingProtocols {
		e.reply = &tap{ReadCloser: response.Body, mu: e.mu, length: response.ContentLength}
		response.Body = e.reply
	}
	return nil
}

func headersOf(header http.Header) value.Object {
	var b value.Builder
	for _, name := range slices.Sorted(maps.Keys(header)) {
		b.Add(name, value.From(header[name]))
	}
	return b.Object()
}

// refusedHosts says which hosts the fence has refused, as an addition to an error.
func (t *traffic) refusedHosts() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var hosts []string
	for _, e := range t.pending {
		if e.Refused && !slices.Contains(hosts, e.Host) {
			hosts = append(hosts, e.Host)
		}
	}
	if hosts == nil {
		return nil
	}
	return fmt.Errorf("requests to %s were refused, since allow_hosts does not allow them", strings.Join(hosts, ", "))
}

// A tap keeps the start of a body as it is read.
type tap struct {
	io.ReadCloser
	mu   *sync.Mutex
	kept []byte
	// length is the Content-Length, or -1. ended is true once the whole body has been read.
	length int64
	ended  bool
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p[:min(n, maxBody+1-len(t.kept))]...)
	t.ended = t.ended || errors.Is(err, io.EOF) || int64(len(t.kept)) == t.length
	return n, err
}

// content returns the body as the record holds it.
func (t *tap) content() any {
	if t == nil {
		return nil
	}
	text := t.kept
	if unzipped, err := gzip.NewReader(bytes.NewReader(text)); err == nil && len(text) <= maxBody {
		if whole, err := io.ReadAll(io.LimitReader(unzipped, maxBody+1)); err == nil {
			text = whole
		}
	}
	switch {
	case len(text) > maxBody || t.length > maxBody:
		return fmt.Sprintf("[more than %d KiB]", maxBody>>10)
	case !t.ended:
		return "[unfinished]"
	case len(text) == 0:
		return nil
	case !isText(text):
		return "[not text]"
	}
	if v, err := value.Parse(text); err == nil && bounded.Measure(v, maxOutput).Depth <= maxBodyDepth {
		return v
	}
	return string(text)
}
