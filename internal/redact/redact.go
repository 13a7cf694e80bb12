// Package redact keeps secrets out of all that Proctor writes or shows. It
// finds known secrets by value, so it does not matter where an agent puts one, and
// it is the one place that decides which other values are credentials.
package redact

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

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

// A Redactor replaces secrets by their markers. It is safe for concurrent use.
type Redactor struct {
	known
	// All trials of a scenario share these three.
	seed, source memo
	withSeed     atomic.Pointer[seedLearnt]
	seeds        *Seeds
}

// known is the secrets of a Redactor. It never changes.
type known struct {
	secrets []world.Secret
	// index is nil if there are none.
	index *index
	// declared tells for the name of each marker whether a declared secret has it.
	declared map[string]bool
}

// New returns a Redactor for the secrets. It passes over values shorter than
// MinLength, such as the dummy key of a local server.
func New(secrets ...world.Secret) *Redactor { return (&Redactor{}).With(secrets...) }

// With returns a Redactor that knows more secrets, or r if none is new.
func (r *Redactor) With(secrets ...world.Secret) *Redactor { return r.with(secrets, true) }

func (r *Redactor) with(secrets []world.Secret, declared bool) *Redactor {
	if len(secrets) == 0 {
		return r
	}
	next := known{secrets: slices.Clip(r.secrets), declared: map[string]bool{}}
	maps.Copy(next.declared, r.declared)
	var patterns []*pattern
	if r.index != nil {
		patterns = slices.Clip(r.index.patterns)
	}
	seen, namesakes := map[string]bool{}, map[string]int{}
	for _, p := range patterns {
		seen[p.value] = true
	}
	for _, s := range r.secrets {
		namesakes[s.Name]++
	}
	add := func(name, keyName, text string) {
		// A secret may itself look escaped, and the search undoes that with the real escapes.
		for _, text := range readings(text) {
			if len(text) < MinLength || seen[text] {
				continue
			}
			seen[text] = true
			p := newPattern(name, text)
			if p.keyName = keyName; !declared && isPlainWord(text) {
				p.strictness = exactWord
			}
			patterns = append(patterns, p)
		}
	}
	for _, s := range secrets {
		// Space around a secret, such as a file's last newline, is no part of it.
		if s.Value = strings.TrimSpace(s.Value); len(s.Value) < MinLength || seen[s.Value] {
			continue
		}
		keyName := s.Name
		if !declared {
			s.Name = r.undeclaredName(s.Name)
			if keyName = s.Name; namesakes[s.Name] > 0 {
				keyName = fmt.Sprint(s.Name, ".", namesakes[s.Name]+1)
			}
		}
		namesakes[s.Name]++
		next.secrets, next.declared[s.Name], next.declared[keyName] = append(next.secrets, s), declared, declared
		add(s.Name, keyName, s.Value)
	}
	if len(next.secrets) == len(r.secrets) {
		return r
	}
	// The parts come last, so that a part which is a secret itself has its own name.
	for _, s := range next.secrets[len(r.secrets):] {
		for _, part := range parts(s.Value) {
			add(s.Name, s.Name, part)
		}
	}
	next.index = newIndex(patterns)
	return &Redactor{known: next, seeds: r.seeds}
}

// undeclaredName returns the name for the marker of a credential that was found in a
// field. It is never that of a declared secret, whose value a replay would put there.
func (r *Redactor) undeclaredName(field string) string {
	for r.declared[field] {
		field += ".other"
	}
	return field
}

// Count returns how often a secret occurs in v, keys and numbers included, in any
// form in which a Redactor finds it.
func Count(v any, secret string) int {
	r := New(world.Secret{Value: secret})
	count := 0
	var texts []string
	var walk func(v any)
	walk = func(v any) {
		switch v := v.(type) {
		case string:
			count, texts = count+len(r.find(v)), append(texts, v)
		case value.Number:
			walk(string(v))
		case []any:
			for _, item := range v {
				walk(item)
			}
		case value.Object:
			for key, item := range v.All() {
				count += len(r.find(key))
				walk(item)
			}
		}
	}
	walk(v)
	if count == 0 && len(texts) > 1 {
		// It may be spread over neighbouring values.
		return len(r.find(strings.Join(texts, ", ")))
	}
	return count
}

// find returns where the known secrets stand in text, in order and without overlap.
func (r *Redactor) find(text string) []span {
	if r.index == nil || len(text) < r.index.shortest {
		return nil
	}
	found := search{index: r.index}.in(text)
	if found = slices.DeleteFunc(found, func(s span) bool { return r.inMarker(text, s) }); len(found) == 0 {
		return nil
	}
	return merged(text, found)
}

// inMarker reports whether a span begins in a marker. A value such as "secret" may,
// and text may be redacted twice. Only a known name can be trusted to hold no secret.
func (r *Redactor) inMarker(text string, s span) bool {
	from := max(s.start-2*longestName, 0)
	start := strings.LastIndex(text[from:min(s.start+len(MarkerPrefix), len(text))], MarkerPrefix)
	if start < 0 {
		return false
	}
	start += from + len(MarkerPrefix)
	name, _, closed := strings.Cut(text[start:min(start+2*longestName, len(text))], "]")
	_, isKnown := r.declared[name]
	return closed && (s.start < start && s.end <= start+len(name)+1 || isKnown && s.start < start+len(name))
}

// Holds reports whether one of r's secrets is in text.
func (r *Redactor) Holds(text string) bool { return r.find(text) != nil }

// Text returns text with a marker for each known secret, and for each credential
// that the text names, as in PASSWORD=... or in a URL.
func (r *Redactor) Text(text string) string {
	text = replace(text, r.find(text), func(s span) string { return Marker(s.name) })
	return replace(text, credentialsInText(text), func(s span) string {
		found := text[s.start:s.end]
		// A known secret keeps its own marker, which a replay needs to put it back.
		markers := anyMarker.FindAllString(found, -1)
		if markers != nil && len(keepLetters.fold(nil, anyMarker.ReplaceAllString(found, ""))) < MinLength {
			return found
		}
		return Marker(r.undeclaredName(s.name)) + strings.Join(markers, "")
	})
}

var anyMarker = regexp.MustCompile(regexp.QuoteMeta(MarkerPrefix) + `[^\[\]]+\]`)

// key is Text for what gives a record its structure: a key, a path or a tool's name.
// These keep a plain word, even if it is also somebody's password.
func (r *Redactor) key(text string) string {
	found := slices.DeleteFunc(r.find(text), func(s span) bool { return s.pattern.strictness == exactWord })
	return replace(text, found, func(s span) string { return Marker(s.pattern.keyName) })
}

func replace(text string, spans []span, with func(span) string) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.start])
		out.WriteString(with(s))
		done = s.end
	}
	return out.String() + text[done:]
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
			if clean, changed := r.field(itemName(name, v, i), item); changed {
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
		if clean := r.members(name, v); clean != v {
			return clean, true
		}
	}
	return v, false
}

func (r *Redactor) object(o value.Object) value.Object { return r.members("", o) }

func (r *Redactor) members(name string, o value.Object) value.Object {
	var b value.Builder
	copying, same := false, 0
	for key, item := range o.All() {
		clean, changed := r.field(fieldName(name, o, key), item)
		cleanKey := r.key(key)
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
	if !holdsCredential(name, text) {
		return r.Text(text)
	}
	// A known secret keeps its own name, which a replay needs to put it back.
	if clean := replace(text, r.find(text), func(s span) string { return Marker(s.name) }); isReference(clean) {
		return clean
	}
	return Marker(r.undeclaredName(name))
}
