package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// credentials are the names of fields that hold one, without case or
// separators. The whole name must agree: idempotencyKey and max_tokens are data.
var credentials = []string{
	"password", "passwd", "passphrase", "secret", "clientsecret", "secretkey", "privatekey",
	"apikey", "xapikey", "token", "accesstoken", "refreshtoken", "authtoken", "apitoken",
	"authorization", "cookie", "setcookie",
}

func isCredential(name string) bool {
	// This runs for every key of every record, so it must not allocate.
	var buffer [16]byte
	folded := buffer[:0]
	for i := range len(name) {
		switch c := name[i]; {
		case c == '_' || c == '-':
		case len(folded) == len(buffer):
			return false
		default:
			folded = append(folded, c|0x20)
		}
	}
	return slices.Contains(credentials, string(folded))
}

var (
	// wholeMarker fits a credential that only names a secret: by its marker, or
	// by the hole that stands for it in a scenario's file.
	wholeMarker = regexp.MustCompile(`^(?i:(?:bearer|basic|token) )?(?:\[secret:[^\]]+\]|\$\{secrets\.\w+\})$`)
	// quotedField finds a field in text that is JSON, or was meant to be.
	quotedField = regexp.MustCompile(`"([\w-]+)"\s*:\s*"((?:[^"\\]|\\.)+)`)
)

// quotedCredentials returns the submatch indexes of each credential in text.
func quotedCredentials(text string) [][]int {
	if !strings.Contains(text, `"`) || !quotesCredentialName(text) {
		return nil
	}
	return slices.DeleteFunc(quotedField.FindAllStringSubmatchIndex(text, -1), func(m []int) bool {
		return !isCredential(text[m[2]:m[3]]) || wholeMarker.MatchString(text[m[4]:m[5]])
	})
}

// quotesCredentialName spares nearly all text the pattern, which is slow on megabytes.
func quotesCredentialName(text string) bool {
	for part := range strings.SplitSeq(text, `"`) {
		if isCredential(part) {
			return true
		}
	}
	return false
}

// hideQuoted covers malformed arguments, and results that hold JSON as text.
func hideQuoted(text string) string {
	for _, m := range slices.Backward(quotedCredentials(text)) {
		text = text[:m[4]] + Marker(text[m[2]:m[3]]) + text[m[5]:]
	}
	return text
}

// minLearnt is longer than MinLength because nobody vouches for these values:
// a `token` may be a plain word, which should not vanish from every message.
const minLearnt = 8

// Learn returns a Redactor that also knows the values which the events' arguments,
// results and changes hold in credential fields, so that a copy of one in a
// message or a comment is caught too.
func (r *Redactor) Learn(events []record.Event) *Redactor {
	var values []any
	for i := range events {
		values = append(values, events[i].Args)
		if events[i].Result != nil {
			values = append(values, events[i].Result.Output)
		}
		for _, c := range events[i].Diff {
			if field := c.Path[len(c.Path)-1]; isCredential(field) {
				values = append(values, value.NewObject(field, c.After))
			} else {
				values = append(values, c.After)
			}
		}
	}
	return r.LearnFrom(values)
}

// LearnFrom is Learn for any value, such as a scenario's file.
func (r *Redactor) LearnFrom(v any) *Redactor { return r.learn(credentialsIn(v)) }

// learn leaves a known secret its own name.
func (r *Redactor) learn(found []world.Secret) *Redactor {
	return r.With(slices.DeleteFunc(slices.Clone(found), func(s world.Secret) bool { return r.Text(s.Value) != s.Value })...)
}

func credentialsIn(v any) (found []world.Secret) {
	eachCredential("", v, func(name, text string) {
		if len(text) >= minLearnt && !wholeMarker.MatchString(text) {
			found = append(found, world.Secret{Name: name, Value: text})
			if scheme, rest, _ := strings.Cut(text, " "); strings.EqualFold(scheme, "bearer") || strings.EqualFold(scheme, "basic") {
				found = append(found, world.Secret{Name: name, Value: rest})
			}
		}
	})
	return found
}

func eachCredential(name string, v any, note func(name, text string)) {
	switch v := v.(type) {
	case string:
		if isCredential(name) {
			note(name, v)
		}
		for _, m := range quotedCredentials(v) {
			note(v[m[2]:m[3]], v[m[4]:m[5]])
		}
	case []any:
		for _, item := range v {
			eachCredential(name, item, note)
		}
	case value.Object:
		for key, item := range v.All() {
			eachCredential(key, item, note)
		}
	}
}
