package provider

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/proctor/proctor/world"
)

// shortestSecret is the length below which a key is a placeholder, such as the
// "ollama" or "EMPTY" that local servers ask for. To hide it would garble text.
const shortestSecret = 8

func worthHiding(secrets []world.Secret) []world.Secret {
	return slices.DeleteFunc(secrets, func(s world.Secret) bool { return len(s.Value) < shortestSecret })
}

func querySecrets(u *url.URL) []world.Secret {
	var secrets []world.Secret
	query := u.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if credentialName.MatchString(name) {
			secrets = append(secrets, world.Secret{Name: name, Value: query.Get(name)})
		}
	}
	return secrets
}

// quote makes a server's words fit for a message: one short line, with no secret
// and nothing that a terminal would obey.
func (c *Client) quote(text string) string {
	const longest = 500
	text = text[:min(len(text), 16*longest)]
	for _, secret := range c.secrets {
		text = hide(text, secret)
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	if text = strings.Join(words, " "); len(text) > longest {
		// The cut falls between words, so that it leaves no half of a scenario's
		// secret, which redaction would then miss.
		text = text[:strings.LastIndexByte(text[:longest], ' ')+1] + "..."
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// hide replaces every long run of a secret's characters, and so also catches an
// echo that is cut short, masked in the middle, or escaped here and there.
func hide(text string, secret world.Secret) string {
	var hidden strings.Builder
	for len(text) > 0 {
		n := shortestSecret
		for n <= len(text) && strings.Contains(secret.Value, text[:n]) {
			n++
		}
		if n > shortestSecret {
			hidden.WriteString("[secret:" + secret.Name + "]")
			text = text[n-1:]
		} else {
			hidden.WriteByte(text[0])
			text = text[1:]
		}
	}
	return hidden.String()
}
