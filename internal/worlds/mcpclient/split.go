package mcpclient

import (
	"bytes"
	"strings"

	"github.com/proctor/proctor/value"
)

// A splitter finds the JSON objects in a server's output. The protocol asks for one
// on each line and nothing else, but servers print logs around them, indent them over
// many lines, put them in a list, and forget the newline.
type splitter struct {
	object partialObject
	// line is the current line from the end of the last object that was found in it.
	line []byte
}

// split takes the next piece of output, and returns the objects that it completes.
func (s *splitter) split(output []byte) (objects []value.Object, _ error) {
	for _, c := range output {
		if s.line = append(s.line, c); max(len(s.line), len(s.object.text)) > MaxMessage {
			return objects, errTooLarge
		}
		if object, ok := s.object.add(c); ok {
			objects, s.line = append(objects, object), nil
		}
		if c != '\n' {
			continue
		}
		// A log that was cut short may open an object and never close it. That must not
		// swallow the messages after it.
		if message, ok := messageAfterJunk(s.line); ok {
			objects, s.object = append(objects, message), partialObject{}
		}
		s.line = nil
	}
	return objects, nil
}

// A partialObject follows the braces of an object that has begun, to find its end.
type partialObject struct {
	text  []byte
	depth int
	// opening says that no key has followed the first brace yet.
	opening, inString, escaped bool
}

// add takes one byte, and returns the object if that completes it.
func (p *partialObject) add(c byte) (object value.Object, ok bool) {
	if p.opening && !strings.ContainsRune(" \t\r\n\"", rune(c)) || p.inString && c == '\n' {
		*p = partialObject{} // This is not JSON.
	}
	if p.depth == 0 {
		if c == '{' {
			*p = partialObject{text: []byte{c}, depth: 1, opening: true}
		}
		return object, false
	}
	p.text = append(p.text, c)
	switch {
	case p.inString:
		p.inString, p.escaped = p.escaped || c != '"', !p.escaped && c == '\\'
	case c == '"':
		p.inString, p.opening = true, false
	case c == '{':
		p.depth++
	case c == '}' && p.depth > 1:
		p.depth--
	case c == '}':
		ok = object.UnmarshalJSON(p.text) == nil
		*p = partialObject{}
	}
	return object, ok
}

// messageAfterJunk looks for a whole JSON-RPC message at the end of a line.
func messageAfterJunk(text []byte) (value.Object, bool) {
	// The number of tries is bounded, because each may read the whole text.
	for range 8 {
		start := bytes.Index(text, []byte(`{"`))
		if start < 0 {
			break
		}
		var object value.Object
		if object.UnmarshalJSON(text[start:]) == nil && object.Has("jsonrpc") {
			return object, true
		}
		text = text[start+1:]
	}
	return value.Object{}, false
}
