// Package redact keeps secrets out of everything that Proctor writes or shows, by
// replacing each with a marker such as [secret:API_KEY]. It has two ways to find one.
//
// A secret whose value is known is found wherever it stands, however it is spelled.
// pattern.go prepares the value and search.go looks for it, after undoing changes of
// case and layout (fold.go), escapes (unescape.go), and base64, base32 and hex (encoded.go).
// pieces.go and scattered.go find one that an agent gave away in pieces.
//
// A credential that nobody declared is recognized by its name. names.go decides which
// names count. Within a text, scan.go looks for them, named.go reads the value after a
// name, nested.go reads groups and tables, and shapes.go those that need no name. learn.go
// then makes these values known, so that copies of them elsewhere are found as well.
package redact

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/proctor/proctor/internal/sys/walk"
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

// AnyMarker matches a marker, and captures the name of its secret.
var AnyMarker = regexp.MustCompile(regexp.QuoteMeta(MarkerPrefix) + `([^\[\]\n]+)\]`)

// A Redactor replaces secrets by their markers. It is safe for concurrent use.
type Redactor struct {
	known
	// These hold the redacted form of what is the same in all trials of a scenario.
	seed, source cache[value.Object, value.Object]
	// withSeed holds the result of learnSeed.
	withSeed cache[value.Object, *Redactor]
	seeds    *Seeds
	// setups maps each [record.Step.Setup], which many trials share, to its redacted form.
	setups sync.Map
}

// known holds the secrets of a Redactor. It never changes.
type known struct {
	secrets []world.Secret
	// index is nil if there are no secrets.
	index *index
	// declared has the name of each marker. The entry is true for a secret that the
	// user declared, and false for a credential that was learnt.
	declared map[string]bool
	// broken are the secrets that the agent gave away in pieces.
	broken []brokenSecret
}

// New returns a Redactor for the secrets. It ignores values shorter than
// MinLength, such as the dummy key of a local server.
func New(secrets ...world.Secret) *Redactor { return (&Redactor{seeds: &Seeds{}}).with(secrets, true) }

// with returns a Redactor that knows more secrets, or r if none is new.
func (r *Redactor) with(secrets []world.Secret, declared bool) *Redactor {
	if len(secrets) == 0 {
		return r
	}
	next := known{secrets: slices.Clip(r.secrets), declared: map[string]bool{}, broken: r.broken}
	maps.Copy(next.declared, r.declared)
	var patterns []*pattern
	if r.index != nil {
		patterns = slices.Clip(r.index.patterns)
	}
	seen, usesOfName := map[string]bool{}, map[string]int{}
	for _, p := range patterns {
		seen[p.value] = true
	}
	for _, s := range r.secrets {
		usesOfName[s.Name]++
	}
	add := func(name, keyName, text string) {
		// A secret may contain what looks like an escape. The search would undo that
		// along with the real escapes, so those forms are searched for too.
		for _, text := range unescapedForms(text) {
			if len(text) < MinLength || seen[text] {
				continue
			}
			seen[text] = true
			p := newPattern(name, text)
			p.keyName = keyName
			if !declared && isPlainWord(text) {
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
			keyName = s.Name
			if usesOfName[s.Name] > 0 {
				keyName = fmt.Sprint(s.Name, ".", usesOfName[s.Name]+1)
			}
		}
		usesOfName[s.Name]++
		next.secrets = append(next.secrets, s)
		next.declared[s.Name], next.declared[keyName] = declared, declared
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
	for _, field = memberOf(field); r.declared[field]; {
		field += ".other"
	}
	return field
}

// Count returns how often a secret occurs in v, keys and numbers included, in any form
// in which a Redactor finds it. A short number inside a longer one is there by chance:
// it is redacted, but it is not counted.
func Count(v any, secret string) (count int) {
	r := New(world.Secret{Value: secret})
	if r.index == nil {
		return 0
	}
	countIn := func(text string) bool {
		count += len(r.outsideMarkers(text, search{index: r.index, wholeNumbers: true}.in(text)))
		return false
	}
	var texts []string
	walk.Any(v, countIn, func(leaf any) bool {
		return walk.AnyText(leaf, func(text string) bool {
			texts = append(texts, text)
			return countIn(text)
		})
	})
	if count == 0 && len(texts) > 1 {
		// The secret may be spread over neighbouring values.
		countIn(strings.Join(texts, ", "))
	}
	return count
}

// find returns where the known secrets stand in text, in order and without overlap.
func (r *Redactor) find(text string) []span {
	if r.broken != nil {
		return r.findPieces(text)
	}
	if r.index == nil || len(text) < r.index.shortest {
		return nil
	}
	return r.outsideMarkers(text, cachedScan(r.index.seed, text, search{index: r.index}.in))
}

func (r *Redactor) outsideMarkers(text string, found []span) []span {
	return merged(text, slices.DeleteFunc(found, func(s span) bool { return r.inMarker(text, s) }))
}

// inMarker reports whether a match begins inside a marker. That happens when a text is
// redacted twice and the secret is a word such as "secret". A marker with an unknown
// name may have been forged around a secret, so a match within that name still counts.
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

// Secrets returns the secrets that r knows.
func (r *Redactor) Secrets() []world.Secret { return slices.Clone(r.secrets) }

// Holds reports whether one of r's secrets is in text.
func (r *Redactor) Holds(text string) bool { return len(r.find(text)) > 0 }

// Text returns text with a marker for each known secret, and for each credential
// that the text names, as in PASSWORD=... or in a URL.
func (r *Redactor) Text(text string) string {
	text = r.withoutKnown(text)
	return replace(text, credentialsInText(text), func(s span) string {
		found := text[s.start:s.end]
		// A known secret keeps its own marker, which a replay needs to put it back.
		markers := AnyMarker.FindAllString(found, -1)
		if markers != nil && len(keepLetters.fold(nil, AnyMarker.ReplaceAllString(found, ""))) < MinLength {
			return found
		}
		return Marker(r.undeclaredName(s.name)) + strings.Join(markers, "")
	})
}

func (r *Redactor) withoutKnown(text string) string {
	return replace(text, r.find(text), func(s span) string { return Marker(s.name) })
}

// key redacts a text that gives a record its structure: a key, a path or a tool's name.
// It keeps an ordinary word, even if that word was also learnt as somebody's password.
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

func (r *Redactor) field(name string, v any) (clean any, changed bool) {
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
		members := r.members(name, v)
		return members, members != v
	}
	return v, false
}

func (r *Redactor) object(o value.Object) value.Object { return r.members("", o) }

// members returns o itself if nothing in it changes.
func (r *Redactor) members(name string, o value.Object) value.Object {
	clean, hasSecretKey := o, false
	for key, item := range o.All() {
		if item, changed := r.field(fieldName(name, o, key), item); changed {
			clean = clean.With(key, item)
		}
		hasSecretKey = hasSecretKey || r.key(key) != key
	}
	if !hasSecretKey {
		return clean
	}
	var b value.Builder
	for key, item := range clean.All() {
		b.Add(r.key(key), item)
	}
	return b.Object()
}

func (r *Redactor) scalar(name, text string) string {
	if !holdsCredential(name, text) {
		return r.Text(text)
	}
	// A known secret keeps its own name, which a replay needs to put it back.
	if clean := r.withoutKnown(text); isReference(clean) {
		return clean
	}
	return Marker(r.undeclaredName(name))
}
