package viewer

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/coder/websocket"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/analysis/draft"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/internal/viewer/chat"
	"github.com/proctor/proctor/internal/viewer/view"
	"github.com/proctor/proctor/world"
)

// setup finds the scenario and the agent that the page asks for. The scenario is the current
// version of its file.
func (s *Server) setup(r *http.Request, ask api.OpenChat) (chat.Setup, error) {
	name := cmp.Or(ask.Agent, agents.Scripted().Name)
	i := slices.IndexFunc(s.config.Agents, func(a Agent) bool { return a.Name == name })
	switch {
	case i < 0:
		return chat.Setup{}, refuse(api.NotFound, "This server has no agent %q; start it with --agent to add one.", name)
	case s.config.Agents[i].Unavailable != "":
		return chat.Setup{}, refuse(api.Conflict, "%s is unavailable: %s", name, s.config.Agents[i].Unavailable)
	case (ask.Replay || ask.Hold) && s.config.Agents[i].Origin.Kind != "scripted":
		// Otherwise merely opening a link could spend the user's money on a model.
		return chat.Setup{}, refuse(api.BadRequest, "Only the scripted agent replays a scenario.")
	}
	e, err := s.catalog.playable(r.Context(), ask.Scenario)
	if err != nil {
		return chat.Setup{}, err
	}
	return chat.Setup{
		Reset: ask.Reset, Name: e.listed.ID, Revision: e.listed.Revision, Scenario: e.scenario, Agent: s.config.Agents[i].Agent, Secrets: s.config.Secrets, Grader: s.config.Grader,
	}, nil
}

func (s *Server) openChat(r *http.Request) (any, error) {
	ask, err := decode[api.OpenChat](r)
	if err != nil {
		return nil, err
	}
	setup, err := s.setup(r, ask)
	if err != nil {
		return nil, err
	}
	c, err := s.chats.Open(setup)
	if errors.Is(err, chat.ErrFull) {
		return nil, refuse(api.TooMany, "%s", sentence(err))
	}
	return chatResponse(c, err)
}

func (s *Server) findChat(r *http.Request) (*chat.Chat, error) {
	if c := s.chats.Get(r.PathValue("id")); c != nil {
		return c, nil
	}
	return nil, refuse(api.NotFound, "The chat is closed, or has expired.")
}

func (s *Server) withChat(h func(*http.Request, *chat.Chat) (any, error)) handler {
	return func(r *http.Request) (any, error) {
		c, err := s.findChat(r)
		if err != nil {
			return nil, err
		}
		return h(r, c)
	}
}

// chatResponse answers a request to a chat with the chat's state, or with the reason why the chat
// refused.
func chatResponse(c *chat.Chat, err error) (any, error) {
	if err != nil {
		return nil, refuse(api.Conflict, "%s", sentence(err))
	}
	update, _ := c.Now()
	return update.Chat, nil
}

func sentence(err error) string {
	message := cmp.Or(strings.TrimSuffix(err.Error(), "."), "it was refused")
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + message[size:] + "."
}

func getChat(_ *http.Request, c *chat.Chat) (any, error) {
	update, _ := c.Now()
	return update, nil
}

func closeChat(_ *http.Request, c *chat.Chat) (any, error) {
	c.Close("The chat was closed.")
	return nil, nil
}

func stopTurn(_ *http.Request, c *chat.Chat) (any, error) {
	c.Stop()
	return chatResponse(c, nil)
}

func retryTurn(_ *http.Request, c *chat.Chat) (any, error) {
	return chatResponse(c, c.Retry())
}

func sendMessage(r *http.Request, c *chat.Chat) (any, error) {
	switch m, err := decode[api.Message](r); {
	case err != nil:
		return nil, err
	case m.Wake == (strings.TrimSpace(m.Text) != ""):
		return nil, refuse(api.BadRequest, "A message has some text, or else asks for the wake.")
	case m.Wake:
		return chatResponse(c, c.Wake())
	default:
		return chatResponse(c, c.Say(m.Text))
	}
}

