package redact

import "strings"

// Partial redacts the start of a text whose rest is still to come. It leaves off
// any end that the rest could complete to a secret.
func (r *Redactor) Partial(text string) string {
	// A cut may itself fall within a secret, so this goes on until none does.
	for cut := true; cut; {
		cut = false
		for _, f := range r.forms {
			for at := max(len(text)-len(f.text)+1, 0); at < len(text); at++ {
				if strings.HasPrefix(f.text, text[at:]) {
					text, cut = text[:at], true
				}
			}
		}
	}
	return r.prose(text)
}
