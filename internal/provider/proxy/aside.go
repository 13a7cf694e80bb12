package proxy

import (
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
)

// An Answer is a script's reply to a side request, such as that of a guardrail or a router.
type Answer struct {
	// When is text that must occur in the request's prompt, messages or path.
	When string
	// Say is a text, or a value that is sent as JSON. If the request demands a call of
	// its one tool, Say gives the arguments.
	Say any
}

// answerSideRequest returns the first answer that fits a request, or nil.
func answerSideRequest(answers []Answer, ask *Ask) *Response {
	text := ask.text()
	for _, answer := range answers {
		if !strings.Contains(text, oneLine(answer.When)) {
			continue
		}
		said := arguments(answer.Say)
		switch {
		case ask.Other:
			return &Response{JSON: answer.Say}
		case ask.Forced != "" && len(ask.Tools) == 1:
			return &Response{Reply: wire.Reply{Calls: []wire.Call{{Name: ask.Tools[0].Name, Arguments: said}}}}
		}
		return &Response{Reply: wire.Reply{Text: said}}
	}
	return nil
}

// text returns all that a request says, on one line.
func (a *Ask) text() string {
	if a.Other {
		return oneLine(a.HTTP.URL.Path + " " + string(a.Bytes))
	}
	all := []string{a.System}
	for _, p := range partsOf(a.Protocol, a.History) {
		all = append(all, p.Text)
	}
	return oneLine(strings.Join(all, " "))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
