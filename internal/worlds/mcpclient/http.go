package mcpclient

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/sys/redirect"
	"github.com/proctor/proctor/value"
)

const sessionHeader = "Mcp-Session-Id"

// HTTP begins a session over streamable HTTP. Each request has the headers.
func HTTP(ctx context.Context, url string, headers http.Header) (*Client, error) {
	s := &stream{url: url, headers: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}}
	for name, values := range headers {
		s.headers[name] = values
	}
	c := &Client{link: s, heard: &s.heard}
	err := c.greet(ctx, func(version string) { s.headers.Set("Mcp-Protocol-Version", cmp.Or(version, protocolVersion)) })
	if err != nil {
		return nil, err
	}
	return c, nil
}

// A stream is a link on which each message is a POST. What the server has to say about
// a request comes in that request's response, as JSON or as server-sent events.
type stream struct {
	url     string
	headers http.Header
	heard   transcript

	// What follows is about the response to the latest request.
	id       int
	response *http.Response
	body     *bufio.Reader
	// midLine says that the last read ended before its line did.
	midLine  bool
	splitter splitter
	found    []value.Object
}

func (s *stream) do(ctx context.Context, method string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = s.headers.Clone()
	return (&http.Client{CheckRedirect: redirect.SameOrigin}).Do(request)
}

func (s *stream) send(ctx context.Context, message value.Object) error {
	response, err := s.do(ctx, http.MethodPost, value.AppendJSON(nil, message))
	if err != nil {
		return err
	}
	if !message.Has("id") || !message.Has("method") {
		// If the server minds this message, its answer to the next request will show that.
		response.Body.Close()
		return nil
	}
	if session := response.Header.Get(sessionHeader); session != "" && message.Text("method") == "initialize" {
		s.headers.Set(sessionHeader, session)
	}
	s.endResponse()
	s.id, s.response, s.body = int(message.Int("id")), response, bufio.NewReader(response.Body)
	s.midLine, s.splitter, s.found = false, splitter{}, nil
	return nil
}

// receive ends with the context of the request, under which the body is read.
func (s *stream) receive(context.Context) (value.Object, error) {
	for {
		for len(s.found) > 0 {
			message := s.found[0]
			if s.found = s.found[1:]; s.counts(message) {
				return message, nil
			}
		}
		if err := s.read(); errors.Is(err, io.EOF) {
			return value.Object{}, fmt.Errorf("its response (%s) holds no answer to the request", strings.TrimSpace(s.response.Status))
		} else if err != nil {
			return value.Object{}, err
		}
	}
}

// counts reports whether a message speaks of the request. Under most failing statuses
// it speaks of the address, the key, the session or the load, which no agent can help.
func (s *stream) counts(message value.Object) bool {
	status := s.response.StatusCode
	aboutTheCall := []int{http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError}
	return status/100 == 2 || slices.Contains(aboutTheCall, status) && hasID(message, s.id)
}

// read takes what has come of the body's current line. It does not wait for the end of
// the line, which a server that keeps the response open may never send.
func (s *stream) read() error {
	if _, err := s.body.Peek(1); err != nil {
		return err
	}
	skip := 0
	if first, _ := s.body.Peek(1); !s.midLine && first[0] == 'd' {
		// An event's data may span lines, each of which has this prefix.
		if start, _ := s.body.Peek(len("data:")); string(start) == "data:" {
			skip = len(start)
		}
	}
	piece, _ := s.body.Peek(s.body.Buffered())
	if end := bytes.IndexByte(piece, '\n'); end >= 0 {
		piece = piece[:end+1]
	}
	s.midLine = piece[len(piece)-1] != '\n'
	s.heard.add(piece)
	found, err := s.splitter.split(piece[skip:])
	s.found = found
	_, _ = s.body.Discard(len(piece)) // these bytes are in the buffer
	return err
}

func (s *stream) endResponse() {
	if s.response != nil {
		s.response.Body.Close()
	}
}

func (s *stream) close() {
	s.endResponse()
	if s.headers.Get(sessionHeader) == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// The server may be gone already.
	if response, err := s.do(ctx, http.MethodDelete, nil); err == nil {
		response.Body.Close()
	}
}
