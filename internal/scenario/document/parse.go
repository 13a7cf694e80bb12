package document

import (
	"bytes"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Parse reads a file's content: as JSON if its name ends in .json, or else as
// YAML. It adds each mistake to problems, and returns nil if it cannot go on.
func Parse(file string, content []byte, problems *Problems) *Node {
	text := Decode(file, content, problems)
	switch {
	case text == nil:
		return nil
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")):
		problems.Add(Pos{file, 1}, "the file begins with a Markdown fence; remove the lines with ```")
		return nil
	case strings.EqualFold(path.Ext(file), ".json"):
		return ParseJSON(file, text, problems)
	}
	return parseYAML(file, text, problems)
}

// UTF8 returns a reader of the text that r holds, which is UTF-8 unless a
// byte-order mark says that it is UTF-16. Every input file is decoded here.
func UTF8(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode returns a text file as UTF-8 with "\n" for line ends. It returns nil,
// and adds the reason to problems, if the file is not text that [UTF8] reads.
func Decode(file string, content []byte, problems *Problems) []byte {
	decoded := bytes.NewBuffer(make([]byte, 0, len(content)+bytes.MinRead))
	if _, err := decoded.ReadFrom(UTF8(bytes.NewReader(content))); err != nil {
		problems.Add(Pos{File: file}, "cannot decode the file: %v; save it as UTF-8", err)
		return nil
	}
	text := decoded.Bytes()
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	line := 0
	for row := range bytes.Lines(text) {
		line++
		if !utf8.Valid(row) || bytes.IndexByte(row, 0) >= 0 {
			problems.Add(Pos{file, line}, "this line is not UTF-8 text; save the file as UTF-8")
			return nil
		}
	}
	return text
}

// fields gathers a mapping and refuses a key that comes twice.
type fields struct {
	list  []Field
	lines map[string]int
}

func (fs *fields) has(key string) bool {
	_, ok := fs.lines[key]
	return ok
}

func (fs *fields) add(f Field, problems *Problems) {
	if fs.has(f.Key) {
		problems.Add(f.Pos, "the key %q is repeated (first on line %d); keep one of the two", f.Key, fs.lines[f.Key])
		return
	}
	if fs.lines == nil {
		fs.lines = map[string]int{}
	}
	fs.lines[f.Key] = f.Line
	fs.list = append(fs.list, f)
}
