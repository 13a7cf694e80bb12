package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proctor/proctor/value"
)

type jsonReader struct {
	dec      *jsontext.Decoder
	text     []byte
	problems *Problems
	// at is the position of offset. Both only move forward.
	at     Pos
	offset int64
}

var (
	lastComma  = regexp.MustCompile(`^,\s*[\]}]`)
	nextObject = regexp.MustCompile(`^[ \t]*\n\s*\{`)
)

// ParseJSON reads decoded text as JSON. Several objects, each of which begins
// on a new line as in JSON Lines, are read as a list of them.
func ParseJSON(file string, text []byte, problems *Problems) *Node {
	if !FitsJSON(file, text, problems) {
		return nil
	}
	r := &jsonReader{
		// Repeated keys are let through, to be reported with all the rest.
		dec:  jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true)),
		text: text, problems: problems, at: Pos{file, 1},
	}
	root, err := r.values()
	if err == nil {
		return root
	}
	offset := r.dec.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err, offset = syntax.Err, syntax.ByteOffset
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file ends too early")
	}
	switch rest := bytes.TrimSpace(text[min(offset, int64(len(text))):]); {
	case bytes.HasPrefix(rest, []byte("//")) || bytes.HasPrefix(rest, []byte("/*")) || bytes.HasPrefix(rest, []byte("#")):
		err = errors.New("JSON has no comments; remove this one, or write the file as YAML")
	case lastComma.Match(rest):
		err = errors.New("remove the comma after the last item")
	}
	problems.Add(r.advanceTo(offset), "not valid JSON: %v", err)
	return nil
}

func (r *jsonReader) values() (*Node, error) {
	var all []*Node
	for {
		n, err := r.node(0)
		if err != nil {
			return nil, err
		}
		all = append(all, n)
		rest := r.text[r.dec.InputOffset():]
		if n.Shape == Map && nextObject.Match(rest) {
			continue
		}
		if _, end := r.dec.ReadToken(); end != io.EOF { //nolint:errorlint // a wrapped EOF would be a second, unfinished value
			return nil, errors.New("more text follows the value")
		}
		if len(all) > 1 {
			n = &Node{Pos: all[0].Pos, Shape: List, Items: all}
		}
		return n, nil
	}
}

func (r *jsonReader) advanceTo(offset int64) Pos {
	if offset > r.offset {
		r.at.Line += bytes.Count(r.text[r.offset:offset], []byte("\n"))
		r.offset = offset
	}
	return r.at
}

func (r *jsonReader) node(depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("nested more than %d deep", maxDepth)
	}
	start := r.dec.InputOffset()
	token, err := r.dec.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &Node{Pos: r.advanceTo(r.dec.InputOffset()), Text: token.String()}
	switch token.Kind() {
	case 't', 'f':
		n.Value = token.Bool()
	case '"':
		n.Value = n.Text
		// Only \b is suspect. Programs write escapes such as \f on purpose, but \b is nearly always
		// meant as a regular expression's word boundary.
		if strings.Contains(n.Text, "\b") && slices.Contains(escapes(r.text[start:r.dec.InputOffset()]), `\b`) {
			n.Slip = jsonEscapeSlip
		}
	case '0':
		n.Value = value.Number(n.Text)
	case '[':
		return n, r.list(n, depth)
	case '{':
		return n, r.mapping(n, depth)
	}
	return n, nil
}

func (r *jsonReader) list(n *Node, depth int) error {
	n.Shape = List
	for r.dec.PeekKind() != ']' {
		item, err := r.node(depth + 1)
		if err != nil {
			return err
		}
		n.Items = append(n.Items, item)
	}
	_, err := r.dec.ReadToken()
	return err
}

func (r *jsonReader) mapping(n *Node, depth int) error {
	var fs fields
	for r.dec.PeekKind() != '}' {
		key, err := r.node(depth + 1)
		if err != nil {
			return err
		}
		item, err := r.node(depth + 1)
		if err != nil {
			return err
		}
		fs.add(Field{Pos: key.Pos, Key: key.Text, Node: item}, r.problems)
	}
	n.Shape, n.Fields = Map, fs.list
	_, err := r.dec.ReadToken()
	return err
}
