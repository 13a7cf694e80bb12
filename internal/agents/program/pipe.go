package program

import (
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// A program's lines and its calls reach Proctor by different ways, so the order in
// which they arrive is a race. This file finds the true order from the pipes' state.

// pollTime is the interval at which a pipe is polled.
const pollTime = 200 * time.Microsecond

// A trackedReader reads a program's output, and counts how many of its bytes have been handled.
type trackedReader struct {
	pipe *os.File
	// mu is held during a read, so that no byte is counted both as taken and as waiting.
	mu      sync.Mutex
	taken   int64
	handled atomic.Int64
}

// Read marks all earlier bytes as handled, since the scanner reads again only after it has returned every whole line.
func (r *trackedReader) Read(into []byte) (int, error) {
	r.handled.Store(r.taken)
	awaitInput(r.pipe)
	r.mu.Lock()
	defer r.mu.Unlock()
	n, err := r.pipe.Read(into)
	r.taken += int64(n)
	return n, err
}

// awaitOutput returns once every line that the process has written so far is handled.
func (p *process) awaitOutput() {
	if !canInspectPipes {
		return
	}
	p.stdout.mu.Lock()
	written := p.stdout.taken + int64(unread(p.Stdout))
	p.stdout.mu.Unlock()
	for p.stdout.handled.Load() < written {
		select {
		case <-p.ended:
			return
		case <-time.After(pollTime):
		}
	}
}

// hasUnreadInput reports whether the process has yet to read the line that is being
// sent to it. A JSON decoder may leave the newline, so one byte does not count.
func (p *process) hasUnreadInput(written <-chan struct{}) bool {
	if !canInspectPipes {
		return false
	}
	for {
		select {
		case <-written:
			return unread(p.Stdin) > 1
		case <-time.After(pollTime):
			// A long line is not written in full until the process reads it.
			if unread(p.Stdin) > 1 {
				return true
			}
		}
	}
}
