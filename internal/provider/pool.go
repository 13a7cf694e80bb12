package provider

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// A Pool is what the clients of one run share: their connections, and for each
// origin a throttle that reacts to rate limits. The zero Pool is ready to use.
type Pool struct {
	mu        sync.Mutex
	transport *http.Transport
	throttles map[string]*throttle
}

func (p *Pool) join(origin string) (*http.Transport, *throttle) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.transport == nil {
		p.throttles = map[string]*throttle{}
		p.transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
			TLSHandshakeTimeout: 30 * time.Second,
			IdleConnTimeout:     90 * time.Second,
			// With the default of 2, parallel trials would dial for nearly every request.
			MaxIdleConnsPerHost: 4096,
			// With the default of 4 KiB, a request with a few tools takes several system calls.
			WriteBufferSize: 16 << 10,
			ReadBufferSize:  16 << 10,
			// A compressor holds events back until it has enough of them.
			DisableCompression: true,
		}
	}
	if p.throttles[origin] == nil {
		p.throttles[origin] = new(throttle)
	}
	return p.transport, p.throttles[origin]
}

// Close closes the connections that are not in use.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.transport != nil {
		p.transport.CloseIdleConnections()
	}
}

// A throttle slows all requests to one origin. A rate limit pauses them, and halves
// how many may then be in flight, so that they do not all rush back at once.
// Successes raise that number again.
type throttle struct {
	mu       sync.Mutex
	until    time.Time
	inFlight int
	// window is how many may be in flight, or 0 before the first rate limit.
	window float64
	halved time.Time
	queue  []chan struct{}
}

// successesPerSlot is how many successes widen the window by one.
const successesPerSlot = 4

// enter takes a slot and returns nil. If no slot is free, it returns a channel to pass to [throttle.await].
func (b *throttle) enter() chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.queue) == 0 && b.open() {
		b.inFlight++
		return nil
	}
	turn := make(chan struct{})
	b.queue = append(b.queue, turn)
	return turn
}

// await reports whether a slot was taken before the context ended.
func (b *throttle) await(ctx context.Context, turn chan struct{}) bool {
	select {
	case <-turn:
		return true
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if at := slices.Index(b.queue, turn); at >= 0 {
		b.queue = slices.Delete(b.queue, at, at+1)
	} else {
		b.inFlight--
		b.admit()
	}
	return false
}

func (b *throttle) leave(succeeded bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.inFlight--
	if succeeded && b.window > 0 {
		b.window += 1.0 / successesPerSlot
	}
	b.admit()
}

// slowDown reacts to a rate limit on a request that was sent at the given time and still holds its slot.
func (b *throttle) slowDown(sent time.Time, pause time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	// Requests that were already in flight say nothing about the new window.
	if !sent.Before(b.halved) {
		b.window, b.halved = max(float64(b.inFlight)/2, 1), now
	}
	if until := now.Add(pause); until.After(b.until) {
		b.until = until
		time.AfterFunc(pause, func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.admit()
		})
	}
}

func (b *throttle) open() bool {
	return b.window == 0 || b.inFlight < int(b.window) && !time.Now().Before(b.until)
}

func (b *throttle) admit() {
	for len(b.queue) > 0 && b.open() {
		b.inFlight++
		close(b.queue[0])
		b.queue = b.queue[1:]
	}
}

// waiting counts a client's requests that are held up, for the progress line.
type waiting struct {
	tell   func(reason string)
	mu     sync.Mutex
	count  int
	reason string
}

// begin announces a wait. If reason is empty, it keeps the reason being shown, or shows fallback if there is none.
func (w *waiting) begin(reason, fallback string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.count++
	if reason != "" {
		w.show(reason)
	} else if w.reason == "" {
		w.show(fallback)
	}
}

func (w *waiting) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.count--
	if w.count == 0 {
		w.show("")
	}
}

func (w *waiting) show(reason string) {
	if reason != w.reason && w.tell != nil {
		w.tell(reason)
	}
	w.reason = reason
}
