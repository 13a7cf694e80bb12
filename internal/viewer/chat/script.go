package chat

import (
	"context"
	"strings"
	"time"

	"github.com/proctor/proctor/agent"
)

// A scripted message is streamed word by word, like a model's. However long it is, it takes at most
// messageTime.
const (
	wordTime    = 20 * time.Millisecond
	messageTime = 500 * time.Millisecond
)

const scriptIsOver = "The script has no more turns, so there is nothing more that I can do. Reset the chat to play it again, or choose a live agent."

// A streamingScript wraps the scripted agent for one session of a chat. It streams the script's
// messages, and can hold the last turn open.
type streamingScript struct {
	agent.Agent
	chat        *Chat
	chatSession *session
}

func (p *streamingScript) Start(ctx context.Context, brief agent.Brief, gate agent.Gate) (agent.Session, error) {
	s := &streamingSession{streamingScript: p, Gate: gate, recorder: brief.Recorder}
	var err error
	s.Session, err = p.Agent.Start(ctx, brief, s)
	return s, err
}

// A streamingSession is both the agent session of a streamingScript and the gate that the script
// calls.
type streamingSession struct {
	*streamingScript
	agent.Session
	agent.Gate
	recorder agent.Recorder
	// These fields describe the current turn.
	ctx             context.Context
	replay, holding bool
}

func (s *streamingSession) Turn(ctx context.Context, message agent.Message) (err error) {
	turns := len(s.chatSession.Scenario.Turns)
	s.chat.update(s.chatSession, func() { s.replay = s.chatSession.replaying })
	s.ctx, s.holding = ctx, s.replay && s.chatSession.Hold && message.Turn == turns
	if message.Turn <= turns {
		err = s.Session.Turn(ctx, message)
	} else {
		err = s.answerPastEnd(ctx)
	}
	if err != nil {
		return err
	}
	s.hold()
	return ctx.Err()
}

// answerPastEnd answers a message that arrives after the script's last turn.
func (s *streamingSession) answerPastEnd(ctx context.Context) error {
	if tool := s.chatSession.Scenario.World.ContextTool; tool != "" {
		if _, err := s.Call(ctx, agent.Call{Tool: tool}); err != nil {
			return err
		}
	}
	s.Say(scriptIsOver)
	return nil
}

// hold blocks until the user stops the turn, if this turn is to be held open.
func (s *streamingSession) hold() {
	if s.holding {
		s.chat.update(s.chatSession, func() { s.chatSession.held = true })
		<-s.ctx.Done()
	}
}

func (s *streamingSession) Say(text string) {
	words := strings.SplitAfter(text, " ")
	switch {
	case s.holding:
		s.recorder.Stream(strings.Join(words[:(len(words)+1)/2], ""))
		s.hold()
	case !s.replay:
		for _, word := range words {
			s.recorder.Stream(word)
			select {
			case <-time.After(min(wordTime, messageTime/time.Duration(len(words)))):
			case <-s.ctx.Done():
				return
			}
		}
	}
	if s.ctx.Err() == nil {
		s.Gate.Say(text)
	}
}
