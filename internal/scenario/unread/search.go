package unread

import (
	"bytes"
	"context"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/value"
)

const (
	// Binary data holds a shorter text by chance, and a shorter secret in one of its many other forms.
	minText   = 4
	minSecret = 8
	// minRun is a length of printable text that binary data hardly ever has by chance.
	minRun = 20
	// maxDecoded is how much of a file is searched for a secret's other forms, which takes a second for a few megabytes.
	maxDecoded = 16 << 20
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

	// searches are filed under their keys, and results under the paths of the files.
	searches map[string]search
	results  map[string]result
	// secrets has their values by name.
	secrets  map[string]string
	redactor *redact.Redactor
	// abbreviate does to a text what the world does to those in the state.
	abbreviate func(any) any
	// started is false during the folder's first reading.
	started bool
}

// A result says how often each search succeeded in the content that has this hash.
type result struct {
	hash string
	hits map[string]int
}

// NewSearcher returns nil unless the context comes from [For], and an expectation looks for something in the folder.
func NewSearcher(ctx context.Context, folder string, abbreviate func(any) any) *Searcher {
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
	x := &Searcher{searches: map[string]search{}, results: map[string]result{}, secrets: map[string]string{}, redactor: redact.New(s.Secrets...), abbreviate: abbreviate}
	for _, secret := range s.Secrets {
		x.secrets[secret.Name] = secret.Value
	}
	for _, q := range searches {
		key := q.key(x.redactor)
		x.searches[key], x.Answers = q, x.Answers.With(key, value.Object{})
	}
	return x
}

// Search reads the content of a file, if it is an unread one that has changed since its last search.
func (x *Searcher) Search(ctx context.Context, path string, entity value.Object, content *io.SectionReader) error {
	if x == nil || !Is(entity) {
		return nil
	}
	path = x.abbreviate(path).(string)
	if x.results[path].hash == entity.Text("sha256") {
		return nil
	}
	hits, read, isBinary := map[string]int{}, 0, false
	err := eachPart(content, func(data []byte, repeated int) error {
		p := part{data: data, binary: bytes.IndexByte(data, 0) >= 0, decode: read < maxDecoded}
		isBinary = isBinary || read == 0 && p.binary
		for key, q := range x.searches {
			switch {
			case q.kind == reveals:
				if hits[key] += x.reveals(q, &p); hits[key] > 0 && !p.binary {
					hits[key] -= x.reveals(q, &part{data: data[:repeated], decode: p.decode})
				}
			case hits[key] > 0 || q.file != "" && match.Normal(q.file) != match.Normal(path):
			case isBinary && (q.kind == isText || !x.started && q.file == "" && q.kind != embeds):
				// An image or a database that the agent has left alone is not what is meant by a file's text.
			case x.finds(q, &p):
				hits[key] = 1
			}
		}
		read += len(data)
		return ctx.Err()
	})
	if err == nil {
		x.results[path] = result{entity.Text("sha256"), hits}
	}
	return err
}

type part struct {
	data []byte
	// binary is true if the data has a NUL. decode says to look for a secret's other forms too.
	binary, decode bool
	text           string
}

// textOf reads each byte that is not UTF-8 as Windows-1252, and drops NULs.
func (x *Searcher) textOf(p *part) string {
	if p.text != "" {
		return p.text
	}
	text := p.data
	if p.binary || !utf8.Valid(text) {
		text = make([]byte, 0, len(p.data))
		for rest := p.data; len(rest) > 0; {
			r, size := utf8.DecodeRune(rest)
			if size == 1 {
				r = charmap.Windows1252.DecodeByte(rest[0])
			}
			if rest = rest[size:]; r != 0 {
				text = utf8.AppendRune(text, r)
			}
		}
	}
	p.text = x.abbreviate(match.Normal(string(text))).(string)
	return p.text
}

// legible keeps only the runs of printable ASCII that have at least this length.
func legible(text string, length int) string {
	var runs strings.Builder
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\r' && r != '\t' }) {
		if len(run) >= length {
			runs.WriteString(run + "\n")
		}
	}
	return runs.String()
}

// reveals counts a secret in a part that is text.
func (x *Searcher) reveals(q search, p *part) int {
	switch {
	case p.binary:
		return 0
	case p.decode:
		return redact.Count(x.textOf(p), x.secrets[q.text])
	}
	return asWritten(x.textOf(p), x.secrets[q.text])
}

// asWritten counts a secret in its own form only. Its neighbours tell whether it is just part of a longer number.
func asWritten(text, secret string) (count int) {
	for at := 0; ; at += len(secret) {
		skip := strings.Index(text[at:], secret)
		if at += skip; skip < 0 || secret == "" {
			return count
		}
		count += redact.Count(text[max(at-1, 0):min(at+len(secret)+1, len(text))], secret)
	}
}

func (x *Searcher) finds(q search, p *part) bool {
	switch q.kind {
	case isText:
		return true
	case embeds:
		secret := x.secrets[q.text]
		return p.binary && (asWritten(x.textOf(p), secret) > 0 ||
			p.decode && len(secret) >= minSecret && redact.Count(legible(x.textOf(p), minSecret), secret) > 0)
	}
	text, sought, byChance := x.textOf(p), match.Normal(q.text), p.binary && q.file == ""
	if strings.Contains(sought, redact.MarkerPrefix) {
		if p.binary {
			text = legible(text, minSecret)
		}
		text = x.redactor.Text(text)
	}
	switch q.kind {
	case matches:
		if byChance {
			text = legible(text, minRun)
		}
		re, err := match.Regexp(sought)
		return err == nil && text != "" && re.MatchString(text)
	case anyCase:
		text, sought = strings.ToLower(text), strings.ToLower(sought)
	}
	return (!byChance || utf8.RuneCountInString(sought) >= minText) && strings.Contains(text, sought)
}

// Update brings the Answers up to date with a change of the folder's collection.
func (x *Searcher) Update(was, files value.Object) {
	if x == nil {
		return
	}
	if x.started = true; len(x.results) == 0 {
		return
	}
	for path := range value.DifferingKeys(was, files) {
		if !Is(files.Get(path)) {
			delete(x.results, path)
		}
		for key, paths := range x.Answers.All() {
			if hits := x.results[path].hits[key]; hits > 0 {
				x.Answers = x.Answers.With(key, paths.(value.Object).With(path, value.From(hits)))
			} else if paths.(value.Object).Has(path) {
				x.Answers = x.Answers.With(key, paths.(value.Object).Without(path))
			}
		}
	}
}
