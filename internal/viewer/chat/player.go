package chat

import (
	"context"
	"strings"
	"time"

	"github.com/proctor/proctor/agent"
)

// A script's message comes word by word, as a model's would, but within
// messageTime however long it is.
const (
	wordTime    = 20 * time.Millisecond
	messageTime = 500 * time.Millisecond
)

const scriptIsOver = "The script has no more turns, so there is nothing more that I can do. Reset the chat to play it again, or choose a live agent."

// A player is the scripted agent as a chat has it. It serves one life.
type player struct {
	agent.Agent
	chat *Chat
	life *life
}

func (p *player) Start(ctx context.Context, brief agent.Brief, gate agent.Gate) (agent.Session, error) {
	s := &playing{player: p, Gate: gate, recorder: brief.Recorder}
	var err error
	s.Session, err = p.Agent.Start(ctx, brief, s)
	return s, err
}

// playing is the player's session, and the script's gate.
type playing struct {
	*player
	agent.Session
	agent.Gate
	recorder agent.Recorder
	// These are the turn's.
	ctx             context.Context
	replay, holding bool
}

func (s *playing) Turn(ctx context.Context, message agent.Message) (err error) {
	turns := len(s.life.Scenario.Turns)
	s.chat.update(s.life, func() { s.replay = s.life.replaying })
	s.ctx, s.holding = ctx, s.replay && s.life.Hold && message.Turn == turns
	if message.Turn <= turns {
		err = s.Session.Turn(ctx, message)
	} else {
		err = s.encore(ctx)
	}
	if err != nil {
		return err
	}
	s.hold()
	return ctx.Err()
}

// encore is a turn past the script's end.
func (s *playing) encore(ctx context.Context) error {
	if tool := s.life.Scenario.World.ContextTool; tool != "" {
		if _, err := s.Call(ctx, agent.Call{Tool: tool}); err != nil {
			return err
		}
	}
	s.Say(scriptIsOver)
	return nil
}

// hold waits for the stop, if this is the turn to hold.
func (s *playing) hold() {
	if s.holding {
		s.chat.update(s.life, func() { s.life.held = true })
		<-s.ctx.Done()
	}
}

func (s *playing) Say(text string) {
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
