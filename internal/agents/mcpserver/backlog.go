package mcpserver

import (
	"slices"
	"sync"

	"github.com/proctor/proctor/agent"
)

// A backlog holds the calls that a guest's client has sent and that are waiting for a turn. If no
// turn comes, they are still recorded as attempts.
type backlog struct {
	mu    sync.Mutex
	calls []*agent.Call
}

// add keeps a call until remove is called.
func (b *backlog) add(call agent.Call) (remove func()) {
	if call.Tool == MessageTool || call.Tool == ReplyTool {
		return func() {}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.calls = append(b.calls, &call)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.calls = slices.DeleteFunc(b.calls, func(kept *agent.Call) bool { return kept == &call })
	}
}

// take returns the calls in the order that they came, and forgets them.
func (b *backlog) take() (calls []*agent.Call) {
	b.mu.Lock()
	defer b.mu.Unlock()
	calls, b.calls = b.calls, nil
	return calls
}
