package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/redirect"
	"github.com/proctor/proctor/value"
)

// wholeAnswer is the value of `reply` that selects the whole response body.
const wholeAnswer = "."

var serverURL = regexp.MustCompile(`^\$\{services\.([^}]+)\.url\}(?:[/?]|$)`)

func checkRequest(given value.Object, found *problems) {
	request := given.Object("request")
	if name := serverURL.FindStringSubmatch(request.Text("url")); name == nil || !given.Object("services").Object(name[1]).Has("command") {
		found.add("request url", "the url must begin with ${services.NAME.url}, for a service that has a command: "+
			"a server that Proctor has not started would not ask Proctor for its model's replies")
	}
	if !holdsMessage(request.Get("url")) && !holdsMessage(request.Get("body")) {
		found.add("request", "the request's url or body must hold %s", worldfile.Message)
	}
	if holdsMessage(request.Get("headers")) {
		found.add("request headers", "a header cannot hold %s; put it in the body", worldfile.Message)
	}
	if path := request.Text("reply"); path != "" && path != wholeAnswer {
		if parsed, err := match.ParsePath(path); err != nil || parsed.Wild() {
			found.add("request reply", "reply must be the path of one value in the answer, such as text or messages.-1.content")
		}
	}
}

// sendRequest runs one turn by sending a request to the program's server.
func (w *instance) sendRequest(ctx context.Context, message string) (string, error) {
	part := w.Direct(w.settings.program, message)
	// A plus sign stands for a space only in a query, and %20 does so in a path too.
	address := w.Direct(w.settings.program, strings.ReplaceAll(url.QueryEscape(message), "+", "%20")).Text("url")
	var body io.Reader
	headers := part.Headers()
	if part.Has("body") {
		body = strings.NewReader(value.JSON(part.Get("body")))
		headers.Set("Content-Type", cmp.Or(headers.Get("Content-Type"), "application/json"))
	}
	request, err := http.NewRequestWithContext(ctx, cmp.Or(part.Text("method"), http.MethodPost), address, body)
	if err != nil {
		return "", err
	}
	// A server may close a connection that is idle between two turns just as it is used again.
	request.Header, request.Close = headers, true
	server := w.Service(serverURL.FindStringSubmatch(w.settings.program.Text("url"))[1])
	crash := func(what string) error {
		return &agent.Crash{Reason: strings.TrimSuffix(server.Label+" "+what+"; its log ends: "+server.Process.Tail(), "; its log ends: ")}
	}
	response, err := (&http.Client{CheckRedirect: redirect.SameOrigin}).Do(request)
	if err != nil {
		return "", crash("did not answer")
	}
	defer response.Body.Close()
	answer, err := readReply(response.Body)
	if err != nil {
		return "", crash("did not finish its answer: " + err.Error())
	}
	if response.StatusCode >= 300 {
		return "", crash("answered " + response.Status + ": " + strings.TrimSpace(answer))
	}
	return replyIn(answer, response.Header.Get("Content-Type"), part.Text("reply"))
}

// replyIn finds the reply in a server's answer. In a stream, it joins the pieces of all events that have one.
func replyIn(answer, contentType, path string) (string, error) {
	pieces := []string{answer}
	streamed := strings.Contains(contentType, "event-stream")
	if path == "" && (streamed || strings.Contains(contentType, "json")) {
		// The whole answer may repeat the user's message or a tool's result, and so pass a check on the reply.
		return "", fmt.Errorf("say where the reply is with request.reply, or write `reply: .` for all of the server's answer: %s", answer)
	}
	if streamed {
		pieces = nil
		for event, err := range wire.Events(strings.NewReader(answer)) {
			if err == nil && !event.Bare {
				pieces = append(pieces, string(event.Data))
			}
		}
	} else if strings.Contains(contentType, "ndjson") {
		pieces = strings.Split(answer, "\n")
	}
	if path == "" || path == wholeAnswer {
		return strings.Join(pieces, ""), nil
	}
	var texts []string
	for _, piece := range pieces {
		if v, found := valueAt(piece, path); found && v == nil {
			texts = append(texts, "")
		} else if found {
			texts = append(texts, expr.Text(v))
		}
	}
	if texts == nil {
		return "", fmt.Errorf("request.reply is %s, but the server's answer has nothing there: %s", path, answer)
	}
	return strings.Join(texts, ""), nil
}

// valueAt follows a path into JSON. A negative index counts from the end of a list.
func valueAt(text, path string) (v any, found bool) {
	v, err := value.Parse([]byte(text))
	segments, _ := match.ParsePath(path) // checkRequest has parsed it.
	for _, segment := range segments {
		list, isList := v.([]any)
		if n, err := strconv.Atoi(segment.Key); isList && err == nil && n < 0 {
			segment.Key = strconv.Itoa(len(list) + n)
		}
		place := match.Path{segment}.Find(v)[0]
		if v = place.Value; !place.Found {
			return nil, false
		}
	}
	return v, err == nil
}
