package wire

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
)

// An Output is where a [Writer] writes. A failed write is ignored, since it only means that the program has gone.
type Output struct {
	To     io.Writer
	Stream bool
}

// Event writes a server-sent event, whose name may be "". It does nothing unless the reply is a stream.
func (o *Output) Event(name string, data any) {
	if !o.Stream {
		return
	}
	var text []byte
	if name != "" {
		text = fmt.Appendf(text, "event: %s\n", name)
	}
	_, _ = o.To.Write(append(value.AppendJSON(append(text, "data: "...), data), "\n\n"...))
}

// Body writes the whole reply. It does nothing if the reply is a stream.
func (o *Output) Body(data any) {
	if !o.Stream {
		_, _ = o.To.Write(value.AppendJSON(nil, data))
	}
}

// Identified returns the calls with an id for each that has none, for the protocols that need one.
func Identified(calls []Call, prefix string) []Call {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].ID = cmp.Or(calls[i].ID, fmt.Sprint(prefix, "_", i))
	}
	return calls
}

// ErrorType returns the word that OpenAI and Anthropic use for an HTTP status.
func ErrorType(status int) string {
	if status >= http.StatusInternalServerError {
		return "api_error"
	}
	known := map[int]string{401: "authentication_error", 403: "permission_error", 404: "not_found_error", 429: "rate_limit_error"}
	return cmp.Or(known[status], "invalid_request_error")
}

// OpenAIRefusal returns the body of an error in both of OpenAI's protocols.
func OpenAIRefusal(status int, message string) value.Object {
	return value.NewObject("error", value.NewObject("message", message, "type", ErrorType(status), "param", nil, "code", nil))
}

// Endpoint returns a request's path without its query.
func Endpoint(path string) string {
	path, _, _ = strings.Cut(path, "?")
	return strings.TrimRight(path, "/")
}
