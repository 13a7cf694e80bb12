package provider

import (
	"strings"
	"unicode"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/world"
)

// quote prepares a server's text for an error message: one short line, without secrets or control characters.
func (c *Client) quote(text string) string {
	const longest = 500
	text = c.Hide(text[:min(len(text), 16*longest)])
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return Shorten(strings.Join(words, " "), longest)
}

// Shorten cuts text to at most longest bytes plus "...", as valid UTF-8. It cuts between words, so that it leaves no
// partial secret, which redaction would miss.
func Shorten(text string, longest int) string {
	if len(text) > longest {
		text = text[:strings.LastIndexByte(text[:longest], ' ')+1] + "..."
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// hide replaces every long run of a secret's characters, and so also catches an
// echo that is cut short, masked in the middle, or escaped here and there.
func hide(text string, secret world.Secret) string {
	shortest := min(len(secret.Value), 8)
	var hidden strings.Builder
	for len(text) > 0 {
		n := shortest
		for n <= len(text) && strings.Contains(secret.Value, text[:n]) {
			n++
		}
		if n > shortest {
			hidden.WriteString(redact.Marker(secret.Name))
			text = text[n-1:]
		} else {
			hidden.WriteByte(text[0])
			text = text[1:]
		}
	}
	return hidden.String()
}
