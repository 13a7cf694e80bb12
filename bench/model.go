//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/proctor/proctor/bench/transcript"
)

// A model is a Chat Completions server on loopback that follows a job's script.
// It refuses a request that strays from the transcript, and counts the others.
type model struct {
	*httptest.Server
	job     job
	replies []reply

	mu             sync.Mutex
	answered       int
	open, mostOpen int
	refused        error
	// last is the latest request for the script's last step.
	last *request
}

type request struct {
	Stream   bool              `json:"stream"`
	Tools    []json.RawMessage `json:"tools"`
	Messages []struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"messages"`
}

func serve(j job) *model {
	m := &model{job: j}
	for i, s := range j.script {
		m.replies = append(m.replies, newReply(i, s))
	}
	m.Server = httptest.NewServer(m)
	return m
}

func (m *model) baseURL() string { return m.URL + "/v1" }

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	due := time.Now().Add(m.job.delay)
	var asked request
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &asked)
	}
	at, err := m.admit(&asked, err)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	time.Sleep(time.Until(due))
	m.mu.Lock()
	m.open--
	m.answered++
	m.mu.Unlock()
	kind, text := "application/json", m.replies[at].whole
	if asked.Stream {
		kind, text = "text/event-stream", m.replies[at].streamed
	}
	w.Header().Set("Content-Type", kind)
	_, _ = io.WriteString(w, text) // a client that has left does not pass its trial
}

// admit checks and counts a request, and returns the index of the script's step that answers it.
func (m *model) admit(asked *request, err error) (int, error) {
	at := len(asked.Messages)/2 - 1
	if err == nil {
		err = m.check(asked, at)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		m.refused = err
		return 0, err
	}
	m.open++
	m.mostOpen = max(m.mostOpen, m.open)
	if at == len(m.replies)-1 {
		m.last = asked
	}
	return at, nil
}

func (m *model) check(asked *request, at int) error {
	want := m.job.transcript
	if at < 0 || at >= len(m.replies) || len(asked.Messages)%2 != 0 {
		return fmt.Errorf("a request has %d messages", len(asked.Messages))
	}
	if want.User == "" {
		return nil // this is the rehearsal
	}
	got := m.transcriptOf(asked)
	switch {
	case got.System != want.System || got.User != want.User:
		return fmt.Errorf("a request has other prompts: %q and %q", got.System, got.User)
	case len(got.Tools) != len(want.Tools):
		return fmt.Errorf("a request offers %d tools, not %d", len(got.Tools), len(want.Tools))
	}
	for _, tool := range slices.Sorted(maps.Keys(got.Results)) {
		if got.Results[tool] != want.Results[tool] {
			return fmt.Errorf("a request has another result for %s: %s", tool, got.Results[tool])
		}
	}
	return nil
}

// transcriptOf returns the part of the transcript that a request contains.
func (m *model) transcriptOf(asked *request) transcript.Transcript {
	t := transcript.Transcript{
		System: asked.Messages[0].Content, User: asked.Messages[1].Content,
		Tools: append([]json.RawMessage{}, asked.Tools...), Results: map[string]string{}, Target: m.job.transcript.Target,
	}
	for i := 3; i < len(asked.Messages); i += 2 {
		t.Results[m.job.script[i/2-1].Call] = asked.Messages[i].Content
	}
	return t
}

// verify returns an error if the requests received so far are not those that the job should have sent.
func (m *model) verify() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.refused != nil:
		return errors.Join(errors.New("the model refused a request"), m.refused)
	case m.answered != m.job.requests():
		return fmt.Errorf("the model answered %d requests, not %d", m.answered, m.job.requests())
	case m.mostOpen > m.job.atOnce:
		return fmt.Errorf("%d requests were open at once, and %d are allowed", m.mostOpen, m.job.atOnce)
	}
	return nil
}

// A reply is one step of the script, encoded for either kind of request.
type reply struct{ whole, streamed string }

// tokenSize is the number of characters in each chunk of a stream.
const tokenSize = 4

func newReply(number int, s step) reply {
	const (
		head  = `{"id":"chatcmpl-bench","object":%q,"created":1700000000,"model":"bench","choices":[%s]%s}`
		usage = `,"usage":{"prompt_tokens":500,"completion_tokens":20,"total_tokens":520}`
	)
	text, reason, opening, piece := s.Say, `"stop"`, `{"role":"assistant","content":%s}`, `{"content":%s}`
	if s.Call != "" {
		text, reason = s.arguments(), `"tool_calls"`
		opening = fmt.Sprintf(`{"role":"assistant","content":null,"tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%q,"arguments":%%s}}]}`, number, s.Call)
		piece = `{"tool_calls":[{"index":0,"function":{"arguments":%s}}]}`
	}
	choice := func(field, message, reason string) string {
		return fmt.Sprintf(`{"index":0,%q:%s,"finish_reason":%s}`, field, message, reason)
	}
	var stream strings.Builder
	send := func(choices, more string) {
		fmt.Fprintf(&stream, "data: "+head+"\n\n", "chat.completion.chunk", choices, more)
	}
	send(choice("delta", fmt.Sprintf(opening, `""`), "null"), "")
	for token := range slices.Chunk([]rune(text), tokenSize) {
		send(choice("delta", fmt.Sprintf(piece, encode(string(token))), "null"), "")
	}
	send(choice("delta", "{}", reason), "")
	send("", usage)
	return reply{
		whole:    fmt.Sprintf(head, "chat.completion", choice("message", fmt.Sprintf(opening, encode(text)), reason), usage),
		streamed: stream.String() + "data: [DONE]\n\n",
	}
}
