package program

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// This file is the session's side of the model proxy.

// Answer implements [proxy.Model]. The first part of a request's path is the number of its route.
func (s *session) Answer(ctx context.Context, ask *proxy.Ask) (*proxy.Response, error) {
	s.askedModel.Store(true)
	number, _, _ := strings.Cut(strings.TrimPrefix(ask.HTTP.URL.Path, "/"), "/")
	at, err := strconv.Atoi(number)
	if err != nil || at < 0 || at >= len(s.routes) {
		return nil, errors.New("the program asked Proctor's model proxy at another address than the one that it was given")
	}
	s.reviewAnswered(ask)
	client := s.routes[at].client
	response, err := client.Forward(ctx, ask.HTTP, "/"+number, ask.Bytes, s.standIn) //nolint:bodyclose // The proxy closes it.
	return &proxy.Response{HTTP: response, Client: client}, err
}

// Replied implements [proxy.Watcher].
func (s *session) Replied(ask *proxy.Ask, reply *wire.Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counted.Add(reply.Usage)
	for _, call := range reply.Calls {
		offered := ask.Thread || slices.ContainsFunc(ask.Tools, func(tool wire.Tool) bool { return tool.Name == call.Name })
		s.pending = append(s.pending, modelCall{call, offered})
	}
}

// ModelUnseen is the code of the note which says that a command's requests to its model did not pass through the proxy.
const ModelUnseen = "model_unseen"

const howToShowModel = "Proctor has seen no request to its model. List the model's base URL under the agent's `env`, as in OPENAI_BASE_URL, and have the program use it"

// modelUnseen reports whether a command may be asking a provider whose faults and cost Proctor cannot see.
func (s *session) modelUnseen() bool { return s.hasProvider() && !s.askedModel.Load() }

func (s *session) noteModelUnseen() {
	if s.modelUnseen() {
		s.host.Note(ModelUnseen, "The program's cost and its provider's faults are known only as far as it reports them. "+howToShowModel+".")
	}
}

// spendUnseen charges the gate for the usage that the program has reported and the proxy has not already counted.
func (s *session) spendUnseen() {
	s.mu.Lock()
	defer s.mu.Unlock()
	all, seen := s.reported, s.counted
	more := record.Usage{
		Requests: max(all.Requests-seen.Requests, 0), Input: max(all.Input-seen.Input, 0), Output: max(all.Output-seen.Output, 0),
		Cached: max(all.Cached-seen.Cached, 0), CacheWrite: max(all.CacheWrite-seen.CacheWrite, 0),
	}
	if more != (record.Usage{}) {
		s.counted.Add(more)
		s.gate.Spend(more)
	}
}

// A stepRecorder keeps the trial's MCP token out of the steps.
type stepRecorder struct {
	agent.Recorder
	hide func(any) any
}

func (r stepRecorder) RecordStep(step record.Step, took time.Duration) {
	step.Setup, _ = r.hide(step.Setup).(value.Object)
	step.Messages, _ = r.hide(step.Messages).([]any)
	step.Reply, _ = r.hide(step.Reply).([]any)
	step.Reasoning, _ = r.hide(step.Reasoning).(string)
	r.Recorder.RecordStep(step, took)
}
