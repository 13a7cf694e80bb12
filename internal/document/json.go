package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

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

var lastComma = regexp.MustCompile(`^,\s*[\]}]`)

func parseJSON(file string, text []byte, problems *Problems) *Node {
	if !FitsJSON(file, text, problems) {
		return nil
	}
	r := &jsonReader{
		// Repeated keys are let through, to be reported with all the rest.
		dec:  jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true)),
		text: text, problems: problems, at: Pos{file, 1},
	}
	root, err := r.node(0)
	if err == nil {
		if _, end := r.dec.ReadToken(); end == io.EOF { //nolint:errorlint // a wrapped EOF would be a second, unfinished value
			return root
		}
		err = errors.New("more text follows the value")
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
	problems.Add(r.reach(offset), "not valid JSON: %v", err)
	return nil
}

func (r *jsonReader) reach(offset int64) Pos {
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
	token, err := r.dec.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &Node{Pos: r.reach(r.dec.InputOffset()), Text: token.String()}
	switch token.Kind() {
	case 't', 'f':
		n.Value = token.Bool()
	case '"':
		n.Value = n.Text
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
