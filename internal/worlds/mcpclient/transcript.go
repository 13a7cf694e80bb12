package mcpclient

import (
	"bytes"
	"strings"
	"sync"
)

// maxQuote bounds how much of a server's output an error quotes.
const maxQuote = 8 << 10

// A transcript holds the end of what a server has sent since its last answer. If no answer can be
// understood, the error quotes it. A line is kept whole or not at all, because redaction would not
// recognize half a secret.
type transcript struct {
	mu   sync.Mutex
	text []byte
	// skipping says that the current line is too long to keep.
	skipping bool
}

func (t *transcript) add(output []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for piece := range bytes.Lines(output) {
		start := bytes.LastIndexByte(t.text, '\n') + 1
		if !t.skipping && len(t.text)-start+len(piece) > maxQuote {
			t.text, t.skipping = append(t.text[:start], "(a line that is too long to quote)\n"...), true
		}
		if !t.skipping {
			t.text = append(t.text, piece...)
		}
		t.skipping = t.skipping && !bytes.HasSuffix(piece, []byte("\n"))
		for len(t.text) > maxQuote {
			_, t.text, _ = bytes.Cut(t.text, []byte("\n"))
		}
	}
}

// take returns the text, and forgets it.
func (t *transcript) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.ToValidUTF8(strings.TrimSpace(string(t.text)), "\ufffd")
	t.text = nil
	return text
}
