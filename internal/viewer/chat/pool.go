package chat

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"
)

// ErrFull means that the pool is full and that a page is listening to every chat in it.
var ErrFull = errors.New("too many chats are open; close one of the pages that has one")

// idle is how long an unused chat stays open.
const idle = 30 * time.Minute

// A Pool holds a bounded number of chats, and closes those that lie idle.
type Pool struct {
	most      int
	afterFunc func(time.Duration, func()) *time.Timer
	ctx       context.Context
	cancel    context.CancelFunc
	sessions  sync.WaitGroup

	mu    sync.Mutex
	chats map[string]*Chat
}

// NewPool returns a pool that holds at most `most` chats. A chat is closed when nothing has
// happened in it for the idle time, by a timer that afterFunc starts.
func NewPool(most int, afterFunc func(time.Duration, func()) *time.Timer) *Pool {
	p := &Pool{most: most, afterFunc: afterFunc, chats: map[string]*Chat{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// Open opens a chat. If the pool is full, it closes the chat that has been idle longest among those
// that no page is listening to. Reloading a page leaves such a chat behind.
func (p *Pool) Open(s Setup) (*Chat, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, errors.New("the server has shut down")
	}
	if len(p.chats) >= p.most {
		var oldest *Chat
		var since time.Time
		for _, c := range p.chats {
			c.mu.Lock()
			if c.watchers == 0 && (oldest == nil || c.used.Before(since)) {
				oldest, since = c, c.used
			}
			c.mu.Unlock()
		}
		if oldest == nil {
			return nil, ErrFull
		}
		p.remove(oldest, "The chat was closed to make room for a newer one.")
	}
	c := &Chat{id: strings.ToLower(rand.Text()), pool: p, changed: make(chan struct{})}
	c.expiry = p.afterFunc(idle, func() { c.Close("The chat has expired, since nothing happened in it for " + idle.String() + ".") })
	p.chats[c.id] = c
	return c, c.Reset(s)
}

// Get returns an open chat, or nil.
func (p *Pool) Get(id string) *Chat {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.chats[id]
}

// Close closes every chat, and waits for their agents and worlds to end.
func (p *Pool) Close() {
	p.mu.Lock()
	for _, c := range p.chats {
		p.remove(c, "The server has shut down.")
	}
	p.cancel()
	p.mu.Unlock()
	p.sessions.Wait()
}

func (p *Pool) remove(c *Chat, why string) {
	delete(p.chats, c.id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed == "" {
		c.closed = why
		c.notify()
		c.expiry.Stop()
		c.session.cancel()
	}
}

// Close ends a chat, and tells its pages why.
func (c *Chat) Close(why string) {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.pool.remove(c, why)
}

// Watch counts a page as listening to the chat, until the page calls leave.
func (c *Chat) Watch() (leave func()) {
	count := func(n int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.watchers += n
	}
	count(1)
	return func() { count(-1) }
}
