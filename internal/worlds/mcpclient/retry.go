package mcpclient

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
)

// This file retries after those HTTP failures for which a retry cannot make a call happen twice.

const (
	// maxAttempts bounds the tries of one request, and the resumptions that bring no new event.
	maxAttempts = 6
	// defaultWait is the wait between tries if the server does not ask for another.
	defaultWait = time.Second
)

// doWithRetry sends a request, and sends it again if the server answers 429 Too Many Requests.
func (s *httpTransport) doWithRetry(ctx context.Context, method string, headers http.Header, body []byte) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := s.do(ctx, method, headers, body)
		if err != nil || response.StatusCode != http.StatusTooManyRequests || attempt == maxAttempts {
			return response, err
		}
		response.Body.Close()
		s.received.add([]byte(response.Status + "\n"))
		wait, asked := defaultWait, response.Header.Get("Retry-After")
		if seconds, err := strconv.ParseUint(asked, 10, 32); err == nil {
			wait = time.Duration(seconds) * time.Second
		} else if date, err := http.ParseTime(asked); err == nil {
			wait = time.Until(date)
		}
		pause(ctx, wait)
	}
}

// pause waits without using up the agent's time.
func pause(ctx context.Context, wait time.Duration) {
	bounded.Excuse(ctx, func() { _ = bounded.Sleep(ctx, wait) })
}

// A position tracks how much of an event stream has been received, so that it can be resumed.
type position struct {
	// last is the id of the last whole event, and next that of the event that is coming in.
	last, next string
	// line is the start of the current line.
	line []byte
	// wait is the delay that the server asks for before the stream is resumed.
	wait time.Duration
	// resumed counts the resumptions since the last new event.
	resumed int
}

// follow updates the position with the next piece of a line.
func (p *position) follow(piece []byte) {
	const longestID = 4 << 10
	if len(p.line) < longestID {
		p.line = append(p.line, piece...)
	}
	if piece[len(piece)-1] != '\n' {
		return
	}
	line := strings.TrimSpace(string(p.line))
	p.line = p.line[:0]
	switch field, text, _ := strings.Cut(line, ":"); {
	case line == "" && p.next != p.last:
		p.last, p.resumed = p.next, 0
	case field == "id":
		p.next = strings.TrimSpace(text)
	case field == "retry":
		p.wait, _ = time.ParseDuration(strings.TrimSpace(text) + "ms") // Zero leaves the usual wait.
	}
}

func (s *httpTransport) canResume() bool {
	return s.position.last != "" && s.position.resumed < maxAttempts && s.response.StatusCode == http.StatusOK
}

// resume asks for the rest of a stream that closed before its answer. The request itself
// is not sent again, because the server may have carried it out.
func (s *httpTransport) resume(ctx context.Context) error {
	p := &s.position
	p.resumed, p.next, p.line = p.resumed+1, p.last, nil
	pause(ctx, cmp.Or(p.wait, defaultWait))
	response, err := s.doWithRetry(ctx, http.MethodGet, http.Header{"Last-Event-Id": {p.last}}, nil) //nolint:bodyclose // the transport closes it when it has read it
	if err == nil {
		s.beginResponse(response)
	}
	return err
}
