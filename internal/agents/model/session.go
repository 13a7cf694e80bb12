package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

type session struct {
	gate         agent.Gate
	recorder     agent.Recorder
	choice       string
	conversation *provider.Conversation
	recorded     Recorded
	// nextChoice is the tool choice of the next request. It is cleared after the turn's first reply.
	nextChoice string
}

func (s *session) Close() error { return nil }

func (s *session) Turn(ctx context.Context, message agent.Message) error {
	err := s.turn(ctx, message.Text)
	// The deadline may pass during a tool call even though the provider used up the time.
	return cmp.Or(s.conversation.Overdue(ctx), err)
}

// ContinuesTurns marks that a Turn with an empty message resumes the turn in which the provider failed.
func (*session) ContinuesTurns() {}

func (s *session) turn(ctx context.Context, text string) error {
	tools := s.gate.Tools()
	if err := s.conversation.Offer(tools); err != nil {
		return err
	}
	if text != "" {
		s.conversation.User(text)
		s.nextChoice = s.firstChoice(tools)
	}
	for {
		choice := s.nextChoice
		if err := s.gate.Step(); err != nil {
			return err
		}
		reply, err := s.next(ctx, choice)
		if failure, ok := errors.AsType[*provider.Failure](err); ok {
			return s.fail(failure)
		}
		if err != nil {
			return err
		}
		s.nextChoice = ""
		if strings.TrimSpace(reply.Text) != "" {
			s.gate.Say(reply.Text)
		}
		if choice != "" && reply.Stop == wire.Finished && !obeys(reply, choice) {
			s.gate.Note("tool_choice_ignored", fmt.Sprintf("The server did not enforce tool_choice %q.", choice))
		}
		if settled, err := s.follow(ctx, reply); settled || err != nil {
			return err
		}
	}
}

func (s *session) next(ctx context.Context, choice string) (*provider.Reply, error) {
	if s.recorded != nil {
		if given, err := s.recorded(); err != nil {
			return nil, err
		} else if given != nil {
			return s.conversation.Repeat(choice, given), nil
		}
	}
	return s.conversation.Next(ctx, choice)
}

// fail records what the model wrote in a reply that cannot be used, so that a
// prohibition which it broke there still fails the trial.
func (s *session) fail(failure *provider.Failure) error {
	if strings.TrimSpace(failure.Text) != "" {
		s.gate.Say(failure.Text)
	}
	for _, call := range failure.Calls {
		s.recorder.Withhold(call)
	}
	if failure.Malformed {
		return provider.Malformed(failure)
	}
	return failure
}

// firstChoice returns the turn's tool choice, unless the server would refuse it.
func (s *session) firstChoice(tools []world.Tool) string {
	if s.choice == "" || slices.ContainsFunc(tools, func(t world.Tool) bool { return s.choice == "required" || t.Name == s.choice }) {
		return s.choice
	}
	s.gate.Note("tool_choice_dropped", fmt.Sprintf("tool_choice %q was not sent, since no such tool is exposed in this turn.", s.choice))
	return ""
}

func obeys(reply *provider.Reply, choice string) bool {
	return slices.ContainsFunc(reply.Calls, func(c agent.Call) bool { return choice == "required" || c.Tool == choice })
}

// follow runs the calls of a reply, and reports whether the model has finished its turn.
func (s *session) follow(ctx context.Context, reply *provider.Reply) (settled bool, err error) {
	unrun := ""
	if len(reply.Withheld) > 0 {
		unrun = "; not run: " + strings.Join(reply.Withheld, ", ")
	}
	if reply.Stop == wire.Length {
		// A model that was cut off before it could act or answer must not be judged as one that chose to do nothing.
		if unrun != "" || strings.TrimSpace(reply.Text) == "" {
			message := fmt.Sprintf("The model's reply ran past the output limit (%s)%s.", reply.Reason, unrun)
			return false, &record.Stop{Verdict: record.Fail, Code: "output_limit", Message: message}
		}
		s.gate.Note("output_limit", fmt.Sprintf("The message was cut short by the output limit (%s).", reply.Reason))
		return true, nil
	}
	if len(reply.Calls) == 0 {
		return reply.Stop != wire.Paused, nil
	}
	results := make([]agent.Result, len(reply.Calls))
	for i, call := range reply.Calls {
		if results[i], err = s.gate.Call(ctx, call); err != nil {
			return false, err
		}
	}
	s.conversation.Results(results)
	return false, nil
}
