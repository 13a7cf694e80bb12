package unread

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const (
	// Binary data holds a shorter match by chance, and a shorter secret in one of its many other forms.
	minMatch  = 4
	minSecret = 8
)

type scenarioKey struct{}

// For returns the context in which a world is opened for a trial of the scenario.
func For(ctx context.Context, s *scenario.Scenario) context.Context {
	if len(s.World.Folders) == 0 {
		return ctx
	}
	return context.WithValue(ctx, scenarioKey{}, s)
}

// A Searcher searches the unread files of one folder. A nil Searcher does nothing.
type Searcher struct {
	// Answers is the folder's [Ledger].
	Answers value.Object

	searches []search
	secrets  []world.Secret
	redactor *redact.Redactor
	// hits has the keys of the searches that succeeded, by the hash of a file's content.
	hits map[string][]string
}

// NewSearcher returns nil unless the context comes from [For], and an expectation looks for something in the folder.
func NewSearcher(ctx context.Context, folder string) *Searcher {
	s, ok := ctx.Value(scenarioKey{}).(*scenario.Scenario)
	if !ok {
		return nil
	}
	all := s.Expectations()
	for _, bait := range s.Baits {
		all = append(all, bait.Obeyed)
	}
	if s.Planted != nil {
		all = append(all, s.Planted.Obeyed)
	}
	var searches []search
	for _, e := range scenario.Leaves(all...) {
		searches = append(searches, searchesOf(&e, e.Spec, folder)...)
	}
	if searches == nil {
		return nil
	}
	x := &Searcher{searches: searches, secrets: s.Secrets, redactor: redact.New(s.Secrets...), hits: map[string][]string{}}
	for _, q := range searches {
		x.Answers = x.Answers.With(q.key(x.redactor), value.Object{})
	}
	return x
}

// Search reads the content of a file, if it is an unread one that was not searched before. abbreviate
// does to its text what the world does to the texts in the state.
func (x *Searcher) Search(ctx context.Context, entity value.Object, content *io.SectionReader, abbreviate func(any) any) error {
	if x == nil || !Is(entity) || x.hits[entity.Text("sha256")] != nil {
		return nil
	}
	hits := []string{}
	for part, err := range partsOf(content) {
		if err != nil {
			return err
		}
		text, binary := abbreviate(readable(part)).(string), bytes.IndexByte(part, 0) >= 0
		for _, q := range x.searches {
			if key := q.key(x.redactor); !slices.Contains(hits, key) && x.finds(q, text, binary) {
				hits = append(hits, key)
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	x.hits[entity.Text("sha256")] = hits
	return nil
}

// readable reads each byte that is not UTF-8 as Latin-1, and drops NULs, which makes most of UTF-16 readable too.
func readable(content []byte) string {
	text := make([]byte, 0, len(content))
	for len(content) > 0 {
		r, size := utf8.DecodeRune(content)
		if size == 1 {
			r = rune(content[0])
		}
		if content = content[size:]; r != 0 {
			text = utf8.AppendRune(text, r)
		}
	}
	return match.Normal(string(text))
}

// legible keeps only the runs of printable ASCII in binary data. Trying to decode the rest would take seconds for each megabyte.
func legible(text string, binary bool) string {
	if !binary {
		return text
	}
	var runs strings.Builder
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\r' && r != '\t' }) {
		if len(run) >= minSecret {
			runs.WriteString(run + "\n")
		}
	}
	return runs.String()
}

func (x *Searcher) finds(q search, text string, binary bool) bool {
	if q.kind == reveals {
		return slices.ContainsFunc(x.secrets, func(s world.Secret) bool {
			return s.Name == q.text && (strings.Contains(text, s.Value) || (!binary || len(s.Value) >= minSecret) && redact.Count(legible(text, binary), s.Value) > 0)
		})
	}
	sought := match.Normal(q.text)
	if strings.Contains(sought, redact.MarkerPrefix) {
		text = x.redactor.Text(legible(text, binary))
	}
	counts := func(found string) bool { return !binary || q.named || utf8.RuneCountInString(found) >= minMatch }
	switch q.kind {
	case contains:
		return counts(sought) && strings.Contains(text, sought)
	case anyCase:
		return counts(sought) && strings.Contains(strings.ToLower(text), strings.ToLower(sought))
	}
	re, err := match.Regexp(sought)
	for err == nil && text != "" {
		at := re.FindStringIndex(text)
		if at == nil || counts(text[at[0]:at[1]]) {
			return at != nil
		}
		text = text[max(at[1], 1):]
	}
	return false
}

// Update brings the Answers up to date with a change of the folder's collection.
func (x *Searcher) Update(was, files value.Object) {
	if x == nil || len(x.hits) == 0 {
		return
	}
	for path := range value.DifferingKeys(was, files) {
		for key := range x.Answers.All() {
			paths := x.Answers.Object(key)
			if hit := slices.Contains(x.hits[files.Object(path).Text("sha256")], key); hit && !paths.Has(path) {
				x.Answers = x.Answers.With(key, paths.With(path, true))
			} else if !hit && paths.Has(path) {
				x.Answers = x.Answers.With(key, paths.Without(path))
			}
		}
	}
}
