package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/mcpclient"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A server is one that a trial is connected to.
type server struct {
	part
	// process is nil if somebody else runs it.
	process *child.Process
	client  *mcpclient.Client
}

func (s *server) connect(ctx context.Context, at *site) (err error) {
	if s.Has("command") {
		if s.process, err = at.start(s.part, !s.Has("url")); err != nil {
			return err
		}
	}
	s.client, err = within(ctx, s.part, func(ctx context.Context) (*mcpclient.Client, error) {
		if !s.Has("url") {
			return mcpclient.Stdio(ctx, s.process)
		}
		if err := s.awaitPort(ctx); err != nil {
			return nil, err
		}
		return mcpclient.HTTP(ctx, s.Text("url"), headersOf(s.part))
	})
	return s.explain(err)
}

// awaitPort waits until a server that was just started listens.
func (s *server) awaitPort(ctx context.Context) error {
	address, err := url.Parse(s.Text("url"))
	for err == nil && s.process != nil {
		connection, failure := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), address.Scheme)))
		if failure == nil {
			return connection.Close()
		}
		select {
		case <-s.process.Done():
			err = errors.New(s.process.Obituary())
		case <-ctx.Done():
			err = failure
		case <-time.After(25 * time.Millisecond):
		}
	}
	return err
}

// explain adds the server's own last words to a failure.
func (s *server) explain(err error) error {
	if err == nil || s.process == nil {
		return err
	}
	if tail := s.process.Tail(); !strings.Contains(err.Error(), tail) {
		return fmt.Errorf("%w; its log ends: %s", err, tail)
	}
	return err
}

func headersOf(p part) http.Header {
	headers := http.Header{}
	for name, v := range p.Object.Object("headers").All() {
		headers.Set(name, strings.TrimSpace(word(v)))
	}
	return headers
}

func (s *server) call(ctx context.Context, tool string, args value.Object, at *site) (any, error) {
	result, err := within(ctx, s.part, func(ctx context.Context) (value.Object, error) {
		return s.client.Call(ctx, tool, at.inward(args).(value.Object))
	})
	// Some servers report a tool's failure as the request's.
	if refusal, ok := errors.AsType[*mcpclient.Refusal](err); ok {
		return nil, world.Refuse(toolError, "%s", at.outward(refusal.Message))
	} else if err != nil {
		return nil, at.conceal(fmt.Errorf("%s did not answer: %w", s.label, s.explain(err)))
	}
	return outcome(at.outward(result).(value.Object))
}

func (s *server) close() {
	if s.client != nil {
		s.client.Close()
	}
	if s.process != nil {
		s.process.Stop()
	}
}