func performAct(r *http.Request, c *chat.Chat) (any, error) {
	ask, err := decode[api.Perform](r)
	if err != nil {
		return nil, err
	}
	acts := c.Setup().Scenario.World.Acts
	i := slices.IndexFunc(acts, func(act world.Tool) bool { return act.Name == ask.Act })
	if i < 0 {
		return nil, refuse(api.NotFound, "This world has no act %q.", ask.Act)
	}
	args, err := view.Arguments(acts[i], ask.Fields)
	if err != nil {
		return nil, refuse(api.BadRequest, "%v.", err)
	}
	return chatResponse(c, c.Act(world.Cue{Act: ask.Act, Args: args}))
}

func answerQuestion(r *http.Request, c *chat.Chat) (any, error) {
	answer, err := decode[api.Answer](r)
	if err != nil {
		return nil, err
	}
	return chatResponse(c, c.Answer(answer))
}

func (s *Server) resetChat(r *http.Request, c *chat.Chat) (any, error) {
	ask, err := decode[api.Reset](r)
	if err != nil {
		return nil, err
	}
	last := c.Setup()
	setup, err := s.setup(r, api.OpenChat{Reset: ask, Scenario: last.Name, Agent: last.Agent.Name})
	if err != nil {
		return nil, err
	}
	return chatResponse(c, c.Reset(setup))
}

func (s *Server) draftChat(r *http.Request, c *chat.Chat) (any, error) {
	setup := c.Setup()
	rec, leftOut := c.Record()
	rec.ID, rec.Verdict = "(a chat)", cmp.Or(rec.Verdict, "pending")
	redactor := run.Plan(setup.Scenario, agents.Agent{Secrets: s.config.Secrets}).Redactor()
	folder := ""
	if setup.Scenario.Suite == "" {
		folder = filepath.Dir(setup.Scenario.File)
		if absolute, err := filepath.Abs(folder); err == nil {
			folder = absolute
		}
	}
	return s.withWorldSlot(r.Context(), func() (any, error) {
		d, err := draft.From(r.Context(), s.config.fullLoader(), rec, filepath.Join(folder, "draft.yaml"))
		if err != nil {
			return nil, refuse(api.Conflict, "%s", redactor.Text(sentence(err)))
		}
		return api.Draft{
			Name: path.Base(redactor.Text(setup.Scenario.ID)) + "-chat.yaml", Folder: redactor.Text(folder), LeftOut: leftOut,
			Text: redactor.Text(d.Text), Audit: view.Audit(d.Audit, redactor),
		}, nil
	})
}

// A stream sends at most one update in each updateInterval. It sends at least one in each
// heartbeatInterval, to detect a page that has gone. writeTime is the deadline of one write.
const (
	updateInterval    = 15 * time.Millisecond
	heartbeatInterval = 15 * time.Second
	writeTime         = 30 * time.Second
)

func (s *Server) streamChat(w http.ResponseWriter, r *http.Request) {
	c, err := s.findChat(r)
	if err != nil {
		s.fail(w, err)
		return
	}
	defer c.Watch()()
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	defer socket.CloseNow() //nolint:errcheck // the page connects again if it missed something
	// The request's context ends when the server does, which would be too early for the chat's last update.
	listening := socket.CloseRead(context.WithoutCancel(r.Context()))
	var sent api.Update
	for {
		now, changed := c.Now()
		body, err := encode(changesSince(sent, now))
		if err == nil {
			ctx, cancel := context.WithTimeout(listening, writeTime)
			err = socket.Write(ctx, websocket.MessageText, body)
			cancel()
		}
		sent = now
		if err != nil || now.Chat.Closed != "" {
			return
		}
		time.Sleep(updateInterval)
		select {
		case <-changed:
		case <-time.After(heartbeatInterval):
		case <-listening.Done():
			return
		}
	}
}

// changesSince removes from an update what the page already received in an earlier one. An old item
// is sent again if it has changed, which happens when a failed check points at it or a secret in it
// becomes known.
func changesSince(sent, now api.Update) api.Update {
	if now.Trial == sent.Trial {
		return api.Update{Chat: now.Chat, From: len(now.Items)}
	}
	for now.From < min(len(sent.Items), len(now.Items)) && reflect.DeepEqual(sent.Items[now.From], now.Items[now.From]) {
		now.From++
	}
	now.Items = now.Items[now.From:]
	return now
}
