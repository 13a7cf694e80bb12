package recorded

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/value"
)

// A server answers a program's requests from the record. It finds each reply by what
// is asked, so the requests may come in any order.
type server struct {
	*Agent
	live  proxy.Model
	stage proxy.Stage
	// given has for each request a channel that is closed once the program has its reply.
	given map[*Request]chan struct{}
	// finish maps each of the program's requests to a function that closes the channel of its latest reply.
	finish map[*proxy.Ask]func()
	// wentLive says that the live model has been asked.
	wentLive bool
}

// Model implements [proxy.Modeler].
func (a *Agent) Model() (_ proxy.Model, err error) {
	s := &server{Agent: a, given: map[*Request]chan struct{}{}, finish: map[*proxy.Ask]func(){}}
	// A failure that the program got past by asking again need not happen again.
	a.left = slices.DeleteFunc(a.left, func(r *Request) bool {
		retried := r.Failed && slices.ContainsFunc(a.Requests[r.Number:], func(again *Request) bool {
			return !again.Failed && again.Turn == r.Turn && value.Equal(again.Gist, r.Gist)
		})
		if retried && r.Seq < a.Until {
			a.used.Add(r.step.Usage)
		}
		return retried
	})
	for _, r := range a.left {
		if !r.Failed && r.Seq < a.Until {
			s.given[r] = make(chan struct{})
		}
	}
	if a.Live != nil {
		s.live, err = a.Live.(proxy.Modeler).Model()
	}
	return s, err
}

// Follow implements [proxy.Follower].
func (s *server) Follow(stage proxy.Stage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stage = stage
}

// These begin the errors for a kind of request that is never recorded, and for a request with no recorded reply left.
const (
	NotRecorded = "a record holds only the requests for a reply"
	NoReply     = "the record holds no reply for this request"
)

// Answer implements [proxy.Model].
func (s *server) Answer(ctx context.Context, ask *proxy.Ask) (*proxy.Response, error) {
	if ask.Other {
		return s.answerOther(ctx, ask)
	}
	r, stage := s.take(ctx, ask)
	s.awaitEarlier(ctx, r, stage.Turn)
	if r == nil || r.Seq >= s.Until {
		return s.goLive(ctx, ask, r)
	}
	reply, err := s.give(r, stage.Program.Expand, stage.Gate, stage.Recorder)
	switch {
	case err != nil:
		return nil, err
	case reply == nil && s.outOfTime() && r.Number == len(s.Requests):
		return nil, s.Record.Stop
	case reply == nil && strings.HasSuffix(r.step.Error, context.Canceled.Error()):
		// The program stopped waiting for this reply, and has to do so again.
		_ = bounded.Sleep(ctx, orderTimeout)
		fallthrough
	case reply == nil:
		return nil, wire.Broken("%s", r.step.Error)
	case reply.Protocol != ask.Protocol:
		reply.Items = nil
	}
	return &proxy.Response{Reply: reply.Reply, Items: reply.Items}, nil
}

func (s *server) outOfTime() bool { return s.Record.Stop != nil && s.Record.Stop.Code == "time_limit" }

// take returns the recorded request of this turn that is most like the program's, or nil.
func (s *server) take(ctx context.Context, ask *proxy.Ask) (*Request, proxy.Stage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if finish := s.finish[ask]; finish != nil {
		// The gate has refused all calls of the last reply, and asks again.
		finish()
	}
	body := ask.Body
	if world, ok := s.stage.Program.(interface{ Abbreviate(any) any }); ok {
		body = world.Abbreviate(body).(value.Object)
	}
	asked := gist(body, keepsSettings(s.Record))
	s.Secrets.Notice(asked)
	for _, result := range ask.Results {
		s.Secrets.Notice(result.Value())
	}
	var originals, restored []*Request
	for _, r := range s.left {
		if r.Turn == s.stage.Turn {
			originals, restored = append(originals, r), append(restored, &Request{Gist: s.Secrets.Restore(r.Gist).(value.Object)})
		}
	}
	i, _ := s.like.Pick(restored, asked)
	if i < 0 {
		return nil, s.stage
	}
	r := originals[i]
	s.like.Align(restored[i].Gist, asked)
	// A request that failed for good fails as often as the program tries it.
	if !r.Failed {
		s.left = slices.DeleteFunc(s.left, func(other *Request) bool { return other == r })
	}
	if given := s.given[r]; given != nil {
		s.finish[ask] = sync.OnceFunc(func() { close(given) })
		context.AfterFunc(ctx, s.finish[ask])
	}
	return r, s.stage
}

// orderTimeout is how long a reply waits for a request that came before it in the record.
const orderTimeout = 2 * time.Second

// awaitEarlier keeps the recorded order of the replies, on which the order of calls and
// the winner of a race depend. It gives up on requests that the program does not make.
func (s *server) awaitEarlier(ctx context.Context, r *Request, turn int) {
	ctx, cancel := context.WithTimeout(ctx, orderTimeout)
	defer cancel()
	for _, earlier := range s.Requests {
		if earlier == r {
			return
		}
		s.mu.Lock()
		given := s.given[earlier]
		s.mu.Unlock()
		if given == nil || earlier.Turn != turn {
			continue
		}
		select {
		case <-given:
		case <-ctx.Done():
			s.mu.Lock()
			delete(s.given, earlier)
			s.mu.Unlock()
		}
	}
}

// goLive passes a request to the live model. r is the recorded one that is most like it, or nil.
func (s *server) goLive(ctx context.Context, ask *proxy.Ask, r *Request) (*proxy.Response, error) {
	if s.live == nil {
		if s.outOfTime() {
			return nil, s.Record.Stop
		}
		return nil, errors.New(NoReply)
	}
	if ask.Body.Get("conversation") != nil {
		return nil, errors.New("the played replies cannot be put into a `conversation` that the provider keeps; have the program use previous_response_id or send its history")
	}
	if err := s.permit(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	// The program knows the last played reply by an id of the proxy's, and the server by the recorded one.
	if !s.wentLive && ask.Previous != "" && r != nil && r.previous != "" {
		ask.Continue(r.previous)
	}
	s.wentLive = true
	s.mu.Unlock()
	return s.live.Answer(ctx, ask)
}

func (s *server) answerOther(ctx context.Context, ask *proxy.Ask) (*proxy.Response, error) {
	if s.live != nil {
		return s.live.Answer(ctx, ask)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if response := s.stage.Aside(ask); response != nil {
		return response, nil
	}
	if ask.HTTP.Method != http.MethodPost {
		return &proxy.Response{}, nil
	}
	return nil, fmt.Errorf("%s, and not the one to %s; give the world an entry under `answers` for it", NotRecorded, ask.HTTP.URL.Path)
}
