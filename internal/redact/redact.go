// Package redact keeps secrets out of all that Proctor writes or shows. It
// finds them by value, so it does not matter where an agent puts one.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// MinLength is the length of the shortest value that can be a secret. A shorter
// one would turn up by chance, and the text around its marker would give it away.
const MinLength = 6

// MarkerPrefix begins each marker.
const MarkerPrefix = "[secret:"

// Marker returns what stands in place of the named secret.
func Marker(name string) string { return MarkerPrefix + name + "]" }

// A Redactor replaces known secrets by their markers. It is safe for concurrent use.
type Redactor struct {
	forms []form
	// All trials of a scenario share these two.
	seed, source memo
	seeds        *Seeds
}

// A form is one way in which a secret may be written.
type form struct{ name, text string }

// New returns a Redactor for the secrets. It passes over values shorter than
// MinLength, such as the dummy key of a local server.
func New(secrets ...world.Secret) *Redactor { return (&Redactor{}).With(secrets...) }

// With returns a Redactor that knows more secrets, or r if none is new.
func (r *Redactor) With(secrets ...world.Secret) *Redactor {
	forms := slices.Clip(r.forms)
	for _, secret := range secrets {
		if len(strings.TrimSpace(secret.Value)) < MinLength {
			continue
		}
		for _, text := range spellings(secret.Value) {
			if !slices.ContainsFunc(forms, func(f form) bool { return f.text == text }) {
				forms = append(forms, form{secret.Name, text})
			}
		}
	}
	if len(forms) == len(r.forms) {
		return r
	}
	return &Redactor{forms: forms, seeds: r.seeds}
}

// Count returns how often a secret occurs in v, in any of the spellings that a
// Redactor knows, keys and numbers included.
func Count(v any, secret string) int {
	text, count := value.JSON(v), 0
	for _, spelling := range spellings(secret) {
		quoted := value.JSON(spelling)
		count += strings.Count(text, quoted[1:len(quoted)-1])
	}
	return count
}

// Text returns text with each secret replaced.
func (r *Redactor) Text(text string) string {
	type span struct {
		start, end int
		name       string
	}
	var spans []span
	for _, f := range r.forms {
		for at := 0; at+len(f.text) <= len(text); at++ {
			i := strings.Index(text[at:], f.text)
			if i < 0 {
				break
			}
			at += i
			if !r.inMarker(text, at, at+len(f.text)) {
				spans = append(spans, span{at, at + len(f.text), f.name})
			}
		}
	}
	if spans == nil {
		return text
	}
	// Secrets may overlap. Replacing one and then the next would leave a
	// part of the second in view.
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.end > done {
			out.WriteString(text[done:max(done, s.start)])
			out.WriteString(Marker(s.name))
			done = s.end
		}
	}
	return out.String() + text[done:]
}

// inMarker reports whether text[start:end] lies within a marker of r's. A value
// such as "secret" does, and text may be redacted twice.
func (r *Redactor) inMarker(text string, start, end int) bool {
	return slices.ContainsFunc(r.forms, func(f form) bool {
		size := len(MarkerPrefix) + len(f.name) + len("]")
		return size >= end-start && strings.Contains(text[max(end-size, 0):min(start+size, len(text))], Marker(f.name))
	})
}

// Value returns v with each secret replaced, in keys and numbers too, and with
// a marker in each field that is named like a credential. What needs no change
// is shared with v.
func (r *Redactor) Value(v any) any { return r.Field("", v) }

// Field is Value for the value of the named field.
func (r *Redactor) Field(name string, v any) any {
	clean, _ := r.field(name, v)
	return clean
}

func (r *Redactor) field(name string, v any) (any, bool) {
	switch v := v.(type) {
	case string:
		if clean := r.scalar(name, v); clean != v {
			return clean, true
		}
	case value.Number:
		if clean := r.scalar(name, string(v)); clean != string(v) {
			return clean, true
		}
	case []any:
		var list []any
		for i, item := range v {
			if clean, changed := r.field(name, item); changed {
				if list == nil {
					list = slices.Clone(v)
				}
				list[i] = clean
			}
		}
		if list != nil {
			return list, true
		}
	case value.Object:
		if clean := r.object(v); clean != v {
			return clean, true
		}
	}
	return v, false
}

func (r *Redactor) object(o value.Object) value.Object {
	var b value.Builder
	copying, same := false, 0
	for key, item := range o.All() {
		clean, changed := r.field(key, item)
		cleanKey := r.Text(key)
		if !copying && !changed && cleanKey == key {
			same++
			continue
		}
		if !copying {
			copying = true
			for _, earlier := range o.Keys()[:same] {
				b.Add(earlier, o.Get(earlier))
			}
		}
		b.Add(cleanKey, clean)
	}
	if !copying {
		return o
	}
	return b.Object()
}

func (r *Redactor) scalar(name, text string) string {
	clean := r.Text(text)
	if text == "" || !isCredential(name) {
		return hideQuoted(clean)
	}
	// A known secret keeps its own name, which a replay needs to put it back.
	if wholeMarker.MatchString(clean) {
		return clean
	}
	return Marker(name)
}
