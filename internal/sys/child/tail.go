package child

import (
	"bytes"
	"strings"
	"sync"
)

const tailSize = 8 << 10

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
	cut  bool
}

func (t *tail) Write(more []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, more...)
	if over := len(t.text) - tailSize; over > 0 {
		t.text, t.cut = t.text[:copy(t.text, t.text[over:])], true
	}
	return len(more), nil
}

// all returns everything that is kept, which may begin in the middle of a line.
func (t *tail) all() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

// String leaves out a line whose start is lost: it could begin with the rest of
// a secret, which redaction would not know.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.text
	if t.cut {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(text), "\uFFFD"))
}
