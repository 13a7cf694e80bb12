package mcp

import (
	"slices"
	"strings"
)

// instructions joins what the servers said in their handshakes about using their tools.
func (w *served) instructions() string {
	var parts []string
	for _, s := range w.servers {
		text := strings.TrimSpace(s.client.Server.Text("instructions"))
		if text == "" {
			continue
		}
		if prefix := s.Text("prefix"); prefix != "" {
			// The server speaks of its tools by the names that it gave them.
			text = "For the tools whose names begin with " + prefix + ":\n" + text
		}
		if !slices.Contains(parts, text) {
			parts = append(parts, text)
		}
	}
	return w.site.outward(strings.Join(parts, "\n\n")).(string)
}
