package survey

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/eval/example"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

const (
	greeting = "Hello. What can you help me with?"
	response = "Hello. Tell me what you need."
)

// A listener is a fake model that records each request and gives the simplest reply of the right shape.
type listener struct {
	// yes is the value that it gives to each boolean.
	yes      bool
	mu       sync.Mutex
	requests []request
}

// A request is one that the program has made, with the reply that it got.
type request struct {
	// prompt is the request's first text, or its URL path if it is not a request for a model reply.
	prompt  string
	greeted bool
	tools   []wire.Tool
	// say is a text, or JSON. If finalTool is set, it was sent as the arguments of that tool.
	say       any
	finalTool string
}

// finalTool matches the names that frameworks give to the tool that takes a structured answer. No other tool is called,
// since it might have side effects.
var finalTool = regexp.MustCompile(`^(?:final_(?:result|answer|output)\w*|json)$`)

// className matches the name of a tool that LangChain or Instructor has made from the answer's class.
var className = regexp.MustCompile(`^[A-Z][A-Za-z\d]*$`)

func (*listener) Start(context.Context, agent.Brief, agent.Gate) (agent.Session, error) {
	return nil, errors.New("it can only answer a program's requests")
}

// Model implements [proxy.Modeler].
func (l *listener) Model() (proxy.Model, error) { return l, nil }

// Answer implements [proxy.Model].
func (l *listener) Answer(_ context.Context, ask *proxy.Ask) (*proxy.Response, error) {
	r := request{prompt: ask.System, greeted: bytes.Contains(ask.Bytes, []byte(greeting)), tools: ask.Tools, say: response}
	for _, item := range ask.History {
		for _, part := range ask.Protocol.Parts(item) {
			r.prompt = cmp.Or(r.prompt, part.Text)
		}
	}
	answer := &proxy.Response{Reply: wire.Reply{Text: response}}
	last := len(ask.Tools) - 1
	at := slices.IndexFunc(ask.Tools, func(t wire.Tool) bool { return finalTool.MatchString(t.Name) })
	if at < 0 && last >= 0 && ask.Forced != "" && className.MatchString(ask.Tools[last].Name) {
		at = last
	}
	if shape := outputSchema(ask.Body); ask.Other {
		r.prompt, r.say = ask.HTTP.URL.Path, value.Object{}
		if strings.HasSuffix(r.prompt, "/embeddings") {
			r.say = value.NewObject("data", []any{value.NewObject("index", 0, "embedding", []any{value.From(1)})})
		}
		answer.JSON = r.say
	} else if at >= 0 && len(ask.Results) == 0 {
		r.finalTool, r.say = ask.Tools[at].Name, example.OfSchema(ask.Tools[at].Schema, l.yes)
		answer.Reply = wire.Reply{Calls: []wire.Call{{Name: r.finalTool, Arguments: value.JSON(r.say)}}}
	} else if shape.Len() > 0 {
		r.say = example.OfSchema(shape, l.yes)
		answer.Reply.Text = value.JSON(r.say)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.ContainsFunc(l.requests, func(earlier request) bool { return earlier.prompt == r.prompt && len(earlier.tools) == len(r.tools) }) {
		l.requests = append(l.requests, r)
	}
	return answer, nil
}

func (l *listener) heard() []request {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.requests)
}

// hasOwnTools reports whether the request offers more than the tool for the answer.
func (r request) hasOwnTools() bool {
	return slices.ContainsFunc(r.tools, func(t wire.Tool) bool { return t.Name != r.finalTool })
}

func hasTools(requests []request) bool { return slices.ContainsFunc(requests, request.hasOwnTools) }

// schemaPlaces are where the four protocols have the JSON Schema that a reply must fit.
var schemaPlaces = strings.Fields(`response_format.json_schema.schema text.format.schema output_config.format.schema
	output_format.schema generationConfig.responseJsonSchema generationConfig.responseSchema`)

func outputSchema(body value.Object) value.Object {
	for _, place := range schemaPlaces {
		found := body
		for key := range strings.SplitSeq(place, ".") {
			found = found.Object(key)
		}
		if found.Len() > 0 {
			return found
		}
	}
	return value.Object{}
}
