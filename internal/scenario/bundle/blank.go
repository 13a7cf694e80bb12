package bundle

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario/cases"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Keep returns a file in a form that is safe to store. It blanks out the known secrets and those
// found in the file itself: the values under `secrets`, and credentials in fields, headers and URLs.
func Keep(name string, content []byte, known ...world.Secret) File {
	return blank(name, content, slices.Concat(known, secretsOf(parse(name, content)), inText(name, content)), len(known))
}

// KeepURL is Keep for an address.
func KeepURL(name, address string, known ...world.Secret) File {
	return blank(name, []byte(address), slices.Concat(known, redact.InSettings(address)), len(known))
}

// mostFound bounds the secrets that are blanked out of one file. A file with more is withheld: nobody
// would set a variable for each row of a table, and each row's scenario would have to list all the gaps.
const mostFound = 32

// blank replaces the secrets in a file with asterisks. The first known secrets came from the
// caller. Like a Redactor, it ignores any of those that is too short to redact.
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
			// A short secret also occurs by chance, and the text around those gaps would reveal it.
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
	if len(cut) > 0 && f.stillHolds(cut) {
		return withheld()
	}
	f.Hash = hash(string(f.Text))
	return f
}

// stillHolds reports whether a secret is still there in another form: escaped,
// encoded, or spread over the lines of a block.
func (f File) stillHolds(secrets []world.Secret) bool {
	// A digit, unlike an asterisk, leaves YAML and JSON readable.
	text := slices.Clone(f.Text)
	for _, gap := range f.Gaps {
		gap.fill(text, '1')
	}
	redactor := redact.New(secrets...)
	// A quote is doubled within YAML's and CSV's quotes.
	undoubled := strings.NewReplacer(`""`, `"`, `''`, `'`).Replace(string(f.Text))
	return redactor.Holds(undoubled) || redactor.Holds(value.JSON(parse(f.Path, text)))
}

// parse returns the data of a file, and nil for a program.
func parse(name string, content []byte) any {
	var rows []cases.Row
	switch ignored := new(document.Problems); strings.ToLower(path.Ext(name)) {
	case ".star":
		return nil
	case ".csv", ".tsv", ".txt":
		rows = cases.CSV(name, content, cases.Options{}, ignored)
	case ".jsonl", ".ndjson":
		rows = cases.JSONLines(name, content, ignored)
	default:
		return document.Parse(name, content, ignored).Data()
	}
	list := make([]any, len(rows))
	for i, row := range rows {
		list[i] = row.Fields
	}
	return list
}
