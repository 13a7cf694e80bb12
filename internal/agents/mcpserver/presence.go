package mcpserver

import (
	"sync"
	"time"
)

// A presence detects when the last HTTP client has left, either by ending its session or by
// dropping its stream of notifications. It cannot detect that for a client that has neither.
type presence struct {
	// grace is how long a client has to come back after it drops its stream.
	grace time.Duration

	mu sync.Mutex
	// visits is keyed by session id. Clients without a session share the key "".
	visits map[string]*visit
	left   chan struct{}
}

// A visit counts a client's requests, and its streams that are open.
type visit struct{ requests, streams int }

// A requestKind says how a request affects a client's presence.
type requestKind int

const (
	ordinaryRequest requestKind = iota
	streamRequest
	endSessionRequest
)

func newPresence() *presence {
	return &presence{grace: 5 * time.Second, left: make(chan struct{}), visits: map[string]*visit{}}
}

// request notes the start of a request, and returns a function to call when it ends.
func (p *presence) request(session string, kind requestKind) (ended func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	v := p.visits[session]
	if v == nil && session == "" && kind != streamRequest {
		return func() {}
	} else if v == nil {
		v = &visit{}
		p.visits[session] = v
	}
	v.requests++
	if kind == streamRequest {
		v.streams++
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch seen := v.requests; kind {
		case endSessionRequest:
			p.end(session, v)
		case streamRequest:
			v.streams--
			time.AfterFunc(p.grace, func() {
				p.mu.Lock()
				defer p.mu.Unlock()
				if v.requests == seen && v.streams == 0 {
					p.end(session, v)
				}
			})
		}
	}
}

func (p *presence) end(session string, v *visit) {
	if p.visits[session] != v {
		return
	}
	delete(p.visits, session)
	if len(p.visits) == 0 {
		close(p.left)
		p.left = make(chan struct{})
	}
}

// watch returns a channel that is closed when the last client next leaves, and reports whether any
// client is present now.
func (p *presence) watch() (left <-chan struct{}, anyone bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.left, len(p.visits) > 0
}
