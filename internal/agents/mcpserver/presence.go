package mcpserver

import (
	"sync"
	"time"
)

// A presence finds out when the last HTTP client has left: by ending its session,
// or by dropping its stream of notifications. A client that has neither cannot be
// seen to leave.
type presence struct {
	// grace is how long a client has to come back after it drops its stream.
	grace time.Duration

	mu sync.Mutex
	// visits are by session. Clients without one share the visit "".
	visits map[string]*visit
	left   chan struct{}
}

// A visit counts a client's requests, and its streams that are open.
type visit struct{ requests, streams int }

// A purpose is what a request means for a presence.
type purpose int

const (
	asks purpose = iota
	listens
	leaves
)

func newPresence() *presence {
	return &presence{grace: 5 * time.Second, left: make(chan struct{}), visits: map[string]*visit{}}
}

// request notes a request, and returns what to call when it ends.
func (p *presence) request(session string, purpose purpose) (ended func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	v := p.visits[session]
	if v == nil && session == "" && purpose != listens {
		return func() {}
	} else if v == nil {
		v = &visit{}
		p.visits[session] = v
	}
	v.requests++
	if purpose == listens {
		v.streams++
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch seen := v.requests; purpose {
		case leaves:
			p.end(session, v)
		case listens:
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

// watch returns what is closed when a client next leaves and none remains, and
// whether any is there now.
func (p *presence) watch() (left <-chan struct{}, anyone bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.left, len(p.visits) > 0
}
