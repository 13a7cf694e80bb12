package providertest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/proctor/proctor/value"
)

// A Reply is what a server answers.
type Reply struct {
	Text  string
	Calls []Call
	// Cut ends the reply at the output limit.
	Cut bool
	// Handler, if set, answers instead.
	Handler http.HandlerFunc
}

// Every reply reports this usage. InputTokens includes CachedTokens.
const (
	InputTokens  = 100
	CachedTokens = 30
	OutputTokens = 20
)

// A Call is a model's use of a tool.
type Call struct {
	// ID is made up if it is empty.
	ID, Name string
	// Args is sent as it is, JSON or not.
	Args string
	// Namespace is for Responses, where a client may group its tools.
	Namespace string
}

// Say is a reply with only text.
func Say(text string) Reply { return Reply{Text: text} }

// Use is a reply with one call.
func Use(tool, args string) Reply { return Reply{Calls: []Call{{Name: tool, Args: args}}} }

// Raw is a response with exactly this status and body. Headers are given as
// names and values in turn.
func Raw(status int, body string, headers ...string) Reply {
	return Reply{Handler: func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}}
}

// Failure is an error response in the form that most vendors use.
func Failure(status int, kind, message string, headers ...string) Reply {
	return Raw(status, value.NewObject("error", value.NewObject("type", kind, "message", message)).String(), headers...)
}

// Stall sends the start of a stream, and then nothing until the client leaves.
func Stall(start string) Reply {
	return Reply{Handler: func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, start)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}}
}

// Write writes the events of a reply, with signed thinking, as a server would in
// answer to a first request.
func (p Protocol) Write(w io.Writer, reply Reply) {
	p.dialect().write(&stream{w: w, thinks: true}, reply)
}

// A stream is a response that is being written.
type stream struct {
	w io.Writer
	// step counts the replies in the history. number is the request's number, which makes response ids unique.
	step, number int
	thinks       bool
	// last is the latest event.
	last value.Object
}

func thought(step int) string { return fmt.Sprintf("Thinking about step %d…", step) }

func signed(step int) string { return fmt.Sprintf("c2lnbmVk+%d==", step) }

func (s *stream) id(i int, call Call) string {
	return cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", s.step, i))
}

// data sends an event with no name, whose fields are given as to [value.NewObject].
func (s *stream) data(fields ...any) {
	s.last = value.NewObject(fields...)
	fmt.Fprintf(s.w, "data: %s\n\n", s.last)
	if flusher, ok := s.w.(http.Flusher); ok {
		flusher.Flush()
	}
}

// event sends a named event, with the name repeated in its type field.
func (s *stream) event(name string, fields ...any) {
	fmt.Fprintf(s.w, "event: %s\n", name)
	s.data(append([]any{"type", name}, fields...)...)
}

// pieces cuts text up, as a model's tokens do.
func pieces(text string) []string {
	var list []string
	for piece := range slices.Chunk([]rune(text), 8) {
		list = append(list, string(piece))
	}
	return list
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
