package draft

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/value"
)

var (
	lineEnd = regexp.MustCompile(`\r\n|\r|\n`)
	// wrongKey matches the key with any anchor, and captures a value that is written as empty.
	wrongKey = regexp.MustCompile(`\bwrong["']?[ \t]*:(?:[ \t]*&\S+)?([ \t]*(?:null|Null|NULL|~|\{[ \t]*\}))?`)
	// opening matches the brace of a mapping, after any comments, and captures the space that follows it.
	opening = regexp.MustCompile(`^(?:\s|#[^\r\n]*[\r\n]|---|%[^\r\n]*)*\{(\s*)`)
	// filler matches a blank line, a comment or a document marker, none of which belongs to the value above it.
	filler = regexp.MustCompile(`^(?:\s*$|#|---|\.\.\.)`)
)

// insertWrong returns a scenario file with one more script under `wrong`. It only adds text, so
// comments and layout are preserved. It tries each possible position, and takes the first at which
// the file parses to the same data plus the script.
func insertWrong(path string, content []byte, name string, script any) ([]byte, error) {
	var problems document.Problems
	root := document.Parse(path, content, &problems)
	if len(problems) > 0 {
		return nil, problems.Err()
	}
	old, _ := root.Data().(value.Object)
	want := old.With("wrong", old.Object("wrong").With(name, script))
	text, err := io.ReadAll(document.UTF8(bytes.NewReader(content)))
	if err != nil {
		return nil, err
	}
	edits, err := candidateEdits(string(text), root, value.NewObject(name, script), strings.EqualFold(filepath.Ext(path), ".json"))
	if err != nil {
		return nil, err
	}
	for _, edit := range edits {
		problems = nil
		edited, err := encodingOf(content).NewEncoder().Bytes([]byte(edit))
		if err == nil && value.Equal(document.Parse(path, edited, &problems).Data(), want) && len(problems) == 0 {
			return edited, nil
		}
	}
	return nil, errors.New("no script can be added to it without changing the rest, as when `wrong` is an alias")
}

func encodingOf(content []byte) encoding.Encoding {
	for mark, e := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(content, []byte(mark)) {
			return e
		}
	}
	return encoding.Nop
}

// candidateEdits returns a copy of the text for each position where the entry might belong, best first.
func candidateEdits(text string, root *document.Node, entry value.Object, isJSON bool) (edits []string, err error) {
	// starts has the offset at which each line begins, and then the end of the text.
	eol, starts := "\n", []int{0}
	for _, at := range lineEnd.FindAllStringIndex(text, -1) {
		eol, starts = text[at[0]:at[1]], append(starts, at[1])
	}
	starts = append(starts, len(text))
	line := func(n int) string { return text[starts[n-1]:starts[n]] }
	indentOf := func(n int) string { return line(n)[:len(line(n))-len(strings.TrimLeft(line(n), " "))] }

	field, from, indent := root.Field("wrong"), 0, indentOf(root.Fields[0].Line)
	if field == nil {
		entry = value.NewObject("wrong", entry)
	}
	flow := document.Line(entry)
	if isJSON {
		flow = value.JSON(entry)
	}
	block, err := document.YAML(entry)
	if err != nil {
		return nil, err
	}
	// The new lines go before line number next, and above any comments that precede that line.
	next, empty := len(starts), []int(nil)
	if field != nil {
		from, indent = starts[field.Line-1], indent+"  "
		if len(field.Node.Fields) > 0 {
			indent = indentOf(field.Node.Fields[0].Line)
		}
		for _, other := range root.Fields {
			if other.Line > field.Line {
				next = min(next, other.Line)
			}
		}
	}
	var lines strings.Builder
	for row := range strings.Lines(block) {
		lines.WriteString(strings.TrimRight(indent+strings.TrimSuffix(row, "\n"), " ") + eol)
	}
	above := next
	for above > 1 && filler.MatchString(line(above-1)) {
		above--
	}

	afterKey := []int{0}
	if field != nil {
		afterKey = nil
		for _, at := range wrongKey.FindAllStringSubmatchIndex(text[from:], 20) {
			if afterKey = append(afterKey, from+at[1]); at[2] < 0 && !field.Node.IsNull() {
				continue
			}
			span := []int{from + at[1], from + at[1]}
			if at[2] >= 0 {
				span[0] = from + at[2]
			}
			if edits = append(edits, text[:span[0]]+" "+flow+text[span[1]:]); empty == nil {
				empty = span
			}
		}
	}
	for _, at := range afterKey {
		if m := opening.FindStringSubmatchIndex(text[at:]); m != nil {
			space, members := text[at+m[2]:at+m[3]], flow[1:len(flow)-1]
			if field == nil || len(field.Node.Fields) > 0 {
				members += ","
			}
			if space == "" {
				members += " "
			}
			edits = append(edits, text[:at+m[3]]+members+space+text[at+m[3]:])
		}
	}
	var blocks []string
	for _, n := range []int{above, next, root.Fields[len(root.Fields)-1].Line} {
		before, after := text[:starts[n-1]], text[starts[n-1]:]
		if empty != nil && empty[1] <= len(before) {
			before = before[:empty[0]] + before[empty[1]:]
		}
		if before != "" && !strings.HasSuffix(before, "\n") && !strings.HasSuffix(before, "\r") {
			before += eol
		}
		blocks = append(blocks, before+lines.String()+after)
	}
	return slices.Concat(blocks, edits), nil
}
