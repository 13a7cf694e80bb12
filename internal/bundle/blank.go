package bundle

import (
	"bytes"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/proctor/proctor/internal/document"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/table"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Keep blanks out of a file the given secrets, and those that the file shows to
// be such: what stands under `secrets`, and credentials in fields, headers and URLs.
func Keep(name string, content []byte, known ...world.Secret) File {
	found := finder(slices.Clone(known))
	found.search(nil, parse(name, content))
	return blank(name, content, found, len(known))
}

// KeepURL is Keep for an address.
func KeepURL(name, address string, known ...world.Secret) File {
	found := finder(slices.Clone(known))
	found.address(address)
	return blank(name, []byte(address), found, len(known))
}

// mostFound bounds the secrets that are cut out of a file. Nobody would set a
// variable for each row of a table, and every row's scenario would list all gaps.
const mostFound = 32

// blank passes over those of the first secrets, the known ones, that are too
// short to be any, as a Redactor does.
func blank(name string, content []byte, secrets []world.Secret, known int) File {
	withheld := func() File { return File{Path: name, Withheld: true, Hash: hash(string(content))} }
	f := File{Path: name, Text: slices.Clone(content)}
	var cut []world.Secret
	for i, s := range secrets {
		s.Value = strings.TrimSpace(s.Value)
		switch short := len(s.Value) < redact.MinLength; {
		case short && i < known, slices.ContainsFunc(cut, func(c world.Secret) bool { return c.Value == s.Value }):
		case len(cut) == known+mostFound:
			return withheld()
		case short:
			// It would turn up by chance, and the text around its gaps would give it away.
			return withheld()
		default:
			cut = append(cut, s)
		}
	}
	taken := map[string]int{}
	for _, s := range cut {
		gap := Gap{Size: len(s.Value), Variable: variable(s.Name)}
		taken[gap.Variable]++
		if taken[gap.Variable] > 1 {
			gap.Variable += fmt.Sprintf("_%d", taken[gap.Variable])
		}
		// The search is in the original, since secrets may overlap.
		for ; ; gap.At++ {
			i := bytes.Index(content[gap.At:], []byte(s.Value))
			if i < 0 {
				break
			}
			gap.At += i
			gap.fill(f.Text, '*')
			f.Gaps = append(f.Gaps, gap)
		}
	}
	if len(cut) > 0 && f.betrays(cut) {
		return withheld()
	}
	f.Hash = hash(string(f.Text))
	return f
}

// betrays reports whether a secret is still there in another spelling: escaped,
// encoded, or spread over the lines of a block.
func (f File) betrays(secrets []world.Secret) bool {
	// A digit, unlike an asterisk, leaves YAML and JSON readable.
	text := slices.Clone(f.Text)
	for _, gap := range f.Gaps {
		gap.fill(text, '1')
	}
	read := string(f.Text) + value.JSON(parse(f.Path, text))
	bare := letters(string(f.Text))
	return redact.New(secrets...).Text(read) != read || slices.ContainsFunc(secrets, func(s world.Secret) bool {
		// Words alone may stand in the text for another reason, such as the secret's name.
		awkward := strings.ContainsAny(s.Value, "\n\t \"'\\") || bytes.IndexByte(f.Text, 0) >= 0
		return awkward && len(letters(s.Value)) >= redact.MinLength && strings.Contains(bare, letters(s.Value))
	})
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return -1
	}, text)
}

// parse returns the data of a file, and nil for a program.
func parse(name string, content []byte) any {
	var rows []table.Row
	switch ignored := new(document.Problems); strings.ToLower(path.Ext(name)) {
	case ".star":
		return nil
	case ".csv", ".tsv", ".txt":
		rows = table.CSV(name, content, table.Options{}, ignored)
	case ".jsonl", ".ndjson":
		rows = table.JSONLines(name, content, ignored)
	default:
		return document.Parse(name, content, ignored).Data()
	}
	list := make([]any, len(rows))
	for i, row := range rows {
		list[i] = row.Fields
	}
	return list
}

// A finder gathers the secrets that a file declares or gives away.
type finder []world.Secret

// credentialName fits the name of a header, a variable or a URL's parameter.
var credentialName = regexp.MustCompile(`(?i)key|token|secret|passw|auth|credential|cookie|^sig(nature)?$`)

func (f *finder) search(keys []string, v any) {
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			f.search(keys, item)
			f.flag(item, v[i+1:])
		}
	case value.Object:
		for key, item := range v.All() {
			f.search(append(keys, key), item)
		}
	case value.Number:
		f.scalar(keys, string(v))
	case string:
		f.scalar(keys, v)
	}
}

func (f *finder) scalar(keys []string, text string) {
	up := func(n int) string {
		if n >= len(keys) {
			return ""
		}
		return keys[len(keys)-1-n]
	}
	switch {
	case text == "" || strings.Contains(text, "${") || strings.Contains(text, redact.MarkerPrefix):
		// It refers to a secret, and holds none.
	case up(2) == "secrets" && up(0) == "value":
		f.add(up(1), text)
	case up(1) == "secrets" && len(keys) == 2, (&redact.Redactor{}).Field(up(0), text) != text,
		(up(1) == "headers" || up(1) == "env") && credentialName.MatchString(up(0)) && len(text) >= redact.MinLength:
		f.add(up(0), text)
	default:
		f.address(text)
	}
}

var credentialFlag = regexp.MustCompile(`(?i)^--?((?:[\w-]*[_-])?(?:api-?key|token|secret|password))(?:=(.*))?$`)

// flag finds a credential among the words of a command.
func (f *finder) flag(word any, rest []any) {
	text, _ := word.(string)
	if !strings.HasPrefix(text, "-") {
		return
	}
	m := credentialFlag.FindStringSubmatch(text)
	if m != nil && m[2] == "" && len(rest) > 0 {
		m[2], _ = rest[0].(string)
	}
	if m != nil && len(m[2]) >= redact.MinLength && !strings.Contains(m[2], "${") {
		f.add(m[1], m[2])
	}
}

func (f *finder) address(text string) {
	if !strings.Contains(text, "://") {
		return
	}
	u, err := url.Parse(text)
	if err != nil {
		return
	}
	if password, ok := u.User.Password(); ok && password != "" {
		f.add("password", password)
	} else if len(u.User.Username()) >= redact.MinLength && strings.HasPrefix(u.Scheme, "http") {
		f.add("user", u.User.Username())
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		if name, secret, _ := strings.Cut(pair, "="); credentialName.MatchString(name) && len(secret) >= redact.MinLength {
			f.add(name, secret)
		}
	}
}

func (f *finder) add(name, secret string) { *f = append(*f, world.Secret{Name: name, Value: secret}) }
