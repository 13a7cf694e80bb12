package viewer

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/analysis/draft"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/internal/viewer/chat"
	"github.com/proctor/proctor/internal/viewer/view"
	"github.com/proctor/proctor/world"
)

// setup looks up what the page asks for among what the server has. The scenario
// is as its file is now.
func (s *Server) setup(r *http.Request, ask api.OpenChat) (chat.Setup, error) {
	name := cmp.Or(ask.Agent, agents.Scripted().Name)
	i := slices.IndexFunc(s.config.Agents, func(a Agent) bool { return a.Name == name })
	switch {
	case i < 0:
		return chat.Setup{}, refuse(api.NotFound, "This server has no agent %q; start it with --agent to add one.", name)
	case s.config.Agents[i].Unavailable != "":
		return chat.Setup{}, refuse(api.Conflict, "%s is unavailable: %s", name, s.config.Agents[i].Unavailable)
	case (ask.Replay || ask.Hold) && s.config.Agents[i].Origin.Kind != "scripted":
		// A mere link would spend the person's money.
		return chat.Setup{}, refuse(api.BadRequest, "Only the scripted agent replays a scenario.")
	}
	e, err := s.catalog.playable(r.Context(), ask.Scenario)
	if err != nil {
		return chat.Setup{}, err
	}
	return chat.Setup{
		Reset: ask.Reset, Name: e.listed.ID, Scenario: e.scenario, Agent: s.config.Agents[i].Agent, Secrets: s.config.Secrets, Grader: s.config.Grader,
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
	return receipt(c, err)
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

// receipt answers a request that a chat has taken, or could not.
func receipt(c *chat.Chat, err error) (any, error) {
	if err != nil {
		return nil, refuse(api.Conflict, "%s", sentence(err))
	}
	update, _ := c.Now()
	return update.Chat, nil
}

func sentence(err error) string {
	message := strings.TrimSuffix(err.Error(), ".")
	return strings.ToUpper(message[:1]) + message[1:] + "."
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
	return receipt(c, nil)
}

func sendMessage(r *http.Request, c *chat.Chat) (any, error) {
	switch m, err := decode[api.Message](r); {
	case err != nil:
		return nil, err
	case m.Wake == (strings.TrimSpace(m.Text) != ""):
		return nil, refuse(api.BadRequest, "A message has some text, or else asks for the wake.")
	case m.Wake:
		return receipt(c, c.Wake())
	default:
		return receipt(c, c.Say(m.Text))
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
	return receipt(c, c.Act(world.Cue{Act: ask.Act, Args: args}))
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
	return receipt(c, c.Reset(setup))
}

func (s *Server) draftChat(r *http.Request, c *chat.Chat) (any, error) {
	setup, rec := c.Setup(), c.Record()
	rec.ID, rec.Verdict = "(a chat)", cmp.Or(rec.Verdict, "pending")
	return s.inTurn(r.Context(), func() (any, error) {
		d, err := draft.From(r.Context(), s.config.fullLoader(), rec, "draft.yaml")
		redactor := run.Plan(setup.Scenario, agents.Agent{Secrets: s.config.Secrets}).Redactor()
		if err != nil {
			return nil, refuse(api.Conflict, "%s", redactor.Text(sentence(err)))
		}
		return api.Draft{Name: path.Base(redactor.Text(setup.Scenario.ID)) + "-chat.yaml", Text: redactor.Text(d.Text), Audit: view.Audit(d.Audit, redactor)}, nil
	})
}

// A stream sends at most one update in each frame, and something in each pulse,
// so that a page which is gone is found out. writeTime bounds one write.
const (
	frame     = 15 * time.Millisecond
	pulse     = 15 * time.Second
	writeTime = 30 * time.Second
)

func (s *Server) streamChat(w http.ResponseWriter, r *http.Request) {
	c, err := s.findChat(r)
	if err != nil {
		s.fail(w, err)
		return
	}
	defer c.Watch()()
	w.Header().Set("Content-Type", "text/event-stream")
	control := http.NewResponseController(w)
	var sent api.Update
	for {
		now, changed := c.Now()
		body, err := encode(since(sent, now))
		if err == nil {
			_ = control.SetWriteDeadline(time.Now().Add(writeTime)) // without one, the write only waits longer
			_, err = fmt.Fprintf(w, "retry: 500\ndata: %s\n\n", body)
		}
		sent = now
		if err != nil || control.Flush() != nil || now.Chat.Closed != "" {
			return
		}
		time.Sleep(frame)
		select {
		case <-changed:
		case <-time.After(pulse):
		case <-r.Context().Done():
			if s.chats.Get(now.Chat.ID) != nil {
				return
			}
		}
	}
}

// since leaves out of an update what a page has from an earlier one. An old item
// can change: a check may blame it, or a secret in it become known.
func since(sent, now api.Update) api.Update {
	if now.Trial == sent.Trial {
		return api.Update{Chat: now.Chat, From: len(now.Items)}
	}
	for now.From < min(len(sent.Items), len(now.Items)) && reflect.DeepEqual(sent.Items[now.From], now.Items[now.From]) {
		now.From++
	}
	now.Items = now.Items[now.From:]
	return now
}
