package document

import (
	"bytes"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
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
		return parseJSON(file, text, problems)
	}
	return parseYAML(file, text, problems)
}

// Decode returns a text file as UTF-8 with "\n" for line ends, whether it was
// saved with a byte-order mark, as UTF-16 or with CRLF. It returns nil for
// another encoding, which it could only guess at. The result may be content itself.
func Decode(file string, content []byte, problems *Problems) []byte {
	unmarked := encoding.Nop
	if len(content) >= 2 && content[0] != 0 && content[1] == 0 {
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	} else if len(content) >= 2 && content[0] == 0 && content[1] != 0 {
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	if bytes.IndexByte(content, 0) < 0 && bytes.IndexByte(content, '\r') < 0 && utf8.Valid(content) && len(content) > 0 {
		return content
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), content)
	if err != nil {
		problems.Add(Pos{File: file}, "cannot decode the file: %v; save it as UTF-8", err)
		return nil
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	line := 0
	for row := range bytes.Lines(text) {
		line++
		if !utf8.Valid(row) || bytes.IndexByte(row, 0) >= 0 {
			problems.Add(Pos{file, line}, "this line is not UTF-8 text; save the file as UTF-8")
			return nil
		}
	}
	return append([]byte{}, text...)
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
