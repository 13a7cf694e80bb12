package serve

import (
	"net/http"
	"sync"
	"time"
)

// A presence finds out when the last HTTP client with a session has left.
type presence struct {
	// grace is how long a client has to come back after it drops its stream of
	// notifications. Some clients leave in that way, and never end their session.
	grace time.Duration
	// left is closed when the last session has ended.
	left chan struct{}

	mu       sync.Mutex
	sessions map[string]*visit
	gone     bool
}

// A visit counts a session's requests, and its streams that are open.
type visit struct{ requests, streams int }

func newPresence() *presence {
	return &presence{grace: 5 * time.Second, left: make(chan struct{}), sessions: map[string]*visit{}}
}

// request notes a request in a session, and returns what to call when it ends.
func (p *presence) request(session, method string) (ended func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	v := p.sessions[session]
	if v == nil {
		v = &visit{}
		p.sessions[session] = v
	}
	if v.requests++; method == http.MethodGet {
		v.streams++
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch seen := v.requests; method {
		case http.MethodDelete:
			p.end(session)
		case http.MethodGet:
			v.streams--
			time.AfterFunc(p.grace, func() {
				p.mu.Lock()
				defer p.mu.Unlock()
				if v.requests == seen && v.streams == 0 {
					p.end(session)
				}
			})
		}
	}
}

func (p *presence) end(session string) {
	if delete(p.sessions, session); len(p.sessions) == 0 && !p.gone {
		p.gone = true
		close(p.left)
	}
}

// anyone reports whether a session is open.
func (p *presence) anyone() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.sessions) > 0
}
