package mcpclient

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/sys/redirect"
	"github.com/proctor/proctor/value"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
)

var errExpired = errors.New("it does not know the session that it began")

// A noAnswer is a response that ended without an answer to its request.
type noAnswer struct {
	code   int
	status string
}

func (n *noAnswer) Error() string {
	return "its response (" + n.status + ") holds no answer to the request"
}

// HTTP begins a session over streamable HTTP. Each request has the headers.
func HTTP(ctx context.Context, url string, headers http.Header) (*Client, error) {
	s := &httpTransport{url: url, headers: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}}
	maps.Copy(s.headers, headers)
	c := &Client{transport: s, received: &s.received}
	err := c.connect(ctx)
	if failure, ok := errors.AsType[*noAnswer](err); ok && (failure.code == http.StatusMethodNotAllowed || failure.code == http.StatusNotFound) {
		err = fmt.Errorf("%w; if this is an address for the old HTTP+SSE transport, which Proctor does not speak, "+
			"give the server's address for streamable HTTP, which often ends in /mcp", err)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// An httpTransport sends each message as a POST. The server's messages about a request come in the
// response to that POST, as JSON or as server-sent events.
type httpTransport struct {
	url      string
	headers  http.Header
	received transcript
	// rejected is true if the server answered the last notification with 400 Bad Request.
	rejected bool
	// schemas holds each tool's input schema, if the server is stateless.
	schemas map[string]value.Object

	// The remaining fields describe the response to the latest request.
	id       int
	response *http.Response
	body     *bufio.Reader
	// midLine says that the last read ended before its line did.
	midLine  bool
	splitter splitter
	found    []value.Object
	position position
}

func (s *httpTransport) do(ctx context.Context, method string, headers http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = s.headers.Clone()
	maps.Copy(request.Header, headers)
	return (&http.Client{CheckRedirect: redirect.SameOrigin}).Do(request)
}

func (s *httpTransport) send(ctx context.Context, message value.Object) error {
	if message.Text("method") == "initialize" {
		s.headers.Del(sessionHeader)
	}
	response, err := s.doWithRetry(ctx, http.MethodPost, s.statelessHeaders(message), value.AppendJSON(nil, message))
	if err != nil {
		return err
	}
	if !message.Has("id") || !message.Has("method") {
		// If the server rejects this message, its answer to the next request will show that.
		s.rejected = response.StatusCode == http.StatusBadRequest
		response.Body.Close()
		return nil
	}
	if response.StatusCode == http.StatusNotFound && s.headers.Get(sessionHeader) != "" {
		response.Body.Close()
		return errExpired
	}
	if session := response.Header.Get(sessionHeader); session != "" && message.Text("method") == "initialize" {
		s.headers.Set(sessionHeader, session)
	}
	s.id, s.position = int(message.Int("id")), position{}
	s.beginResponse(response)
	return nil
}

func (s *httpTransport) beginResponse(response *http.Response) {
	s.endResponse()
	s.response, s.body = response, bufio.NewReader(response.Body)
	s.midLine, s.splitter, s.found = false, splitter{}, nil
}

func (s *httpTransport) receive(ctx context.Context) (value.Object, error) {
	for {
		for len(s.found) > 0 {
			message := s.found[0]
			if s.found = s.found[1:]; s.isAboutRequest(message) {
				return message, nil
			}
		}
		err := s.read()
		if err != nil && !errors.Is(err, errTooLarge) && s.canResume() {
			err = s.resume(ctx)
		}
		if errors.Is(err, io.EOF) {
			return value.Object{}, &noAnswer{s.response.StatusCode, strings.TrimSpace(s.response.Status)}
		} else if err != nil {
			return value.Object{}, err
		}
	}
}

// isAboutRequest reports whether a message in the response concerns the request itself. With most
// error statuses it concerns the address, the key, the session or the load instead, and those are
// not the agent's fault.
func (s *httpTransport) isAboutRequest(message value.Object) bool {
	status := s.response.StatusCode
	aboutTheCall := []int{http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError}
	return status/100 == 2 || slices.Contains(aboutTheCall, status) && hasID(message, s.id)
}

// read consumes the bytes of the current line that have arrived. It does not wait for the end of
// the line, which a server that keeps the response open may never send.
func (s *httpTransport) read() error {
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
	s.received.add(piece)
	s.position.follow(piece)
	found, err := s.splitter.split(piece[skip:])
	s.found = found
	_, _ = s.body.Discard(len(piece)) // these bytes are in the buffer
	return err
}

func (s *httpTransport) endResponse() {
	if s.response != nil {
		s.response.Body.Close()
	}
}

func (s *httpTransport) close() {
	s.endResponse()
	if s.headers.Get(sessionHeader) == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// The server may be gone already.
	if response, err := s.do(ctx, http.MethodDelete, nil, nil); err == nil {
		response.Body.Close()
	}
}
