package wire

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// An Event is one server-sent event.
type Event struct {
	Name string
	// Data is valid until the next event.
	Data []byte
	// Bare marks lines that are not fields of an event, such as a JSON error sent in place of the stream or in the middle of it.
	Bare bool
}

// These bound the memory that one response can take. A line may hold a whole
// call, of up to 16 MiB before it is escaped.
const (
	maxLine     = 32 << 20
	maxResponse = 128 << 20
)

var lineBuffers = sync.Pool{New: func() any { return new([4096]byte) }}

// Events reads server-sent events. Unlike a browser it also yields an event that
// the stream's end cut short, since many servers omit the last blank line. A
// failed read is yielded last.
func Events(body io.Reader) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		buffer := lineBuffers.Get().(*[4096]byte)
		defer lineBuffers.Put(buffer)
		limited := &io.LimitedReader{R: body, N: maxResponse + 1}
		lines := bufio.NewScanner(limited)
		lines.Buffer(buffer[:], maxLine+len("\n\n"))
		lines.Split(splitLines())

		var f frame
		for first := true; lines.Scan() && limited.N > 0; first = false {
			line := lines.Bytes()
			if first {
				line = bytes.TrimPrefix(line, []byte("\ufeff"))
			}
			if len(line) > 0 {
				f.add(line)
			} else if !f.insideJSON() && !f.flush(yield) {
				return
			}
		}
		switch {
		case limited.N == 0:
			yield(Event{}, &Fault{Kind: Rejected, Message: fmt.Sprintf("the response is larger than %d MiB", maxResponse>>20)})
		case errors.Is(lines.Err(), bufio.ErrTooLong):
			yield(Event{}, &Fault{Kind: Rejected, Message: fmt.Sprintf("a line of the response is longer than %d MiB", maxLine>>20)})
		case f.flush(yield) && lines.Err() != nil:
			yield(Event{}, lines.Err())
		}
	}
}

// A frame is the lines between two blank ones.
type frame struct {
	name       string
	data, bare []byte
}

func (f *frame) add(line []byte) {
	field, rest, _ := bytes.Cut(line, []byte(":"))
	rest = bytes.TrimPrefix(rest, []byte(" "))
	switch string(field) {
	case "", "id", "retry":
	case "event":
		f.name = string(rest)
	case "error": // llama-server's own field
		f.name = "error"
		fallthrough
	case "data":
		f.data = append(append(f.data, rest...), '\n')
	default:
		f.bare = append(append(f.bare, line...), '\n')
	}
}

// insideJSON reports whether a blank line is part of a body of JSON that is not complete yet.
func (f *frame) insideJSON() bool {
	text := bytes.TrimSpace(f.bare)
	if len(f.data) > 0 || len(text) == 0 || text[0] != '{' && text[0] != '[' {
		return false
	}
	_, err := jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)).ReadValue()
	return errors.Is(err, io.ErrUnexpectedEOF)
}

func (f *frame) flush(yield func(Event, error) bool) bool {
	name, data, bare := f.name, f.data, f.bare
	*f = frame{data: data[:0], bare: bare[:0]}
	return (len(data) == 0 || yield(Event{Name: name, Data: data[:len(data)-1]}, nil)) &&
		(len(bare) == 0 || yield(Event{Data: bare[:len(bare)-1], Bare: true}, nil))
}

// splitLines ends a line at CR, LF or CRLF. It does not wait to see what follows
// a CR, which would hold back an event until the next one came.
func splitLines() bufio.SplitFunc {
	afterCR := false
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		start := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			start = 1
		}
		from := max(start, searched)
		if n := lineEnd(data[from:]); n >= 0 {
			afterCR, searched = data[from+n] == '\r', 0
			return from + n + 1, data[start : from+n], nil
		}
		if atEOF && len(data) > start {
			afterCR, searched = false, 0
			return len(data), data[start:], nil
		}
		searched = len(data)
		return 0, nil, nil
	}
}

// lineEnd returns the index of the first CR or LF, or -1. It looks at a stretch at
// a time, so that a stream which lacks one of them is not searched whole for each line.
func lineEnd(data []byte) int {
	const stretch = 512
	for at := 0; at < len(data); at += stretch {
		part := data[at:min(at+stretch, len(data))]
		part, _, lf := bytes.Cut(part, []byte("\n"))
		part, _, cr := bytes.Cut(part, []byte("\r"))
		if lf || cr {
			return at + len(part)
		}
	}
	return -1
}
